// The exercises as a working codec, on warpsim or the GPU. compress_on and decompress_on throw if
// the device differs from the baseline, or if warpsim finds a fault.
#include <cmath>

#include "checked_calls.hpp"
#include "file_tools.hpp"
#include "plot/chart.hpp"
#include "system/process.hpp"
#include "testing/codec.hpp"

using namespace wah;
using namespace warpbook;
using testing::bench;
using testing::convert;
using testing::mentions;

namespace {

Words compress(const Bitmap& bitmap, const char* exercise = "5_fast",
               Compressor compressor = kFastCompressor) {
  Device& device = bench().device(exercise);
  Words words = compress_on(device, compressor, bitmap).result;
  device.release();
  return words;
}

Bitmap decompress(const Words& words, size_t bits, const char* exercise = "5_fast",
                  Decompressor decompressor = kFastDecompressor) {
  Device& device = bench().device(exercise);
  Bitmap bitmap = decompress_on(device, decompressor, words, bits).result;
  device.release();
  return bitmap;
}

// Compresses `contents` under the given name, and returns the .wah file.
Bytes compress_as(const std::string& name, std::string_view contents) {
  return convert(compress_file, name, bytes_of(contents)).bytes;
}

std::string decompress_bytes(const Bytes& file) {
  const Bytes bytes = convert(decompress_file, "in.wah", file).bytes;
  return {bytes.begin(), bytes.end()};
}

}  // namespace

TEST_CASE("Either compressor's words come back through either decompressor") {
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    const size_t bits = random.below(size_t{1} << round);
    const Bitmap bitmap = round % 3 == 0 ? inverted(random_bitmap(bits, 7, random))
                                         : bitmap_of_runs(bits, 1 + random.below(5000), random);
    CAPTURE(round, bits);
    CHECK(decompress(compress(bitmap), bits, "3_decompress", kDecompressor) == bitmap);
    CHECK(decompress(compress(bitmap, "2_blocks", kBlockCompressor), bits) == bitmap);
  }
}

// With this many tiles, a block writes all of its windows itself, unless it has very many.
TEST_CASE("The tuned codec is right where a tile stands for several windows", "[project]") {
  Random random(4);
  Bitmap clustered = clustered_bitmap(16'000'003, random);
  std::fill_n(&clustered.words[40'000], 5'000, ~0u);
  Bitmap with_long_fill = clustered;
  with_long_fill.words.insert(with_long_fill.words.begin() + 90'000, 250'000, ~0u);
  with_long_fill.bits += size_t{250'000} * 32;
  for (const Bitmap& bitmap : {with_long_fill, inverted(random_bitmap(9'000'017, 7, random)),
                               random_bitmap(5'000'000, 8, random)}) {
    CAPTURE(bitmap.bits);
    Device& device = testing::tuned_bench().device("5_fast");
    const Words words = compress_on(device, kFastCompressor, bitmap).result;
    CHECK((decompress_on(device, kFastDecompressor, words, bitmap.bits).result == bitmap));
    device.release();
  }
}

TEST_CASE("Random bitmaps take the words that the formula says, as the lab text's plot shows") {
  constexpr size_t kBits = size_t{1} << 22;
  constexpr size_t kGroups = group_count(kBits);
  Random random(4);
  plot::Series formula{"1 − (1 − d)⁶² − d⁶²", {}, plot::Series::Look::kLine};
  plot::Series measured{"Exercise 5", {}, plot::Series::Look::kDots};
  for (int exponent = 1; exponent <= 16; ++exponent) {
    const double words = compress(random_bitmap(kBits, exponent, random)).size();
    const double expected = expected_words(kGroups, std::exp2(-exponent));
    // Whether a group ends a word depends on its two neighbours, which at most triples the
    // variance.
    const double deviation = std::sqrt(3 * expected * (1 - expected / kGroups));
    CAPTURE(exponent, words, expected);
    CHECK(std::abs(words - expected) <= 4 * deviation + 1);
    formula.points.push_back({std::exp2(-exponent), expected / kGroups});
    measured.points.push_back({std::exp2(-exponent), words / kGroups});
  }
  const plot::LineChart chart{"The size of a compressed random bitmap",
                              {"Density d of set bits", plot::Axis::Scale::kPowersOfTwo},
                              {"Code words per group", plot::Axis::Scale::kPowersOfTen},
                              {formula, measured}};
  write_file("build/size.svg", plot::to_svg(chart));
  INFO("To bring the plot up to date, copy build/size.svg to labs/04-bitmap/judge/plots/");
  CHECK(read_bytes("build/size.svg") == read_bytes("labs/04-bitmap/judge/plots/size.svg"));
}

TEST_CASE("The two real sets take exactly 93,499 and 23,845 words") {
  const std::optional<fs::path> archive = testing::real_data("bitmaps/wikileaks.tar.gz");
  if (!archive) return;
  const TemporaryFolder folder;
  REQUIRE(run_process({{"tar", "-xzf", *archive, "-C", folder.path()}}).succeeded());

  const auto check_set = [&](const char* name, size_t expected_set_bits, size_t expected_words) {
    size_t set_bits = 0;
    size_t words = 0;
    for (const fs::path& file : fs::directory_iterator(folder.path() / name)) {
      const Bitmap bitmap = read_source(file).bitmap;
      set_bits += count_set_bits(bitmap);
      words += compress(bitmap).size();
    }
    CHECK(set_bits == expected_set_bits);
    CHECK(words == expected_words);
  };
  check_set("wikileaks-noquotes", 275355, 93499);
  check_set("wikileaks-noquotes_srt", 288013, 23845);
}

TEST_CASE("A file of any length comes back byte for byte") {
  Random random(5);
  for (const size_t size : {0, 1, 3, 4, 5, 31, 124, 3969}) {
    const Bytes noise = random.bytes(size);
    for (const std::string& contents : {std::string(noise.begin(), noise.end()),
                                        std::string(size, '\0'), std::string(size, -1)}) {
      CAPTURE(size);
      CHECK(decompress_bytes(compress_as("my data.bin", contents)) == contents);
    }
  }
}

TEST_CASE("A list comes back as the same set, one position a line") {
  CHECK(decompress_bytes(compress_as("rows.CSV", "row\r\n70000\r\n3\r\n3\r\n")) == "3\n70000\n");
  CHECK(decompress_bytes(compress_as("none.txt", "")).empty());
  CHECK_THROWS_WITH(compress_as("book.txt", "Chapter 1\n1 day, it rained"),
                    mentions("book.txt: line 2: \"day\""));
}

TEST_CASE("A tiny file that stands for too long a list is refused before it is expanded") {
  CHECK_THROWS_WITH(decompress_bytes(serialize({Content::kPositions, kMaxBits, {0xFFFFFFFF}})),
                    mentions("too many for a list"));
}

TEST_CASE("A damaged file never crashes the decoder, even under a right checksum") {
  Random random(6);
  constexpr size_t kBits = 40000;
  const Words words = baseline::compressed(bitmap_of_runs(kBits, 50, random).words, kBits);
  int decoded = 0;
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    Words damaged = words;
    // Most flips only change a literal's bits, so every other one changes the kind of word.
    damaged[random.below(damaged.size())] ^= 1u << (round % 2 == 0 ? 31 : random.below(31));
    try {
      const std::string bytes = decompress_bytes(serialize({Content::kBytes, kBits, damaged}));
      CHECK(bytes.size() == kBits / 8);
      ++decoded;
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(decoded > 10);
  CHECK(refused > 10);
}
