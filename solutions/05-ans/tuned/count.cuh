// The compressor's first kernel: exercises 1 and 2, for each item.
#pragma once

#include "table.cuh"
#include "tuning.cuh"

namespace ans {
namespace {

// Counts 16 bytes in shared memory, where each symbol has `copies` bins side by side. One dp4a
// picks a byte and turns it into an address.
__device__ void count_chunk(uint32_t* bins, uint32_t copies, uint4 bytes) {
  for (const uint32_t four : {bytes.x, bytes.y, bytes.z, bytes.w}) {
    for (int k = 0; k < 4; ++k) {
      SharedPointer<uint32_t> bin(bins);
      bin.address = __dp4a(four, copies * bin.kSize << 8 * k, bin.address);
      atomicAdd(&bin[0], 1);
    }
  }
}

// Called by a whole thread block. Tells each thread its symbol's count in the thread block's share.
__device__ uint32_t count_share(const uint8_t* in, uint32_t n, uint32_t thread, uint32_t threads) {
  __shared__ uint32_t bins[kSymbols][kLanes];
  for (unsigned row = warp_index(); row < kSymbols; row += kWarps) bins[row][lane_index()] = 0;
  __syncthreads();  // Every bin is clear before any warp counts.

  constexpr uint32_t kInFlight = 8;  // One load at a time would leave the memory idle.
  const uint32_t vectors = n / sizeof(uint4);
  for (uint32_t first = share_index() * kInFlight * kThreads + threadIdx.x; first < vectors;
       first += kInFlight * threads) {
    // From the end backwards, so that what stays in the cache is what the encoder reads first.
    const uint4* from = reinterpret_cast<const uint4*>(in) + (vectors - 1 - first);
    uint4 loaded[kInFlight];
#pragma unroll
    for (uint32_t k = 0; k < kInFlight; ++k) {
      if (first + k * kThreads < vectors) loaded[k] = *(from - k * kThreads);
    }
#pragma unroll
    for (uint32_t k = 0; k < kInFlight && first + k * kThreads < vectors; ++k) {
      count_chunk(&bins[0][lane_index()], kLanes, loaded[k]);
    }
  }
  if (thread < n % sizeof(uint4)) atomicAdd(&bins[in[n - 1 - thread]][lane_index()], 1);
  __syncthreads();  // Every warp has counted before the columns are merged.

  uint32_t count = 0;
  for (unsigned k = 0; k < kLanes; ++k) count += bins[threadIdx.x][(threadIdx.x + k) % kLanes];
  return count;
}

// The last thread block to finish makes the table, as in lab 2, which saves a launch.
// The launch bounds leave the compiler free to spend registers on the loads in flight.
__global__ void __launch_bounds__(kThreads, 1) count_bytes(Job job) {
  const Item item = job.items[item_index()];
  const uint32_t counters = thread_blocks_for(item);
  if (share_index() >= counters) return;
  const uint32_t thread = share_index() * kThreads + threadIdx.x;
  const uint32_t threads = counters * kThreads;
  for (size_t tile = thread; tile * kTileBytes < item.n; tile += threads) {
    job.notices(item)[tile] = 0;
  }

  Tally& tally = job.tallies[item_index()];
  const uint32_t count = count_share(job.bytes + item.bytes_offset, item.n, thread, threads);
  if (count > 0) atomicAdd(&tally.counts[threadIdx.x], count);
  __threadfence();
  __syncthreads();  // All of this thread block's counts are visible before it says that it is done.
  if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(&tally.counters_done, 1) == counters - 1)) {
    __threadfence();
    if (warp_index() == 0) write_front(job, item, tally.counts);
  }
}

}  // namespace
}  // namespace ans
