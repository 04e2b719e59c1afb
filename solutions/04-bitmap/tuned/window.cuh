// A window of the bitmap in shared memory, which a block fills and then writes out with wide
// stores.
#pragma once

#include "tiles.cuh"
#include "warp.cuh"

namespace wah {
namespace {

// Windows start at a multiple of 8 rows, which are 31 whole sectors.
constexpr int kStepGroups = 8 * kRowGroups;
// With this size, four blocks fit in 228 KiB of shared memory, and one in 64 KiB.
constexpr int kWindowGroups = 52 * kStepGroups;
constexpr int kWindowWords = kWindowGroups / kRowGroups * kRowWords;

// The first bitmap word that starts in group g or later. g may be negative.
__device__ int word_at(int g) {
  return g - (g >> 5);
}

// The whole block calls each function but flip_from together.
struct alignas(16) Window {
  uint32_t words[kWindowWords];
  // A bit for each word. Each end of a run of ones inverts the bits from there on in its own
  // element. So a fill takes two atomics, however long it is.
  uint32_t flips[2 * kThreads];
  uint32_t ones[2 * kThreads];  // A bit for each word, which is set if that is all ones.
  uint32_t warp_parities[kThreads / kWarpSize];
  static_assert(sizeof flips * 8 >= kWindowWords && kWindowWords > kThreads * kRowWords);

  __device__ uint4* vectors() { return reinterpret_cast<uint4*>(words); }

  // Clears as much as a tile of `groups` can reach. A barrier must follow.
  __device__ void clear(uint32_t groups) {
    const unsigned count = min(groups + kStepGroups + 3, kWindowWords) / 4;
#pragma unroll
    for (unsigned i = 0; i < kWindowWords / 4; i += kThreads) {
      if (i + threadIdx.x < count) vectors()[i + threadIdx.x] = {};
    }
    reinterpret_cast<uint2*>(flips)[threadIdx.x] = {};
  }

  __device__ void flip_from(int word) {
    const unsigned inside = max(word, 0);
    if (word < kWindowWords) atomicXor(&flips[inside / 32], ~0u << inside % 32);
  }

  // Carries the last bit of each element of `flips` on to all later elements.
  __device__ void find_ones() {
    const uint2 own = reinterpret_cast<uint2*>(flips)[threadIdx.x];
    reinterpret_cast<uint2*>(flips)[threadIdx.x] = {};
    const uint32_t second = own.y ^ -(own.x >> 31);
    const unsigned lane = threadIdx.x % kWarpSize;
    const unsigned warp = threadIdx.x / kWarpSize;
    const uint32_t odd_lanes = __ballot_sync(kAllLanes, second >> 31);
    if (lane == 0) warp_parities[warp] = __popc(odd_lanes) % 2;
    __syncthreads();
    const uint32_t odd_warps = __ballot_sync(kAllLanes, lane < warp && warp_parities[lane] != 0);
    const uint32_t carry = -(__popc((odd_lanes & ((1u << lane) - 1)) ^ odd_warps) % 2);
    reinterpret_cast<uint2*>(ones)[threadIdx.x] = {own.x ^ carry, second ^ carry};
    __syncthreads();
  }

  // Writes its words from `first` up to `stop` to the same places of `to`. If `goes_on`, the window
  // is full, and this leaves it clear for the next.
  template <bool kHasOnes>
  __device__ void store(uint32_t* to, unsigned first, unsigned stop, bool goes_on) {
    if constexpr (kHasOnes) find_ones();
    const auto take = [&](unsigned i) {
      const uint32_t full = kHasOnes ? ones[i / 8] >> i % 8 * 4 : 0;
      const uint4 four = vectors()[i];
      return uint4{(full & 1) != 0 ? ~0u : four.x, (full & 2) != 0 ? ~0u : four.y,
                   (full & 4) != 0 ? ~0u : four.z, (full & 8) != 0 ? ~0u : four.w};
    };
    // At each end, a uint4 may lie only partly in the range. The thread that owns it writes that
    // part.
    for (const unsigned end : {first, stop}) {
      if (end % 4 == 0 || end / 4 % kThreads != threadIdx.x) continue;
      const uint4 four = take(end / 4);
      unsigned i = end / 4 * 4;
      for (const uint32_t word : {four.x, four.y, four.z, four.w}) {
        if (i >= first && i < stop) to[i] = word;
        ++i;
      }
    }
    constexpr unsigned kAtOnce = 4;  // A thread would otherwise wait for each read before the next.
#pragma unroll 1
    for (unsigned own = threadIdx.x; own < stop / 4; own += kAtOnce * kThreads) {
      uint4 fours[kAtOnce];
#pragma unroll
      for (unsigned k = 0; k < kAtOnce; ++k) {
        fours[k] = take(own + k * kThreads < stop / 4 ? own + k * kThreads : own);
      }
#pragma unroll
      for (unsigned k = 0; k < kAtOnce; ++k) {
        const unsigned i = own + k * kThreads;
        if (i < stop / 4 && i * 4 >= first) __stcs(reinterpret_cast<uint4*>(to) + i, fours[k]);
        if (i < stop / 4 && goes_on) vectors()[i] = {};
      }
    }
  }
};

}  // namespace
}  // namespace wah
