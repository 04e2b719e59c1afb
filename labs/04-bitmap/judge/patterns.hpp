// The kinds of bitmap on which the exercises are checked, and their sizes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bitmaps.hpp"
#include "wah.hpp"

namespace wah {

constexpr size_t kRowBits = 32 * kGroupBits;  // where words and groups first end together
constexpr size_t kBlockBits = kBlockGroups * kGroupBits;
constexpr size_t kTileBits = 8 * kBlockBits;
// Enough for five tiles of 13,000 groups.
constexpr size_t kTechniqueBits = (size_t{1} << 21) + 77;
constexpr size_t kFullBits = size_t{1} << 31;  // 256 MiB

// A kind of bitmap, and the sizes at which it is tried.
struct Pattern {
  std::string name;
  std::function<Bitmap(size_t bits, warpbook::Random&)> make;
  std::vector<size_t> sizes;
  size_t technique_size = 0;
  size_t full_size = 0;
};

// The sizes at which the budgets are counted, besides that of "patchy". With 0 they are not.
struct TechniqueBits {
  size_t dense = kTechniqueBits;
  size_t sparse = kTechniqueBits;
  size_t very_sparse = 0;
  size_t ones = 0;
};

Pattern dense_pattern(size_t technique_bits = 0);
std::vector<Pattern> all_patterns(TechniqueBits technique);

}  // namespace wah
