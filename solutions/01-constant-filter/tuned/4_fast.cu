// Exercise 4, tuned for speed. Read the plain answer, ../4_fast.cu, first.
//
// On a GPU with very fast memory, a block's time outside its loads starts to count. So a thread
// computes one remainder and not four, and the blocks are smaller, which frees their places sooner.
#include <algorithm>
#include <cstdint>

#include "device/check.hpp"
#include "device/launch.hpp"
#include "filter.hpp"

namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kWidth = 4;  // floats in a float4
constexpr size_t kLine = 32;    // floats in a cache line

__global__ void subtract_table(float* y, unsigned head, size_t vectors, unsigned tail,
                               const float* __restrict__ k) {
  const size_t thread = size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (thread < vectors) {
    const size_t i = head + kWidth * thread;
    float4* vector = reinterpret_cast<float4*>(y + i);
    float4 values = *vector;
    const unsigned phase = i % kPeriod;
    // Below kPeriod, the subtraction wraps around to a huge number, so the minimum is the
    // remainder.
    const auto table = [&](unsigned j) { return k[min(phase + j, phase + j - kPeriod)]; };
    values.x -= k[phase];
    values.y -= table(1);
    values.z -= table(2);
    values.w -= table(3);
    *vector = values;
  }
  if (blockIdx.x > 0) return;
  if (thread < head) y[thread] -= k[thread];
  if (thread < tail) {
    const size_t i = head + kWidth * vectors + thread;
    y[i] -= k[i % kPeriod];
  }
}

}  // namespace

void filter_fast(float* y, size_t n, const float* k, cudaStream_t stream) {
  const size_t past_boundary = reinterpret_cast<std::uintptr_t>(y) / sizeof(float) % kLine;
  const size_t head = std::min(n, (kLine - past_boundary) % kLine);
  const size_t vectors = (n - head) / kWidth;
  const size_t blocks = std::max<size_t>(1, warpbook::ceil_div(vectors, kThreads));
  subtract_table<<<blocks, kThreads, 0, stream>>>(y, head, vectors, (n - head) % kWidth, k);
  CUDA_CHECK(cudaGetLastError());
}
