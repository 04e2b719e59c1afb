// How the kernels divide a batch. Column x of each grid serves item x, and each of its thread
// blocks takes a share. Thread blocks start row by row, so every item gets one before any gets a
// second.
#pragma once

#include <algorithm>

#include "ans.hpp"
#include "collectives.cuh"
#include "device/check.hpp"
#include "device/launch.hpp"

namespace ans {
namespace {

// A tile is what a thread block takes at a time: a segment for each of its warps.
constexpr size_t kTileBytes = kWarps * kBlockBytes;

__device__ unsigned item_index() {
  return blockIdx.x;
}
__device__ unsigned share_index() {
  return blockIdx.y;
}
__device__ unsigned share_count() {
  return gridDim.y;
}

// The sizes of the items are on the device, so a thread block finds out there that it has no work.
// An empty item still needs one, for its header.
__device__ uint32_t thread_blocks_for(const Item& item) {
  return max(1u, min(share_count(), static_cast<uint32_t>(warpbook::ceil_div(item.n, kTileBytes))));
}

// `waves` times the thread blocks that run at once, of which the longest item gets its part. Each
// sets up its tables, and then loops.
template <class Kernel>
dim3 grid_for(Kernel kernel, const Batch& batch, size_t shared_bytes, unsigned waves) {
  int resident = 0;
  CUDA_CHECK(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kThreads, shared_bytes));
  const size_t tiles = warpbook::ceil_div(batch.longest, kTileBytes);
  const size_t all = size_t{waves} * resident * warpbook::multiprocessor_count();
  const size_t for_longest =
      warpbook::ceil_div(all * batch.longest, std::max<size_t>(batch.span, 1));
  return dim3(batch.count, std::max<size_t>(1, std::min(tiles, for_longest)));
}

}  // namespace
}  // namespace ans
