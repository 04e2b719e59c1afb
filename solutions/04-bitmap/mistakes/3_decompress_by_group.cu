// One block scans the lengths, 1,024 at a time. Then a thread per group ORs it into the bitmap.
#include "bitmap.hpp"
#include "device/buffer.hpp"
#include "device/launch.hpp"
#include "warp.cuh"

__global__ void scan_lengths(uint32_t* ends, const uint32_t* words, uint32_t count) {
  __shared__ uint32_t totals[32];
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  uint32_t carry = 0;
  for (uint32_t first = 0; first < count; first += 1024) {
    const uint32_t i = first + threadIdx.x;
    const uint32_t sum = wah::warp_inclusive_sum(i < count ? wah::length_of(words[i]) : 0);
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    const uint32_t before = wah::warp_sum(lane < warp ? totals[lane] : 0);
    if (i < count) ends[i] = carry + before + sum;
    carry += wah::warp_sum(totals[lane]);
    __syncthreads();
  }
}

__global__ void place(uint32_t* bitmap, const uint32_t* words, const uint32_t* ends,
                      uint32_t count) {
  const size_t g = blockIdx.x * blockDim.x + threadIdx.x;
  if (g >= ends[count - 1]) return;
  const uint64_t bits = uint64_t{wah::group_of(words[wah::find_word(ends, count, g)])}
                        << 31 * g % 32;
  atomicOr(&bitmap[31 * g / 32], static_cast<uint32_t>(bits));
  if (bits >> 32 != 0) atomicOr(&bitmap[31 * g / 32 + 1], bits >> 32);
}

void wah_decompress(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                    cudaStream_t stream) {
  if (bits == 0) return;
  warpbook::DeviceBuffer<uint32_t> ends(word_count, stream);
  CUDA_CHECK(cudaMemsetAsync(bitmap, 0, wah::bitmap_words(bits) * sizeof *bitmap, stream));
  scan_lengths<<<1, 1024, 0, stream>>>(ends.data(), words, word_count);
  place<<<warpbook::ceil_div(wah::group_count(bits), 128), 128, 0, stream>>>(
      bitmap, words, ends.data(), word_count);
}
