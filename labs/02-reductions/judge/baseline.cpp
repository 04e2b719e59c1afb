#include "baseline.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "data/vectorize.hpp"

namespace baseline {

using warpbook::kWorthThreads;

VECTORIZED void combine(std::span<float> out, float a, Floats x, float b, Floats y) {
#pragma omp parallel for simd if (parallel : out.size() >= kWorthThreads)
  for (size_t i = 0; i < out.size(); ++i) out[i] = a * x[i] + b * y[i];
}

VECTORIZED void scale(std::span<float> out, Floats x, float factor) {
#pragma omp parallel for simd if (parallel : out.size() >= kWorthThreads)
  for (size_t i = 0; i < out.size(); ++i) out[i] = factor * x[i];
}

VECTORIZED void window_sum(std::span<float> out, Floats padded, int radius) {
  // One offset at a time makes a loop that vectorises, and a tile keeps its sums in the cache.
  constexpr size_t kTile = 1024;
#pragma omp parallel for if (out.size() >= kWorthThreads)
  for (size_t begin = 0; begin < out.size(); begin += kTile) {
    const size_t end = std::min(begin + kTile, out.size());
    std::copy(&padded[begin], &padded[begin] + (end - begin), &out[begin]);
    for (int offset = 1; offset <= 2 * radius; ++offset) {
#pragma omp simd
      for (size_t i = begin; i < end; ++i) out[i] += padded[i + offset];
    }
  }
}

VECTORIZED double dot(Floats x, Floats y) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) if (parallel : x.size() >= kWorthThreads)
  for (size_t i = 0; i < x.size(); ++i) sum += double{x[i]} * y[i];
  return sum;
}

// Each addition errs by at most 2^-24 of a partial sum, and no partial sum exceeds the sum of
// |x y|. The n errors have either sign, so together they grow as the square root of n.
VECTORIZED double dot_tolerance(Floats x, Floats y) {
  double magnitude = 0;
#pragma omp parallel for simd reduction(+ : magnitude) if (parallel : x.size() >= kWorthThreads)
  for (size_t i = 0; i < x.size(); ++i) magnitude += std::abs(double{x[i]} * y[i]);
  const auto n = static_cast<double>(x.size());
  const double underflow = n * std::numeric_limits<float>::min();
  return (8 + 2 * std::sqrt(n)) * 0x1p-24 * magnitude + underflow;
}

}  // namespace baseline
