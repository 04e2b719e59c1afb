// Exercise 6: one launch, at memory bandwidth, with the same bits on every run.
//
// Float addition is not associative, so the order must be fixed. Each block stores its sum in a
// slot of its own, and whichever block finishes last adds up the slots, always in the same order.
#include <cstdint>

#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "reductions.hpp"

constexpr int kThreads = 1024;

// The sum over the block, in thread 0. Every thread must call it, with a barrier between two calls.
__device__ float block_sum(float value) {
  // TODO: Copy this body from exercise 4, and above it warp_sum with the constants it uses.
  return value;
}

// This thread's share of the products.
__device__ float thread_sum(const float* x, const float* y, size_t n) {
  // TODO: Start with a plain grid-stride loop. Once that passes, load float4s where x and y are
  //       both aligned to 16 bytes, and remember the last n % 4.
  return 0;
}

// `slots` has room for a sum from each block. `*finished` counts the blocks that are done.
__global__ void __launch_bounds__(kThreads)
    dot_fast_kernel(float* result, const float* x, const float* y, size_t n, float* slots,
                    unsigned* finished) {
  // TODO: 1. Store the block's sum in its slot.

  // TODO: 2. Count the block as finished, in such a way that the last one can see every slot.

  // TODO: 3. In the last block only, add up the slots and store *result.
}

void dot_fast(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  // TODO: Take the slots and the counter from warpbook::DeviceBuffer<T>(count, stream), whose
  //       data() is uninitialized. Clear the counter, and launch a few blocks for each
  //       multiprocessor.
  warpbook::todo();
  CUDA_CHECK(cudaGetLastError());
}
