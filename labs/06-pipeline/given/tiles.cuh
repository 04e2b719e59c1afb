// Given to you: a launch in which each warp has one tile, and lab 5's sums over a warp and a block.
//
//   kernel<<<pipeline::tile_blocks(n), kThreads, 0, stream>>>(...);
#pragma once

#include "../../05-ans/given/collectives.cuh"
#include "pipeline.hpp"

namespace pipeline {

using ans::kAllLanes;
using ans::kLanes;
using ans::kThreads;
using ans::kWarps;
using ans::lane_index;
using ans::Scan;
using ans::scan_threads;
using ans::warp_index;
using ans::warp_sum;

inline constexpr uint32_t kTileRows = kTileValues / kLanes;

// The blocks of kThreads threads that give each tile of n values a warp. 0 if n is.
constexpr uint32_t tile_blocks(size_t n) {
  return (tile_count(n) + kWarps - 1) / kWarps;
}

// This warp's tile. In the last block it may lie past the end.
__device__ inline uint32_t tile_index() {
  return blockIdx.x * kWarps + warp_index();
}

// Word `row` of a tile of a mask of n bits, or 0 if that lies past its end.
__device__ inline uint32_t mask_word(const uint32_t* mask, uint32_t n, uint32_t tile,
                                     uint32_t row) {
  const uint32_t word = tile * kTileRows + row;
  return word * kLanes < n ? mask[word] : 0;
}

}  // namespace pipeline
