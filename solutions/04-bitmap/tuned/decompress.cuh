// The decompressor.
//
// A bitmap word is made of the group in which it starts, and the group after that. So a code word
// and its successor give the bitmap word that starts in its last group. The words that start in a
// fill's other groups are all zeros or all ones. A thread keeps its code words in registers, and
// puts both kinds into a window that begins as zeros.
//
// A tile of code words may stand for any number of windows. If they are few, its block writes them
// all. Otherwise it writes the first, and lists the others for the second kernel.
#pragma once

#include <climits>

#include "look_back.cuh"
#include "window.cuh"

namespace wah {
namespace {

struct LaterWindow {
  uint32_t tile;
  uint32_t tile_start;  // the tile's first group
  uint32_t start;       // the window's first group
};

struct Expansion {
  uint32_t* bitmap;
  uint32_t groups;
  uint32_t bitmap_words;
  const uint32_t* words;
  uint32_t word_count;
  uint32_t most_own_windows;
  LaterWindow* later_windows;  // At most one starts in each kWindowGroups. Other entries are zero.
};

// The most that some code words hold. The less it is, the fewer instructions they need.
enum class Mixture : uint8_t { kLiterals, kFills, kRunsOfOnes };

__device__ Mixture mixture_up_to(uint32_t greatest_word) {
  if (greatest_word > (kOneFill | 1)) return Mixture::kRunsOfOnes;
  return is_fill(greatest_word) ? Mixture::kFills : Mixture::kLiterals;
}

// A thread's kCount code words, and the one after them. Unrolled loops keep them in registers.
template <unsigned kCount>
struct OwnWords {
  static_assert(kCount % 2 == 1, "the threads must read different banks");
  uint32_t words[kCount + 1];
  uint32_t length = 0;  // in groups
  uint32_t greatest = 0;

  // Past the end come literals of zeros. They start no word that is part of the bitmap.
  __device__ OwnWords(const Expansion& job, uint32_t tile, uint32_t* staged) {
    stage_tile<kThreads * kCount>(staged, job.words, job.word_count, tile);
#pragma unroll
    for (unsigned k = 0; k <= kCount; ++k) {
      words[k] = staged[threadIdx.x * kCount + k];
      length += k < kCount ? length_of(words[k]) : 0;
      greatest = max(greatest, words[k]);
    }
  }

