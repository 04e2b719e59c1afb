// The baseline and the reader, which every verdict rests on, and the wording of failures.
#include <algorithm>
#include <cmath>

#include "damage.hpp"
#include "data/compression.hpp"
#include "expect.hpp"
#include "references.hpp"
#include "samples.hpp"
#include "testing/codec.hpp"

namespace ans {

using warpbook::testing::mentions;

TEST_CASE("the baseline decodes DietGPU's archives, and encodes to the same bytes") {
  for_each_reference([](const Reference& reference) {
    CHECK(decompress(reference.file) == reference.bytes);
    const Archive theirs = read_archive(reference.file);
    const Archive ours = compress(reference.bytes, theirs.frequencies, options_of(theirs.header));
    CHECK(write_archive(ours) == write_archive(theirs));
  });
}

TEST_CASE("reading clears the unspecified bytes, and only those") {
  warpbook::Random random(1);
  const size_t n = GENERATE(0, 1, 4097, 9000);
  const Archive archive = compress(kGeometric.make(random, n), {10, n % 2 == 1});
  const Bytes junked = write_with_junk(archive, random);
  CHECK(junked != write_archive(archive));
  CHECK(write_archive(read_archive(junked)) == write_archive(archive));
}

TEST_CASE("moving a slot never improves the best table") {
  warpbook::Random random(2);
  const Counts counts = histogram(kGeometric.make(random, 3000));
  const Table best = best_table(counts, 9);
  double cheapest = INFINITY;
  for (unsigned from = 0; from < kSymbols; ++from) {
    for (unsigned to = 0; to < kSymbols && best[from] > 1; ++to) {
      Table moved = best;
      --moved[from];
      ++moved[to];
      cheapest = std::min(cheapest, cost(counts, moved, 9));
    }
  }
  CHECK(cost(counts, best, 9) <= cheapest + 1e-12);
  CHECK(cost(counts, best, 9) > warpbook::entropy(counts));
}

TEST_CASE("the hardest sample reaches the longest block") {
  warpbook::Random random(3);
  const int precision = GENERATE(9, 10, 11);
  const Archive archive = compress(kRareBlock.make(random, 12 * kBlockBytes), {precision, false});
  CHECK(archive.index[1].words == 256 * precision);
}

TEST_CASE("a faulty file is refused with its cause") {
  const Bytes sound = read_reference("geometric_n12345_p10_ck").file;
  const auto flipped = [&](size_t offset, uint8_t bits) {
    return warpbook::testing::with_byte(sound, offset, sound.at(offset) ^ bits);
  };
  const auto resized = [&](size_t size) {
    Bytes file = sound;
    file.resize(size);
    return file;
  };
  CHECK_THROWS_WITH(decompress(Bytes{'P', 'K', 3, 4, 0}), mentions("not an ANS archive"));
  CHECK_THROWS_WITH(decompress(flipped(0, 3)), mentions("archive version 2"));
  CHECK_THROWS_WITH(decompress(resized(0)), mentions("truncated: 0 bytes"));
  CHECK_THROWS_WITH(decompress(resized(8000)), mentions("truncated: 8000 bytes, where the header"));
  CHECK_THROWS_WITH(decompress(resized(9000)), mentions("too long"));
  CHECK_THROWS_WITH(decompress(flipped(7, 0x80)), mentions("12345 bytes make 4 blocks"));
  CHECK_THROWS_WITH(decompress(flipped(15, 0x80)), mentions("truncated"));
  CHECK_THROWS_WITH(decompress(flipped(16, 4)), mentions("precision 14"));
  CHECK_THROWS_WITH(decompress(flipped(20, 1)), mentions("its checksum is"));
  CHECK_THROWS_WITH(decompress(flipped(21, 1)), mentions("is not a byte"));
  CHECK_THROWS_WITH(decompress(flipped(kTableOffset, 1)), mentions("damaged table"));
  CHECK_THROWS_WITH(decompress(flipped(kStatesOffset + 135, 0x80)), mentions("block 1, lane 1"));
  CHECK_THROWS_WITH(decompress(flipped(index_offset(4) + 2, 1)), mentions("claims 4097 bytes"));
  CHECK_THROWS_WITH(decompress(flipped(index_offset(4) + 4, 8)), mentions("starts at word 8"));
  CHECK_THROWS_WITH(decompress(flipped(index_offset(4) + 25, 1)), mentions("the blocks take"));
  CHECK_THROWS_WITH(decompress(flipped(payload_offset(4) + 999, 0x55)), mentions("block 0 does"));
}

TEST_CASE("a failure names the block, the row and the lane") {
  warpbook::Random random(4);
  const Bytes bytes = kUniform.make(random, 5 * kBlockBytes);
  Bytes wrong = bytes;
  for (const size_t i : {17 * kLanes + 5, 17 * kLanes + 9, 2 * kLanes}) {
    ++wrong[3 * kBlockBytes + i];
  }
  CHECK_THROWS_WITH(expect_decoded(wrong, bytes), mentions("block 3, row 17, lane 5"));

  // With equal frequencies a symbol costs 8 bits, so every lane emits in every odd row.
  Table even;
  even.fill(2);
  const size_t word = 8 * kLanes + 5;
  Encoded encoded = encode(bytes, even, 9);
  const Archive archive = pack(encoded, bytes, even, {9, false});
  ++encoded.words[3 * encoded.capacity + word];
  CHECK_THROWS_WITH(expect_encoded(encoded, bytes, even, 9), mentions("block 3, row 17, lane 5"));
  CHECK_THROWS_WITH(
      expect_archive(write_archive(pack(encoded, bytes, even, {9, false})), archive, bytes),
      mentions("block 3, row 17, lane 5"));
}

}  // namespace ans
