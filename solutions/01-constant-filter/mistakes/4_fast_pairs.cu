// A valid answer: float2 pairs in a grid-stride loop, and a launch of one thread for the edges.

#include <cstdint>

#include "device/launch.hpp"
#include "filter.hpp"

__global__ void subtract_pairs(float* y, size_t head, size_t n, const float* k) {
  const size_t stride = 2 * size_t{gridDim.x} * blockDim.x;
  for (size_t i = head + 2 * (blockIdx.x * blockDim.x + threadIdx.x); i + 1 < n; i += stride) {
    float2* pair = reinterpret_cast<float2*>(y + i);
    const float2 values = *pair;
    *pair = make_float2(values.x - k[i % kPeriod], values.y - k[(i + 1) % kPeriod]);
  }
}

__global__ void subtract_edges(float* y, size_t head, size_t n, const float* k) {
  if (head == 1) y[0] -= k[0];
  if ((n - head) % 2 == 1) y[n - 1] -= k[(n - 1) % kPeriod];
}

void filter_fast(float* y, size_t n, const float* k, cudaStream_t stream) {
  if (n == 0) return;
  const size_t head = reinterpret_cast<std::uintptr_t>(y) % sizeof(float2) / sizeof(float);
  subtract_pairs<<<8 * warpbook::multiprocessor_count(), 256, 0, stream>>>(y, head, n, k);
  subtract_edges<<<1, 1, 0, stream>>>(y, head, n, k);
}
