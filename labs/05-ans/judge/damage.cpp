#include "damage.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ans {

Bytes write_with_junk(Archive archive, warpbook::Random& random) {
  Header& header = archive.header;
  header.options |= random.next() & ~(kPrecisionMask | kChecksumFlag);
  if (!header.has_checksum()) header.checksum = random.next();
  for (uint32_t& unused : header.unused) unused = random.next();
  if (header.n == 0) archive.frequencies.fill(random.next());
  for (const IndexEntry entry : archive.index) {
    const auto words = archive.payload.begin() + entry.start;
    std::fill(words + entry.words, words + padded(entry.words), random.next());
  }
  Bytes file = write_archive(archive);
  std::fill(file.begin() + index_offset(header.blocks) + header.blocks * sizeof(IndexEntry),
            file.begin() + payload_offset(header.blocks), random.next());
  return file;
}

std::vector<Damaged> with_damaged_blocks(const Archive& sound, warpbook::Random& random) {
  std::vector<Damaged> copies;
  const auto copy = [&](size_t block, const char* fault) -> Archive& {
    return copies.emplace_back(Damaged{fmt::format("block {} {}", block, fault), sound}).archive;
  };
  const size_t last = sound.index.size() - 1;
  const size_t any = random.below(std::max<size_t>(last, 1));  // A whole block, if there is one.
  const size_t lane = any * kLanes + random.below(kLanes);

  copy(any, "has a bit flipped in a state").states[lane] ^= 1 << 14;
  copy(any, "has a state of 0").states[lane] = 0;
  copy(any, "has a state above 2^31").states[lane] |= kStateLimit;
  copy(0, "has no words, so its cursor runs out").index[0].words = 0;
  copy(last, "claims 65,535 words").index[last].words = UINT16_MAX;
  copy(any, "starts beyond the payload").index[any].start = sound.header.payload_words + 4096;
  copy(any, "starts where start + words wraps in 32 bits").index[any].start = 0 - kChunkWords;
  copy(any, "starts at an odd word").index[any].start += 1;
  copy(last, "claims 32 bytes too many").index[last].bytes += kLanes;
  copy(any, "claims 0 bytes").index[any].bytes = 0;
  if (const IndexEntry entry = sound.index[any]; entry.words > 0) {
    copy(any, "has a changed word").payload[entry.start + entry.words / 2] ^= 0xA5A5;
  }
  if (sound.index[last].start > 0) {
    IndexEntry& entry = copy(last, "has 8 words that it never reads").index[last];
    entry.start -= kChunkWords;
    entry.words += kChunkWords;
  }
  Archive& ruined = copy(any, "and all after it have wrong states");
  std::fill(ruined.states.begin() + any * kLanes, ruined.states.end(), kStateLimit - 1);
  return copies;
}

std::vector<Damaged> with_damaged_front(const Archive& sound) {
  std::vector<Damaged> copies;
  const auto copy = [&](const char* fault) -> Archive& {
    return copies.emplace_back(Damaged{fault, sound}).archive;
  };
  copy("the version is 2").header.magic += 1;
  copy("the precision is 15").header.options |= kPrecisionMask;
  copy("the header's n is 2^32 - 1").header.n = kMaxBytes;
  copy("the header claims a million blocks").header.blocks = 1'000'000;
  copy("the header claims a longer payload").header.payload_words += 1u << 31;
  copy("the payload is cut off").payload.clear();
  copy("the frequencies add up to one too many").frequencies[kSymbols - 1] += 1;
  copy("every frequency is 65,535").frequencies.fill(UINT16_MAX);
  copy("the checksum is wrong").header.checksum ^= 0x40;
  copy("the checksum is over 255").header.checksum |= 0x100;
  return copies;
}

}  // namespace ans
