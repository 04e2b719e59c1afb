// The shape of a tile, and how a block brings one into shared memory.
#pragma once

#include "bitmap.hpp"
#include "device/launch.hpp"

namespace wah {
namespace {

constexpr unsigned kThreads = 256;
// 31 bitmap words are exactly 32 groups. Call that a row.
constexpr unsigned kRowWords = 31;
constexpr unsigned kRowGroups = 32;

// Copies a tile of `array` to shared memory, and the next tile's first word after it. Elements past
// the array's end become 0.
template <unsigned kTileWords>
__device__ void stage_tile(uint32_t* staged, const uint32_t* array, uint32_t size, uint32_t tile) {
  const uint32_t* source = array + tile * kTileWords;
  const uint32_t available = size - tile * kTileWords;
  if (available > kTileWords) {
    // 16 bytes at a time, and all loads are issued before the first is waited for.
    constexpr unsigned kVectors = kTileWords / 4;
    constexpr unsigned kSteps = warpbook::ceil_div(kVectors, kThreads);
    const uint4* from = reinterpret_cast<const uint4*>(source) + threadIdx.x;
    const auto has = [](unsigned k) {
      return k + 1 < kSteps || k * kThreads + threadIdx.x < kVectors;
    };
    uint4 loaded[kSteps];
#pragma unroll
    for (unsigned k = 0; k < kSteps; ++k) {
      if (has(k)) loaded[k] = from[k * kThreads];
    }
    if (threadIdx.x == 0) staged[kTileWords] = source[kTileWords];
#pragma unroll
    for (unsigned k = 0; k < kSteps; ++k) {
      if (has(k)) reinterpret_cast<uint4*>(staged)[k * kThreads + threadIdx.x] = loaded[k];
    }
  } else {
    for (unsigned i = threadIdx.x; i <= kTileWords; i += kThreads) {
      staged[i] = i < available ? source[i] : 0;
    }
  }
  __syncthreads();  // The whole tile is in shared memory.
}

}  // namespace
}  // namespace wah
