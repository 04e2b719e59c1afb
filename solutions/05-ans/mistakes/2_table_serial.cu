// All threads round down, and then thread 0 repairs the sum alone.
#include "ans.hpp"
#include "collectives.cuh"

using namespace ans;

__global__ void scale_counts(uint16_t* frequencies, const Count* counts, int slots) {
  __shared__ int table[kSymbols];
  const Count count = counts[threadIdx.x];
  const uint32_t n = scan_threads(count).total;
  table[threadIdx.x] = count == 0 ? 0 : max(Count{1}, count * slots / n);
  int gap = slots - scan_threads(table[threadIdx.x]).total;
  while (threadIdx.x == 0 && n > 0 && gap != 0) {
    const int step = gap > 0 ? 1 : -1;
    unsigned best = 0;
    float best_claim = -INFINITY;
    for (unsigned s = 0; s < kSymbols; ++s) {
      const float claim = step * (counts[s] / (table[s] + 0.5f * step));
      if (counts[s] > 0 && table[s] + step > 0 && claim > best_claim) {
        best = s;
        best_claim = claim;
      }
    }
    table[best] += step;
    gap -= step;
  }
  __syncthreads();
  frequencies[threadIdx.x] = table[threadIdx.x];
}

void ans_table(uint16_t* frequencies, const Count* counts, int precision, cudaStream_t stream) {
  scale_counts<<<1, kThreads, 0, stream>>>(frequencies, counts, 1 << precision);
}
