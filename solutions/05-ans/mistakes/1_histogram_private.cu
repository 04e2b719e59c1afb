// Each thread of a warp has a column of counters to itself, so counting needs no atomic.
#include "ans.hpp"
#include "collectives.cuh"

using namespace ans;

__global__ void count_bytes(Count* counts, const uint8_t* bytes, size_t n) {
  __shared__ uint32_t bins[kSymbols][kLanes];
  const unsigned lane = threadIdx.x;
  for (unsigned symbol = 0; symbol < kSymbols; ++symbol) bins[symbol][lane] = 0;
  const size_t first = size_t{blockIdx.x} * 32768;
  for (size_t i = first + lane; i < min(n, first + 32768); i += kLanes) ++bins[bytes[i]][lane];
  for (unsigned symbol = 0; symbol < kSymbols; ++symbol) {
    const Count count = warp_sum(bins[symbol][lane]);
    if (lane == 0) atomicAdd(&counts[symbol], count);
  }
}

void ans_histogram(Count* counts, const uint8_t* bytes, size_t n, cudaStream_t stream) {
  cudaMemsetAsync(counts, 0, kSymbols * sizeof(Count), stream);
  count_bytes<<<n / 32768 + 1, kLanes, 0, stream>>>(counts, bytes, n);
}
