// Lab 2's cases, and the data that they share.
#pragma once

#include <vector>

#include "exercise/cases.hpp"

namespace reductions {

inline constexpr size_t kFullSize = size_t{1} << 28;
inline constexpr size_t kTechniqueSize = 70001;

// More elements than a grid of any usual size has threads on warpsim, so that its loops go round,
// and more blocks than a reduction's last block has threads.
inline constexpr size_t kManyRounds = 300007;

// Up to here, dot_tolerance() is below the smallest product of two real_values().
inline constexpr size_t kLargestRealSize = 20000;

// Around a warp, a block, the largest block, and whole vectors of four.
inline std::vector<size_t> edge_sizes() {
  return {0, 1, 2, 3, 7, 31, 32, 33, 64, 65, 96, 255, 256, 257, 1023, 1025, 4099};
}

// Of either sign, with magnitudes from 0.5 to 1 and every bit of the mantissa in use.
std::vector<float> real_values(warpbook::Random& random, size_t n);

// From -3 to 3, but never 0. Sums of their products stay far below 2^24, where a float is exact, so
// every order of summation gives the same answer and a single lost element shows at any n.
std::vector<float> whole_values(warpbook::Random& random, size_t n);

std::vector<warpbook::Case> vector_cases();
std::vector<warpbook::Case> padded_cases();
std::vector<warpbook::Case> tree_cases();
std::vector<warpbook::Case> warp_cases();
std::vector<warpbook::Case> thrust_cases();
std::vector<warpbook::Case> fast_cases();

}  // namespace reductions
