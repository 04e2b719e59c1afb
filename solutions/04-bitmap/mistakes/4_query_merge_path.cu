// Merges the two lists of ends. Each thread finds where its kSteps steps of the merge begin.
#include "bitmap.hpp"
#include "device/launch.hpp"

constexpr uint32_t kSteps = 16;

__global__ void merge(unsigned long long* result, IndexedWah a, IndexedWah b) {
  const size_t done = size_t{blockIdx.x * blockDim.x + threadIdx.x} * kSteps;
  if (done >= a.count + b.count) return;
  size_t i = done > b.count ? done - b.count : 0;
  for (size_t high = min(done, a.count); i < high;) {
    const size_t middle = (i + high) / 2;
    if (a.ends[middle] <= b.ends[done - 1 - middle]) {
      i = middle + 1;
    } else {
      high = middle;
    }
  }
  size_t j = done - i;
  uint32_t at = max(i > 0 ? a.ends[i - 1] : 0, j > 0 ? b.ends[j - 1] : 0);
  unsigned long long count = 0;
  for (uint32_t step = 0; step < kSteps && i < a.count && j < b.count; ++step) {
    const uint32_t both = wah::group_of(a.words[i]) & wah::group_of(b.words[j]);
    const uint32_t end = a.ends[i] <= b.ends[j] ? a.ends[i++] : b.ends[j++];
    count += size_t{end - at} * __popc(both);
    at = end;
  }
  atomicAdd(result, count);
}

void wah_count_and(unsigned long long* result, IndexedWah a, IndexedWah b, cudaStream_t stream) {
  CUDA_CHECK(cudaMemsetAsync(result, 0, sizeof *result, stream));
  merge<<<1 + (a.count + b.count) / (64 * kSteps), 64, 0, stream>>>(result, a, b);
}
