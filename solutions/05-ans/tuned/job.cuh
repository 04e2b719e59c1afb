// The arguments and the scratch memory that the compressor's kernels share.
#pragma once

#include "grid.cuh"

namespace ans {
namespace {

// One item's scratch. It starts as zeros.
struct Tally {
  uint32_t counts[kSymbols];
  uint32_t counters_done;
  uint32_t tiles_taken;
};

// A tile's notice tells later tiles how many words it has. Each of its warps adds kReport plus its
// own words, so the one value also says when the count is complete, and no fence is needed.
constexpr uint32_t kReport = 1 << 24;

struct Job {
  uint8_t* archives;
  size_t* archive_bytes;
  const uint8_t* bytes;
  const Item* items;
  Options options;
  Tally* tallies = nullptr;
  uint32_t* all_notices = nullptr;

  // The items are in ascending order, so this gives each its own range, with an extra notice for a
  // short tile.
  __device__ uint32_t* notices(const Item& item) const {
    return all_notices + item.bytes_offset / kTileBytes + item_index();
  }
};

// One input gets as many thread blocks as run at once. Several inputs get more, so that late thread
// blocks can help with those that are not finished.
inline unsigned waves_for(const Batch& batch) {
  return batch.count == 1 ? 1 : 3;
}

}  // namespace
}  // namespace ans
