// Every byte goes straight to its global counter.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/launch.hpp"

using namespace ans;

__global__ void count_bytes(Count* counts, const uint8_t* bytes, size_t n) {
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < n) atomicAdd(&counts[bytes[i]], 1);
}

void ans_histogram(Count* counts, const uint8_t* bytes, size_t n, cudaStream_t stream) {
  CUDA_CHECK(cudaMemsetAsync(counts, 0, kSymbols * sizeof(Count), stream));
  count_bytes<<<n / kThreads + 1, kThreads, 0, stream>>>(counts, bytes, n);
}
