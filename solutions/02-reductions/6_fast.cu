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

// BEGIN SOLUTION
constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

// This and block_sum are as in exercise 4.
__device__ float warp_sum(float value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(kAllLanes, value, distance);
  }
  return value;
}

// END SOLUTION
// The sum over the block, in thread 0. Every thread must call it, with a barrier between two calls.
__device__ float block_sum(float value) {
  // BEGIN SOLUTION
  //> // TODO: Copy this body from exercise 4, and above it warp_sum with the constants it uses.
  constexpr int kWarps = kThreads / kWarpSize;
  __shared__ float warp_sums[kWarps];
  value = warp_sum(value);
  if (threadIdx.x % kWarpSize == 0) warp_sums[threadIdx.x / kWarpSize] = value;
  __syncthreads();  // the first warp reads what every other one wrote
  if (threadIdx.x < kWarpSize) value = warp_sum(threadIdx.x < kWarps ? warp_sums[threadIdx.x] : 0);
  // END SOLUTION
  return value;
}

// BEGIN SOLUTION
// A block takes a tile of this many items of x and of y at a time, two for each thread.
constexpr size_t kTile = 2 * kThreads;

// Many short-lived blocks keep the whole GPU reading one narrow window of memory, which suits the
// DRAM. With more than this, the last block's sum of the slots would cost what that gains.
constexpr size_t kMostBlocks = 16384;

// One block sums this many values sooner than several could clear a counter and meet at it.
constexpr size_t kMostForOneBlock = 32768;

__device__ float dot(float a, float b) {
  return a * b;
}

__device__ float dot(float4 a, float4 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Item i, or zeros past the end. Each is used once, so __ldcs tells the caches not to keep it.
template <typename Item>
__device__ Item load(const Item* items, size_t i, size_t count) {
  return i < count ? __ldcs(items + i) : Item{};
}

// This thread's share of `count` floats or float4s.
template <typename Item>
__device__ float strided_dot(const Item* x, const Item* y, size_t count) {
  float sum = 0;
  for (size_t i = blockIdx.x * kTile + threadIdx.x; i < count; i += gridDim.x * kTile) {
    // All four loads are under way before the first is needed.
    const Item x0 = load(x, i, count);
    const Item y0 = load(y, i, count);
    const Item x1 = load(x, i + kThreads, count);
    const Item y1 = load(y, i + kThreads, count);
    sum += dot(x0, y0) + dot(x1, y1);
  }
  return sum;
}

// END SOLUTION
// This thread's share of the products.
__device__ float thread_sum(const float* x, const float* y, size_t n) {
  // BEGIN SOLUTION
  //> // TODO: Start with a plain grid-stride loop. Once that passes, load float4s where x and y are
  //> //       both aligned to 16 bytes, and remember the last n % 4.
  //> return 0;
  const bool aligned =
      (reinterpret_cast<uintptr_t>(x) | reinterpret_cast<uintptr_t>(y)) % sizeof(float4) == 0;
  const size_t quads = aligned ? n / 4 : 0;
  const size_t done = 4 * quads;
  return strided_dot(reinterpret_cast<const float4*>(x), reinterpret_cast<const float4*>(y),
                     quads) +
         strided_dot(x + done, y + done, n - done);
  // END SOLUTION
}

// `slots` has room for a sum from each block. `*finished` counts the blocks that are done.
__global__ void __launch_bounds__(kThreads)
    dot_fast_kernel(float* result, const float* x, const float* y, size_t n, float* slots,
                    unsigned* finished) {
  // BEGIN SOLUTION
  //> // TODO: 1. Store the block's sum in its slot.
  //>
  //> // TODO: 2. Count the block as finished, in such a way that the last one can see every slot.
  //>
  //> // TODO: 3. In the last block only, add up the slots and store *result.
  const float sum = block_sum(thread_sum(x, y, n));
  if (gridDim.x == 1) {
    if (threadIdx.x == 0) *result = sum;
    return;
  }

  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    slots[blockIdx.x] = sum;
    __threadfence();  // whoever sees the count go up must also see the slot
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    __threadfence();  // and nothing that follows may be read ahead of the count
  }
  __syncthreads();  // hands is_last to the other threads, and lets block_sum be called again
  if (!is_last) return;

  float total = 0;
  for (unsigned slot = threadIdx.x; slot < gridDim.x; slot += kThreads) total += slots[slot];
  total = block_sum(total);
  if (threadIdx.x == 0) *result = total;
  // END SOLUTION
}

void dot_fast(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Take the slots and the counter from warpbook::DeviceBuffer<T>(count, stream), whose
  //> //       data() is uninitialized. Clear the counter, and launch a few blocks for each
  //> //       multiprocessor.
  //> warpbook::todo();
  const size_t tiles = n <= kMostForOneBlock ? 1 : warpbook::ceil_div(n, 4 * kTile);
  const size_t blocks = tiles < kMostBlocks ? tiles : kMostBlocks;

  const warpbook::DeviceBuffer<float> slots(blocks, stream);
  const warpbook::DeviceBuffer<unsigned> finished(1, stream);
  if (blocks > 1) CUDA_CHECK(cudaMemsetAsync(finished.data(), 0, finished.bytes(), stream));
  dot_fast_kernel<<<blocks, kThreads, 0, stream>>>(result, x, y, n, slots.data(), finished.data());
  // END SOLUTION
  CUDA_CHECK(cudaGetLastError());
}
