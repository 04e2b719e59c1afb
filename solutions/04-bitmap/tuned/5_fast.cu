// Exercise 5, tuned for speed. Read the plain answer, ../5_fast.cu, first.
//
// - In both directions, a block takes a tile of the input. It learns what came before its tile
//   while the kernel runs, by a decoupled look-back (Merrill and Garland, 2016). That takes the
//   place of exercise 2's scratch copy, scan and gather.
// - On a GPU with fast memory, instructions are the limit. So most of the work is done once for
//   each code word, and as little as possible for each group.
#include <stdexcept>

#include "bitmap.hpp"
#include "compress.cuh"
#include "decompress.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"

using namespace wah;

// Only full tiles use 16-byte loads. This check reports a misaligned array for small data too.
static void require_aligned(const uint32_t* array, const char* complaint) {
  if (reinterpret_cast<uintptr_t>(array) % sizeof(uint4) != 0)
    throw std::invalid_argument(complaint);
}

void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream) {
  if (bits == 0) {
    CUDA_CHECK(cudaMemsetAsync(word_count, 0, sizeof *word_count, stream));
    return;
  }
  require_aligned(bitmap, "wah_compress_fast needs a bitmap that starts on a 16-byte boundary");
  const size_t tiles = warpbook::ceil_div(wah::group_count(bits), kTileGroups);
  const warpbook::DeviceBuffer<Status> statuses(1 + tiles, stream);
  const Chain chain = start_chain(statuses, stream);
  compress<<<tiles, kThreads, 0, stream>>>(words, word_count, bitmap, bits, wah::group_count(bits),
                                           chain);
  CUDA_CHECK(cudaGetLastError());
}

// Each thread takes kCount code words.
template <unsigned kCount>
static void decompress(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                       cudaStream_t stream) {
  const size_t tiles = warpbook::ceil_div(word_count, kThreads * kCount);
  const size_t windows = warpbook::ceil_div(wah::group_count(bits), kWindowGroups);
  // The list of windows follows the statuses, so that one memset clears both.
  const warpbook::DeviceBuffer<Status> scratch(
      1 + tiles + warpbook::ceil_div(windows * sizeof(LaterWindow), sizeof(Status)), stream);
  const Chain chain = start_chain(scratch, stream);
  // With few tiles, it takes the second kernel's blocks to keep the GPU busy.
  const bool has_many_tiles = tiles >= size_t{2} * warpbook::multiprocessor_count();
  const Expansion job{.bitmap = bitmap,
                      .groups = static_cast<uint32_t>(wah::group_count(bits)),
                      .bitmap_words = static_cast<uint32_t>(wah::bitmap_words(bits)),
                      .words = words,
                      .word_count = static_cast<uint32_t>(word_count),
                      .most_own_windows = has_many_tiles ? 16u : 1u,
                      .later_windows = reinterpret_cast<LaterWindow*>(chain.statuses + tiles)};
  constexpr auto kLimit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  CUDA_CHECK(cudaFuncSetAttribute(expand_tiles<kCount>, kLimit, sizeof(Window)));
  CUDA_CHECK(cudaFuncSetAttribute(expand_later_windows<kCount>, kLimit, sizeof(Window)));
  expand_tiles<kCount><<<tiles, kThreads, sizeof(Window), stream>>>(job, chain);
  expand_later_windows<kCount><<<windows, kThreads, sizeof(Window), stream>>>(job);
  CUDA_CHECK(cudaGetLastError());
}

void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream) {
  if (bits == 0) return;
  require_aligned(words, "wah_decompress_fast needs words that start on a 16-byte boundary");
  // Large tiles need fewer look-backs. But if a tile stands for many windows, only few of its
  // threads have work in each.
  const bool is_dense = word_count * 5 > wah::group_count(bits);
  (is_dense ? decompress<31> : decompress<11>)(bitmap, bits, words, word_count, stream);
}
