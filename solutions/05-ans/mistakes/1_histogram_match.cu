// One histogram a thread block, a byte a load, and one atomic for all the lanes that share a value.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/launch.hpp"

using namespace ans;

__global__ void count_bytes(Count* counts, const uint8_t* bytes, size_t n) {
  __shared__ uint32_t bins[kSymbols];
  for (unsigned s = threadIdx.x; s < kSymbols; s += blockDim.x) bins[s] = 0;
  __syncthreads();
  for (size_t start = size_t{blockIdx.x} * 96; start < n; start += size_t{gridDim.x} * 96) {
    const size_t i = start + threadIdx.x;
    const unsigned value = i < n ? bytes[i] : kSymbols;
    const uint32_t peers = __match_any_sync(kAllLanes, value);
    if (i < n && lane_index() + 1 == __ffs(peers)) atomicAdd(&bins[value], __popc(peers));
  }
  __syncthreads();
  for (unsigned s = threadIdx.x; s < kSymbols; s += blockDim.x) atomicAdd(&counts[s], bins[s]);
}

void ans_histogram(Count* counts, const uint8_t* bytes, size_t n, cudaStream_t stream) {
  CUDA_CHECK(cudaMemsetAsync(counts, 0, kSymbols * sizeof(Count), stream));
  count_bytes<<<4 * warpbook::multiprocessor_count(), 96, 0, stream>>>(counts, bytes, n);
}