  // `start` is this thread's first group, counted from the window's.
  template <Mixture kMixture>
  __device__ void paint(Window& window, int start) const {
    // For all that the compiler knows, this differs from window to window. Otherwise it would
    // compute every length and group only once, and would have too few registers to keep them.
    const uint32_t two = 2 + (start == INT_MIN);
    const auto fills = [](uint32_t word) {
      return kMixture != Mixture::kLiterals && is_fill(word);
    };
    const auto bits_of = [&](uint32_t word) -> uint32_t {  // Like group_of, but bit 31 may be set.
      return fills(word) ? static_cast<int>(word * two) >> 31 : word;
    };
    int last = start - 1;
#pragma unroll
    for (unsigned k = 0; k < kCount; ++k) {
      const int first = last + 1;
      last += static_cast<int>(fills(words[k]) ? words[k] & (kCountMask - 2 + two) : 1);
      const uint32_t from_next = ~last % kRowGroups;
      uint32_t word = __funnelshift_l(bits_of(words[k]) * two, bits_of(words[k + 1]), from_next);
      asm volatile("" : "+r"(word));  // Keeps the work above out of a branch.
      // No bitmap word starts in the last group of a row.
      const int i = word_at(last);
      if (from_next != 0 && static_cast<unsigned>(i) < kWindowWords) window.words[i] = word;
      if (kMixture == Mixture::kRunsOfOnes && mixture_up_to(words[k]) == kMixture && i > 0) {
        window.flip_from(word_at(first));
        window.flip_from(i);
      }
    }
  }
};

// Writes the bitmap words that start both in the window and in one of the tile's groups. The window
// must be clear. `lengths` is the scan of all threads' own lengths.
template <unsigned kCount>
__device__ void expand(const Expansion& job, Window& window, uint32_t start, uint32_t tile_start,
                       const OwnWords<kCount>& own, const BlockScan& lengths, bool goes_on) {
  const auto offset = static_cast<int>(tile_start - start);
  const int own_start = offset + static_cast<int>(lengths.before.sum);
  const bool is_inside = own_start + static_cast<int>(own.length) > 0 && own_start < kWindowGroups;
  const Mixture mixture = mixture_up_to(is_inside ? own.greatest : 0);
  const bool has_ones = __any_sync(kAllLanes, mixture == Mixture::kRunsOfOnes);
  const bool has_fills = __any_sync(kAllLanes, mixture != Mixture::kLiterals);
  if (is_inside && has_ones) {
    own.template paint<Mixture::kRunsOfOnes>(window, own_start);
  } else if (is_inside && has_fills) {
    own.template paint<Mixture::kFills>(window, own_start);
  } else if (is_inside) {
    own.template paint<Mixture::kLiterals>(window, own_start);
  }

  const int window_word = word_at(static_cast<int>(start));
  const int first = word_at(max(offset, 0));
  const int stop = min(min(word_at(offset + static_cast<int>(lengths.whole.sum)), kWindowWords),
                       static_cast<int>(job.bitmap_words) - window_word);
  if (__syncthreads_or(has_ones)) {
    window.store<true>(job.bitmap + window_word, first, stop, goes_on);
  } else {
    window.store<false>(job.bitmap + window_word, first, stop, goes_on);
  }
}

// Asks for a tile that will be taken soon to be brought into the L2 cache, and does not wait.
__device__ void prefetch_tile(const Expansion& job, uint32_t tile_words) {
  constexpr unsigned kTilesAhead = 64;
  const uint32_t in_tile = threadIdx.x * 32;  // One thread for each line of 128 bytes.
  const uint32_t i = (blockIdx.x + kTilesAhead) * tile_words + in_tile;
  if (in_tile < tile_words && i < job.word_count) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(job.words + i));
  }
}

// The tile passes through the window's memory on its way to the registers.
template <unsigned kCount>
__global__ void __launch_bounds__(kThreads, 4) expand_tiles(Expansion job, Chain chain) {
  extern __shared__ Window window[];
  prefetch_tile(job, kThreads * kCount);
  const uint32_t tile = take_tile(chain);
  const OwnWords<kCount> own(job, tile, window->words);
  const BlockScan lengths = scan_block<kThreads>({own.length, 0});
  publish(chain, tile, kOwnTotals, lengths.whole);
  window->clear(lengths.whole.sum);  // The barriers of the scan and the look-back surround this.
  const uint32_t tile_start = look_back(chain, tile, lengths.whole).sum;

  const uint32_t first = tile_start / kStepGroups * kStepGroups;
  uint32_t end = min(tile_start + lengths.whole.sum, job.groups);
  if (end - first > job.most_own_windows * kWindowGroups) {
    for (uint32_t start = first + (1 + threadIdx.x) * kWindowGroups; start < end;
         start += kThreads * kWindowGroups) {
      job.later_windows[start / kWindowGroups] = {tile, tile_start, start};
    }
    end = first + kWindowGroups;
  }
#pragma unroll 1
  for (uint32_t start = first; start < end; start += kWindowGroups) {
    if (start != first) __syncthreads();  // The window before is written out.
    expand(job, *window, start, tile_start, own, lengths, start + kWindowGroups < end);
  }
}

template <unsigned kCount>
__global__ void __launch_bounds__(kThreads, 4) expand_later_windows(Expansion job) {
  extern __shared__ Window window[];
  const LaterWindow later = job.later_windows[blockIdx.x];
  if (later.start == 0) return;  // All threads of the block return.
  const OwnWords<kCount> own(job, later.tile, window->words);
  const BlockScan lengths = scan_block<kThreads>({own.length, 0});
  window->clear(kWindowGroups);
  __syncthreads();  // The window is clear.
  expand(job, *window, later.start, later.tile_start, own, lengths, false);
}

}  // namespace
}  // namespace wah
