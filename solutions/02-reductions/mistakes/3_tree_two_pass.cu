// A valid answer: two passes in double, with a tree for any width of block.
#include "device/buffer.hpp"
#include "reductions.hpp"

constexpr int kThreads = 96;

__device__ double block_sum(double value) {
  extern __shared__ double sums[];
  sums[threadIdx.x] = value;
  for (unsigned width = blockDim.x; width > 1; width = (width + 1) / 2) {
    __syncthreads();
    if (threadIdx.x < width / 2) sums[threadIdx.x] += sums[width - 1 - threadIdx.x];
  }
  return sums[threadIdx.x];
}

__global__ void first_pass(double* partial, const float* x, const float* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  const double sum = block_sum(i < n ? double{x[i]} * y[i] : 0);
  if (threadIdx.x == 0) partial[blockIdx.x] = sum;
}

__global__ void second_pass(float* result, const double* partial, size_t count) {
  double sum = 0;
  for (size_t i = threadIdx.x; i < count; i += kThreads) sum += partial[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *result = static_cast<float>(sum);
}

void dot_tree(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  const size_t blocks = n / kThreads + 1;
  const size_t shared_bytes = kThreads * sizeof(double);
  const warpbook::DeviceBuffer<double> partial(blocks, stream);
  first_pass<<<blocks, kThreads, shared_bytes, stream>>>(partial.data(), x, y, n);
  second_pass<<<1, kThreads, shared_bytes, stream>>>(result, partial.data(), blocks);
}
