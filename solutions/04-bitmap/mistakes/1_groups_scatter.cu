// Scatters instead of gathering, in a grid-stride loop over the input.
#include "bitmap.hpp"
#include "device/check.hpp"

__global__ void scatter(uint32_t* groups, const uint32_t* bitmap, size_t count) {
  for (size_t w = blockIdx.x * blockDim.x + threadIdx.x; w < count; w += gridDim.x * blockDim.x) {
    const uint64_t shifted = uint64_t{bitmap[w]} << w % 31;
    const size_t g = w + w / 31;
    atomicOr(&groups[g], shifted & wah::kAllOnes);
    if (shifted >> 31 != 0) atomicOr(&groups[g + 1], shifted >> 31);
  }
}

void wah_groups(uint32_t* groups, const uint32_t* bitmap, size_t bits, cudaStream_t stream) {
  if (bits == 0) return;
  CUDA_CHECK(cudaMemsetAsync(groups, 0, wah::group_count(bits) * sizeof *groups, stream));
  scatter<<<200, 96, 0, stream>>>(groups, bitmap, wah::bitmap_words(bits));
}
