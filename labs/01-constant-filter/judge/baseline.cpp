#include "baseline.hpp"

#include <algorithm>

#include "data/vectorize.hpp"
#include "filter.hpp"

namespace baseline {

using warpbook::kWorthThreads;

// A thread takes whole periods. Inside one, y and k advance together, so the inner loop needs no
// modulo and vectorises.
VECTORIZED void filter(std::span<float> y, std::span<const float> k) {
#pragma omp parallel for if (y.size() >= kWorthThreads)
  for (size_t start = 0; start < y.size(); start += kPeriod) {
    const size_t count = std::min<size_t>(kPeriod, y.size() - start);
#pragma omp simd
    for (size_t j = 0; j < count; ++j) y[start + j] -= k[j];
  }
}

// Each SIMD lane computes one output, as each GPU thread does.
VECTORIZED void fir(std::span<float> out, std::span<const float> x, std::span<const float> taps) {
#pragma omp parallel for simd if (parallel : out.size() >= kWorthThreads)
  for (size_t i = 0; i < out.size(); ++i) {
    float sum = 0.0f;
#pragma GCC unroll kTaps
    for (unsigned t = 0; t < kTaps; ++t) sum += taps[t] * x[i + t];
    out[i] = sum;
  }
}

}  // namespace baseline
