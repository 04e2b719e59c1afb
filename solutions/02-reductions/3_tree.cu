// Exercise 3: a dot product in three stages. A thread sums its share of the products, a block sums
// its threads with a tree in shared memory, and one atomic per block combines the blocks.
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "reductions.hpp"

// The tree halves its width in each round, so this must be a power of two.
inline constexpr int kThreads = 256;

__global__ void dot_tree_kernel(float* result, const float* x, const float* y, size_t n) {
  // BEGIN SOLUTION
  //> // TODO: 1. Sum this thread's products in a register, with a grid-stride loop.
  //>
  //> // TODO: 2. Put the sum in a __shared__ array, and add up that array with a tree: in each
  //> //          round, half of the threads that are left add one value each.
  //>
  //> // TODO: 3. Have one thread add the block's sum to *result.
  // A thread with no element stays, with a sum of 0: the tree reads its slot.
  const size_t stride = size_t{gridDim.x} * kThreads;
  float sum = 0;
  for (size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x; i < n; i += stride) {
    sum += x[i] * y[i];
  }

  __shared__ float sums[kThreads];
  sums[threadIdx.x] = sum;
  // The lower half works and the upper half rests, so whole warps drop out together, and
  // neighbouring lanes use different banks.
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();  // this round reads what other threads wrote in the last one
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }

  if (threadIdx.x == 0) atomicAdd(result, sums[0]);
  // END SOLUTION
}

void dot_tree(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Clear *result with cudaMemsetAsync, then launch about 8 blocks for each of the
  //> //       warpbook::multiprocessor_count() multiprocessors, all on `stream`.
  //> warpbook::todo();
  // Cleared before the launch. Inside the kernel, some block might add before another had cleared.
  CUDA_CHECK(cudaMemsetAsync(result, 0, sizeof(float), stream));
  const int blocks = 8 * warpbook::multiprocessor_count();
  dot_tree_kernel<<<blocks, kThreads, 0, stream>>>(result, x, y, n);
  // END SOLUTION
  CUDA_CHECK(cudaGetLastError());
}
