// The whole compressor in one kernel, for items of at most one tile. A thread block takes an item,
// with a warp for each segment. The bytes are read only once, and no thread block waits for
// another.
#pragma once

#include <algorithm>

#include "count.cuh"
#include "encoder.cuh"
#include "table.cuh"

namespace ans {
namespace {

// Called by a whole warp. Replaces each count with its symbol's first slot and frequency.
__device__ void replace_counts(const Job& job, const Item& item, uint32_t* symbols) {
  const Frequencies frequencies = write_front(job, item, symbols);
  uint32_t own_slots = 0;
  for (const uint32_t frequency : frequencies.of) own_slots += frequency;
  uint32_t first_slot = sum_below(own_slots);
#pragma unroll
  for (unsigned k = 0; k < kLaneSymbols; ++k) {
    symbols[lane_index() * kLaneSymbols + k] = first_slot << 16 | frequencies.of[k];
    first_slot += frequencies.of[k];
  }
}

// The bins and the table have one copy each. More would avoid bank conflicts, but would take longer
// to fill than that saves, and leave room for fewer thread blocks.
__global__ void __launch_bounds__(kThreads, 4) compress_small_items(Job job) {
  __shared__ uint32_t symbols[kSymbols];
  __shared__ Coding table[kSymbols];
  __shared__ uint32_t padded_words[kWarps];
  extern __shared__ uint4 rooms[];
  const Item item = job.items[item_index()];
  const int precision = job.options.precision;
  const unsigned warp = uniform_warp_index();
  const uint32_t blocks = block_count(item.n);
  const unsigned length = warp < blocks ? bytes_in_block(warp, item.n) : 0;
  const uint8_t* in = job.bytes + item.bytes_offset + size_t{warp} * kBlockBytes;
  uint4* room = rooms + warp * room_chunks(precision);
  Encoder encoder(table, /*copies=*/1, room, precision);

  for (unsigned s = threadIdx.x; s < kSymbols; s += blockDim.x) symbols[s] = 0;
  __syncthreads();  // Every bin is clear before any warp counts.
  if (length == kBlockBytes) {
    encoder.stage(in, [&](uint4 bytes) { count_chunk(symbols, /*copies=*/1, bytes); });
  } else {
    for (unsigned i = lane_index(); i < length; i += kLanes) atomicAdd(&symbols[in[i]], 1);
  }
  __syncthreads();  // Every warp has counted.
  if (warp == 0) replace_counts(job, item, symbols);
  __syncthreads();  // The frequencies are known.
  for (unsigned s = threadIdx.x; s < kSymbols; s += blockDim.x) {
    const uint32_t frequency = symbols[s] & 0xFFFF;
    if (frequency > 0) table[s] = Coding(frequency, symbols[s] >> 16, precision);
  }
  __syncthreads();  // The table is complete.

  const Sections sections(job.archives + item.archive_offset, blocks);
  const uint32_t words =
      length == 0 ? 0 : encoder.encode(in, length, sections.states + warp * kLanes);
  if (lane_index() == 0) padded_words[warp] = padded(words);
  __syncthreads();  // Every segment's length is known.
  if (length == 0) return;

  uint32_t start = 0;
  for (unsigned earlier = 0; earlier < warp; ++earlier) start += padded_words[earlier];
  uint4* to = reinterpret_cast<uint4*>(sections.payload + start);
  for (unsigned i = lane_index(); i * kChunkWords < words; i += kLanes) __stcs(to + i, room[i]);
  if (lane_index() == 0) write_entry(job, item, warp, start, words);
}

void launch_for_small_items(const Job& job, const Batch& batch, cudaStream_t stream) {
  const size_t warps = std::max<size_t>(1, block_count(batch.longest));
  const size_t bytes = warps * room_chunks(job.options.precision) * sizeof(uint4);
  CUDA_CHECK(cudaFuncSetAttribute(compress_small_items, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  bytes));
  compress_small_items<<<batch.count, warps * kLanes, bytes, stream>>>(job);
}

}  // namespace
}  // namespace ans
