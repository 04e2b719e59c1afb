// No shared memory and no slots: the second kernel compresses again, straight to the final place.
#include "bitmap.hpp"
#include "device/buffer.hpp"

// Group g, or a value that is no group if g is at or past `stop`.
__device__ uint32_t group_before(size_t stop, const uint32_t* bitmap, size_t bits, size_t g) {
  if (g >= stop) return ~0u;
  const size_t last_word = min(31 * g + 30, bits - 1) / 32;
  const uint32_t high = last_word == 31 * g / 32 ? 0 : bitmap[last_word];
  return __funnelshift_r(bitmap[31 * g / 32], high, 31 * g % 32) & wah::kAllOnes;
}

// With no `words`, stores the block's count at its offset's place.
__global__ void walk(uint32_t* words, uint32_t* offsets, const uint32_t* bitmap, size_t bits) {
  size_t start = size_t{blockIdx.x} * wah::kBlockGroups;
  const size_t stop = min(start + wah::kBlockGroups, wah::group_count(bits));
  uint32_t count = 0;
  for (size_t first = start; first < stop; first += 32) {
    const size_t g = first + threadIdx.x;
    const uint32_t group = group_before(stop, bitmap, bits, g);
    const bool is_end =
        g < stop && (!wah::is_uniform(group) || group != group_before(stop, bitmap, bits, g + 1));
    const uint32_t ends = __ballot_sync(~0u, is_end);
    const uint32_t below = ends & ((1u << threadIdx.x) - 1);
    if (words != nullptr && is_end) {
      words[offsets[blockIdx.x] + count + __popc(below)] =
          wah::make_word(group, g + 1 - (below != 0 ? first + 32 - __clz(below) : start));
    }
    if (ends != 0) start = first + 32 - __clz(ends);
    count += __popc(ends);
  }
  if (words == nullptr && threadIdx.x == 0) offsets[blockIdx.x] = count;
}

__global__ void scan_alone(uint32_t* values, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t value = values[i];
    values[i] = sum;
    sum += value;
  }
}

void wah_compress_blocks(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                         cudaStream_t stream) {
  // The last block has no groups, so its offset is the total.
  const size_t blocks = 2 + wah::group_count(bits) / wah::kBlockGroups;
  warpbook::DeviceBuffer<uint32_t> scratch(blocks, stream);
  uint32_t* const offsets = scratch.data();
  walk<<<blocks, 32, 0, stream>>>(nullptr, offsets, bitmap, bits);
  scan_alone<<<1, 1, 0, stream>>>(offsets, blocks);
  walk<<<blocks, 32, 0, stream>>>(words, offsets, bitmap, bits);
  CUDA_CHECK(cudaMemcpyAsync(word_count, offsets + blocks - 1, sizeof *word_count,
                             cudaMemcpyDeviceToDevice, stream));
}
