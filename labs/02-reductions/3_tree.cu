// Exercise 3: a dot product in three stages. A thread sums its share of the products, a block sums
// its threads with a tree in shared memory, and one atomic per block combines the blocks.
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "reductions.hpp"

// The tree halves its width in each round, so this must be a power of two.
inline constexpr int kThreads = 256;

__global__ void dot_tree_kernel(float* result, const float* x, const float* y, size_t n) {
  // TODO: 1. Sum this thread's products in a register, with a grid-stride loop.

  // TODO: 2. Put the sum in a __shared__ array, and add up that array with a tree: in each
  //          round, half of the threads that are left add one value each.

  // TODO: 3. Have one thread add the block's sum to *result.
}

void dot_tree(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  // TODO: Clear *result with cudaMemsetAsync, then launch about 8 blocks for each of the
  //       warpbook::multiprocessor_count() multiprocessors, all on `stream`.
  warpbook::todo();
  CUDA_CHECK(cudaGetLastError());
}
