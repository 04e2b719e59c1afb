// A plainer design than the reference: a thread per group, tiles taken from blockIdx, one lane that
// waits for the previous tile's prefix, and a decoder that searches in shared memory.
#include "bitmap.hpp"
#include "device/buffer.hpp"
#include "device/launch.hpp"
#include "warp.cuh"

constexpr unsigned kThreads = 512;
constexpr unsigned kTileWords = kThreads / 32 * 31;
constexpr unsigned long long kReady = 1ull << 63;

__device__ uint32_t block_inclusive_sum(uint32_t value) {
  __shared__ uint32_t totals[kThreads / 32];
  const unsigned lane = threadIdx.x % 32;
  const uint32_t sum = wah::warp_inclusive_sum(value);
  if (lane == 31) totals[threadIdx.x / 32] = sum;
  __syncthreads();
  return sum + wah::warp_sum(lane < threadIdx.x / 32 ? totals[lane] : 0);
}

// Adds `count` to the previous block's sum, and replaces its end unless `end` is 0.
__device__ uint2 pass_on(unsigned long long* chain, uint32_t count, uint32_t end) {
  unsigned long long link = blockIdx.x == 0 ? kReady : 0;
  while (link == 0) link = atomicOr(&chain[blockIdx.x - 1], 0);
  const uint2 before = make_uint2(link, (link & ~kReady) >> 32);
  atomicExch(&chain[blockIdx.x], kReady | uint64_t{max(end, before.y)} << 32 | (before.x + count));
  return before;
}

__device__ uint32_t read_group(const uint32_t* bitmap, size_t bits, size_t g) {
  if (g >= wah::group_count(bits)) return ~0u;
  const size_t w = 31 * g / 32;
  const uint64_t next = w + 1 < wah::bitmap_words(bits) ? bitmap[w + 1] : 0;
  return (next << 32 | bitmap[w]) >> 31 * g % 32 & wah::kAllOnes;
}

__global__ void encode(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       unsigned long long* chain) {
  __shared__ uint32_t ends[kThreads];
  __shared__ uint2 before;
  const uint32_t g = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t group = read_group(bitmap, bits, g);
  const bool is_end =
      group != ~0u && (!wah::is_uniform(group) || group != read_group(bitmap, bits, g + 1));
  const uint32_t rank = block_inclusive_sum(is_end);
  if (is_end) ends[rank - 1] = g + 1;
  __syncthreads();
  if (threadIdx.x == kThreads - 1) {
    before = pass_on(chain, rank, rank > 0 ? ends[rank - 1] : 0);
    if (blockIdx.x == gridDim.x - 1) *word_count = before.x + rank;
  }
  __syncthreads();
  if (!is_end) return;
  words[before.x + rank - 1] =
      wah::make_word(group, g + 1 - (rank > 1 ? ends[rank - 2] : before.y));
}

__global__ void scan(uint32_t* ends, const uint32_t* words, uint32_t count,
                     unsigned long long* chain) {
  __shared__ uint32_t before;
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t sum = block_inclusive_sum(i < count ? wah::length_of(words[i]) : 0);
  if (threadIdx.x == kThreads - 1) before = pass_on(chain, sum, 0).x;
  __syncthreads();
  if (i < count) ends[i] = before + sum;
}

__global__ void decode(uint32_t* bitmap, size_t bits, const uint32_t* words, const uint32_t* ends,
                       uint32_t count) {
  __shared__ uint32_t first;
  __shared__ uint32_t near_ends[kThreads];
  __shared__ uint32_t groups[kThreads];
  const unsigned t = threadIdx.x;
  if (t == 0) first = wah::find_word(ends, count, blockIdx.x * kThreads);
  __syncthreads();
  near_ends[t] = first + t < count ? ends[first + t] : ~0u;
  __syncthreads();
  const uint32_t i = first + wah::find_word(near_ends, kThreads, blockIdx.x * kThreads + t);
  groups[t] = i < count ? wah::group_of(words[i]) : 0;
  __syncthreads();
  const size_t w = blockIdx.x * kTileWords + t;
  if (t >= kTileWords || w >= wah::bitmap_words(bits)) return;
  bitmap[w] = groups[t + t / 31] >> t % 31 | groups[t + t / 31 + 1] << (31 - t % 31);
}

void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream) {
  const size_t blocks = 1 + wah::group_count(bits) / kThreads;
  warpbook::DeviceBuffer<unsigned long long> chain(blocks, stream);
  CUDA_CHECK(cudaMemsetAsync(chain.data(), 0, chain.bytes(), stream));
  encode<<<blocks, kThreads, 0, stream>>>(words, word_count, bitmap, bits, chain.data());
}

void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream) {
  if (bits == 0) return;
  warpbook::DeviceBuffer<uint32_t> ends(word_count, stream);
  warpbook::DeviceBuffer<unsigned long long> chain(warpbook::ceil_div(word_count, kThreads),
                                                   stream);
  CUDA_CHECK(cudaMemsetAsync(chain.data(), 0, chain.bytes(), stream));
  scan<<<chain.size(), kThreads, 0, stream>>>(ends.data(), words, word_count, chain.data());
  decode<<<warpbook::ceil_div(wah::group_count(bits), kThreads), kThreads, 0, stream>>>(
      bitmap, bits, words, ends.data(), word_count);
}
