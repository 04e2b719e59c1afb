#include "wah_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "data/checksum.hpp"
#include "system/files.hpp"
#include "wah.hpp"

namespace wah {
namespace {

using namespace warpbook;

constexpr std::array<uint8_t, 4> kMagic = {0x89, 'W', 'A', 'H'};
constexpr uint16_t kVersion = 1;

struct [[gnu::packed]] Header {
  uint8_t magic[kMagic.size()];
  uint16_t version;
  Content content;
  uint64_t bits;
  uint64_t word_count;
  uint32_t checksum;  // of every byte before it and after it
};
static_assert(sizeof(Header) == kHeaderBytes);

uint32_t checksum_of(const Header& header, ByteSpan payload) {
  return crc32(payload, crc32(bytes_of(header).first(offsetof(Header, checksum))));
}

Header read_header(ByteSpan bytes) {
  if (bytes.empty()) throw InputError("it is empty, so it is not a WAH file");
  const auto start = bytes.first(std::min(bytes.size(), kMagic.size()));
  if (!std::equal(start.begin(), start.end(), kMagic.begin())) {
    throw InputError("it is not a WAH file: it does not begin as `make compress` begins one");
  }
  if (bytes.size() < kHeaderBytes) {
    throw InputError(fmt::format("it is truncated: it ends {} bytes into its {}-byte header",
                                 bytes.size(), kHeaderBytes));
  }
  const auto header = value_at<Header>(bytes);
  if (header.version != kVersion) {
    throw InputError(fmt::format("it is in version {} of the WAH format; only {} can be read",
                                 +header.version, kVersion));
  }
  return header;
}

void check_length(uint64_t word_count, size_t payload_bytes) {
  const size_t present = payload_bytes / sizeof(uint32_t);
  if (present < word_count) {
    throw InputError(fmt::format("it is truncated or damaged: it holds {} of its {} words", present,
                                 word_count));
  }
  if (const size_t extra = payload_bytes - word_count * sizeof(uint32_t); extra > 0) {
    throw InputError(fmt::format("it is damaged: {} bytes follow its last word", extra));
  }
}

void check_fields(const WahFile& file) {
  if (file.content != Content::kBytes && file.content != Content::kPositions) {
    throw InputError(
        fmt::format("its kind of content, {}, is unknown", static_cast<int>(file.content)));
  }
  if (file.bits > kMaxBits) {
    throw InputError(fmt::format("it claims {} bits, and the limit is {}", file.bits, kMaxBits));
  }
  if (file.content == Content::kBytes && file.bits % 8 != 0) {
    throw InputError(fmt::format("it holds bytes, but {} bits are not whole bytes", file.bits));
  }
}

}  // namespace

void check_words(WordSpan words, size_t bits) {
  size_t groups = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const uint32_t group = group_of(words[i]);
    if (length_of(words[i]) == 0) {
      throw InputError(fmt::format("word {} is a fill of no groups", i));
    }
    if (is_uniform(group) && !is_fill(words[i])) {
      throw InputError(fmt::format("word {} is a literal that should be a fill", i));
    }
    if (is_uniform(group) && i > 0 && group_of(words[i - 1]) == group) {
      throw InputError(
          fmt::format("word {} is a fill that should be part of the one before it", i));
    }
    groups += length_of(words[i]);
  }
  if (groups != group_count(bits)) {
    throw InputError(fmt::format("its words cover {} groups, but {} bits are {} groups", groups,
                                 bits, group_count(bits)));
  }
  if (bits % kGroupBits != 0 && group_of(words.back()) >> bits % kGroupBits != 0) {
    throw InputError("its last word sets bits past the end of the bitmap");
  }
}

Bytes serialize(const WahFile& file) {
  Header header{{}, kVersion, file.content, file.bits, file.words.size(), 0};
  std::copy(kMagic.begin(), kMagic.end(), header.magic);
  header.checksum = checksum_of(header, bytes_of(file.words));
  Bytes bytes = to_bytes(header);
  append(bytes, file.words);
  return bytes;
}

WahFile parse_wah_file(ByteSpan bytes) {
  const Header header = read_header(bytes);
  const auto payload = bytes.subspan(kHeaderBytes);
  check_length(header.word_count, payload.size());
  if (header.checksum != checksum_of(header, payload)) {
    throw InputError("it is damaged: its checksum does not match its contents");
  }
  WahFile file{header.content, header.bits, values_at<uint32_t>(payload, 0, header.word_count)};
  // A right checksum rules out accidents, but not a faulty or hostile writer.
  check_fields(file);
  check_words(file.words, file.bits);
  return file;
}

}  // namespace wah
