#include "patterns.hpp"

#include <algorithm>

namespace wah {
namespace {

using warpbook::Random;

Pattern random_pattern(const std::string& name, int exponent, std::vector<size_t> sizes,
                       size_t technique_size = 0) {
  return {name, [=](size_t bits, Random& random) { return random_bitmap(bits, exponent, random); },
          std::move(sizes), technique_size, kFullBits};
}

Pattern runs_pattern(const std::string& name, size_t longest, std::vector<size_t> sizes) {
  return {name, [=](size_t bits, Random& random) { return bitmap_of_runs(bits, longest, random); },
          std::move(sizes)};
}

Pattern constant_pattern(const std::string& name, bool value, size_t technique_size) {
  return {name,
          [=](size_t bits, Random&) { return constant_bitmap(bits, value); },
          {1, 31, 32, 62, kRowBits, 2 * kBlockBits, 2 * kTileBits + kGroupBits},
          technique_size};
}

// A row of noise, a long fill, many tiles of noise, and then runs. So code words are many in some
// places and few in others, and a long fill is the first word of a row. Even the largest tiles that
// fit in shared memory must look back here, both in the bitmap and in the code.
Pattern patchy_pattern() {
  const auto make = [](size_t bits, Random& random) {
    constexpr size_t kFillStart = 30;  // These three count bitmap words.
    constexpr size_t kNoiseStart = 25000;
    constexpr size_t kRunsStart = 61000;
    Bitmap bitmap = bitmap_of_runs(bits, 4000, random);
    const Bitmap noise = random_bitmap(bits, 1, random);
    for (size_t w = 0; w < std::min(noise.words.size(), kRunsStart); ++w) {
      bitmap.words[w] = w >= kFillStart && w < kNoiseStart ? 0 : noise.words[w];
    }
    return bitmap;
  };
  return {"patchy", make, {}, 9 * kTileBits + 12};
}

}  // namespace

Pattern dense_pattern(size_t technique_bits) {
  return random_pattern("dense", 1,
                        {0, 1, 30, 31, 32, 33, 63, kRowBits - 1, kRowBits, kRowBits + 1, kBlockBits,
                         kBlockBits + 1, 3 * kBlockBits - 40, kTileBits, kTileBits + 1},
                        technique_bits);
}

// "patchy" is first, since the first case decides whether there is any partial credit. On noise,
// an answer that only repacks the bits is right.
std::vector<Pattern> all_patterns(TechniqueBits technique) {
  return {patchy_pattern(),
          dense_pattern(technique.dense),
          random_pattern("1-in-64", 6, {500, 3 * kBlockBits + 500}, technique.sparse),
          random_pattern("1-in-1024", 10, {5000, kTileBits + 5000}, technique.very_sparse),
          random_pattern("1-in-65536", 16, {4 * kTileBits - 1}),
          runs_pattern("short-runs", 5, {400, 4 * kRowBits, 2 * kBlockBits + 7}),
          runs_pattern("long-runs", 20000, {4 * kTileBits + 100}),
          constant_pattern("zeros", false, 0),
          constant_pattern("ones", true, technique.ones)};
}

}  // namespace wah
