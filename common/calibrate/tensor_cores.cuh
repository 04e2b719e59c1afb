// Measures the tensor cores as wmma and mma.sync reach them, which on Hopper is below their peak.
#pragma once

#include <mma.h>

#include "calibrate/meter.cuh"
#include "calibrate/operations.cuh"

namespace warpbook::calibrate {

// Each warp adds the same product of halves to `kChains` independent sums, again and again.
template <int kChains>
__global__ void repeat_products(float factor, int rounds, float* sink) {
  namespace wmma = nvcuda::wmma;
  constexpr int kSize = 16;
  wmma::fragment<wmma::matrix_a, kSize, kSize, kSize, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, kSize, kSize, kSize, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, kSize, kSize, kSize, float> sums[kChains];
  wmma::fill_fragment(a, __float2half(factor));
  wmma::fill_fragment(b, __float2half(factor));
  for (auto& sum : sums) {
    for (float& x : sum.x) x = factor += 1;  // Equal sums would be computed only once.
  }
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < kUnrolled * kChains; ++i) {
      wmma::mma_sync(sums[i % kChains], a, b, sums[i % kChains]);
    }
  }
  float total = 0;
  for (const auto& sum : sums) {
    for (const float x : sum.x) total += x;
  }
  keep(total, sink);
}

// The table is for one mma.sync of 16 x 8 x 16. A wmma product is two of those side by side.
inline void measure_tensor_cores(Meter& meter) {
  constexpr int kChains = 2;
  float* const sink = meter.scratch<float>();
  const double busy = meter.each(32, [&](int rounds) {
    repeat_products<kChains><<<meter.full_grid(), kThreads>>>(.5F, rounds, sink);
  });
  const double latency =
      meter.each(256, [&](int rounds) { repeat_products<1><<<1, kLanes>>>(.5F, rounds, sink); });
  Meter::record("tensor_busy", busy / (2 * kUnrolled * kChains * meter.full_warps()));
  Meter::record("tensor_latency", latency / kUnrolled);
}

}  // namespace warpbook::calibrate
