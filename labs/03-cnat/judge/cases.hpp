// Lab 3's cases, and the data that they share.
#pragma once

#include <vector>

#include "exercise/cases.hpp"

namespace cnat {

inline constexpr size_t kFullSize = size_t{1} << 28;
inline constexpr size_t kTechniqueSize = 70003;
inline constexpr size_t kSpecialSize = 4099;

/// Around a group of four or sixteen, a warp, a block, and a block of groups.
inline std::vector<size_t> edge_sizes() {
  return {0, 1, 2, 3, 4, 5, 15, 17, 33, 255, 256, 257, 1023, 1024, 1026, 4099};
}

/// How many elements past an aligned address each array starts.
struct Offsets {
  size_t values = 0;
  size_t codes = 0;
};

/// In a misaligned case the size picks the offsets, so that N= replays them.
inline Offsets offsets_for(size_t n) {
  return {.values = n % 4, .codes = n / 4 % 16};
}

/// Each array off on its own, both off, and codes that are aligned to 4 bytes but not to 16.
inline std::vector<size_t> misaligned_sizes() {
  return {7, 1025, 1026, 1028, 1032, 1039, 1040, 1057};
}

/// The INPUT= file's values, whatever they are, or else n normal ones. Sets trial.n.
std::vector<float> usual_values(warpbook::Trial& trial);

/// Zeros, infinities, NaNs, denormals and both ends of the codes' range, among random bit patterns.
std::vector<float> special_values(warpbook::Trial& trial);

std::vector<warpbook::Case> decode_cases();
std::vector<warpbook::Case> encode_cases();
std::vector<warpbook::Case> curand_cases();
std::vector<warpbook::Case> fast_encode_cases();
std::vector<warpbook::Case> fast_decode_cases();

}  // namespace cnat
