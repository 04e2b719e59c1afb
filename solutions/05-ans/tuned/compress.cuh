// The compressor's second kernel, which encodes the segments and stores each in its final place.
#pragma once

#include <algorithm>

#include "encoder.cuh"
#include "table.cuh"

namespace ans {
namespace {

// An encoded segment whose place is not known yet, spread over the registers of a warp. An array
// stays in registers only if every index is a constant, so these loops are unrolled in full.
struct Parcel {
  static constexpr unsigned kPasses = room_chunks(kMaxPrecision) / kLanes;
  uint32_t words = 0;
  uint4 chunks[kPasses];

  __device__ bool has(unsigned pass) const {
    return (pass * kLanes + lane_index()) * kChunkWords < words;
  }

  __device__ void load(const uint4* from, uint32_t count) {
    words = count;
#pragma unroll
    for (unsigned pass = 0; pass < kPasses; ++pass) {
      if (has(pass)) chunks[pass] = (from + lane_index())[pass * kLanes];
    }
  }

  __device__ void deliver(const Job& job, const Item& item, uint32_t block, uint32_t start) const {
    const uint32_t blocks = block_count(item.n);
    if (block >= blocks) return;
    const Sections sections(job.archives + item.archive_offset, blocks);
    uint4* to = reinterpret_cast<uint4*>(sections.payload + start) + lane_index();
#pragma unroll
    for (unsigned pass = 0; pass < kPasses; ++pass) {
      if (has(pass)) __stcs(to + pass * kLanes, chunks[pass]);
    }
    if (lane_index() == 0) write_entry(job, item, block, start, words);
  }
};

// Called by a whole warp. Returns the number of words, which is 0 past the item's end.
__device__ uint32_t encode_block(const Job& job, const Item& item, size_t block, Encoder encoder) {
  const uint32_t blocks = block_count(item.n);
  if (block >= blocks) return 0;
  const uint8_t* in = job.bytes + item.bytes_offset + block * kBlockBytes;
  const unsigned length = bytes_in_block(block, item.n);
  if (length == kBlockBytes) encoder.stage(in, [](uint4) {});
  const Sections sections(job.archives + item.archive_offset, blocks);
  return encoder.encode(in, length, sections.states + block * kLanes);
}

// Waits for this thread's share of the tiles from `first` up to `end`, and adds up their words.
__device__ uint32_t words_of_tiles(const volatile uint32_t* notices, uint32_t first, uint32_t end) {
  uint32_t sum = 0;
  for (uint32_t tile = first + threadIdx.x; tile < end; tile += kThreads) {
    uint32_t notice = 0;
    while (notice < kWarps * kReport) notice = notices[tile];
    sum += notice % kReport;
  }
  return sum;
}

// Called by a whole thread block.
__device__ void prefetch_tile(const Job& job, const Item& item, uint32_t tile) {
  const size_t byte = tile * kTileBytes + threadIdx.x * (kTileBytes / kThreads);
  if (byte < item.n) prefetch(job.bytes + item.bytes_offset + byte);
}

// What the warps of a thread block tell each other after a tile.
struct alignas(16) Exchange {
  uint32_t words[kWarps];          // of each warp's segment, padded
  uint32_t earlier_words[kWarps];  // each warp's share of words_of_tiles
  uint32_t next_tile;
};

// The most thread blocks per multiprocessor that leave each thread enough registers for a Parcel.
constexpr unsigned kResidentEncoders = 3;

// A tile's place is the sum of all the tiles before it, and some of those are still being encoded
// when it is done. So it waits in registers while the next tile is encoded. By then they are done
// too. Only the tiles since this thread block's last one need to be added up.
__global__ void __launch_bounds__(kThreads, kResidentEncoders)
    encode_tiles(Job job, uint32_t copies) {
  const Item item = job.items[item_index()];
  if (share_index() >= thread_blocks_for(item)) return;
  const int precision = job.options.precision;
  const unsigned warp = uniform_warp_index();

  // Tiles are assigned in the order in which they are asked for, so a tile only ever waits for
  // tiles that are already running. With two exchanges used in turn, a tile needs one barrier.
  __shared__ Exchange exchanges[2];
  uint32_t* const tiles_taken = &job.tallies[item_index()].tiles_taken;
  const uint32_t frequency =
      Sections(job.archives + item.archive_offset, 0).frequencies[threadIdx.x];
  if (threadIdx.x == 0) exchanges[1].next_tile = atomicAdd(tiles_taken, 1);
  const uint32_t first_slot = scan_threads(frequency).before;  // This is a barrier too.
  uint32_t tile = exchanges[1].next_tile;
  if (tile * kTileBytes >= item.n) return;
  prefetch_tile(job, item, tile);

  extern __shared__ uint4 rooms[];  // One for each warp, and then the table.
  uint4* room = rooms + warp * room_chunks(precision);
  Coding* table = reinterpret_cast<Coding*>(rooms + kWarps * room_chunks(precision));
  const Coding coding(frequency, first_slot, precision);
  for (uint32_t k = 0; k < copies; ++k) {
    table[threadIdx.x * copies + ((threadIdx.x + k) & (copies - 1))] = coding;
  }
  const Encoder fresh(table, copies, room, precision);
  __syncthreads();  // The table is complete.

  Parcel parcel;
  uint32_t parcel_tile = 0;
  uint32_t parcel_offset = 0;  // Within its tile.
  uint32_t summed_tiles = 0;
  uint32_t summed_words = 0;
  for (unsigned round = 0;; ++round) {
    Exchange& exchange = exchanges[round % 2];
    const bool is_real = tile * kTileBytes < item.n;
    const uint32_t words = encode_block(job, item, tile * kWarps + warp, fresh);
    if (is_real && lane_index() == 0) atomicAdd(&job.notices(item)[tile], kReport + padded(words));

    // The last thread has the least to add up, so it has time to take the next tile.
    if (threadIdx.x == kThreads - 1) exchange.next_tile = atomicAdd(tiles_taken, 1);
    const uint32_t share = warp_sum(words_of_tiles(job.notices(item), summed_tiles, parcel_tile));
    if (lane_index() == 0) {
      exchange.words[warp] = padded(words);
      exchange.earlier_words[warp] = share;
    }
    __syncthreads();  // The exchange is complete.
    prefetch_tile(job, item, exchange.next_tile);
    uint32_t offset = 0;
    for (unsigned other = 0; other < kWarps; ++other) {
      offset += other < warp ? exchange.words[other] : 0;
      summed_words += exchange.earlier_words[other];
    }
    summed_tiles = parcel_tile;

    if (round > 0) {
      parcel.deliver(job, item, parcel_tile * kWarps + warp, summed_words + parcel_offset);
    }
    if (!is_real) return;
    parcel.load(room, words);
    parcel_tile = tile;
    parcel_offset = offset;
    tile = exchange.next_tile;
    __syncwarp();  // Every lane has emptied the room before any fills it again.
  }
}

// Gives the table as many copies as fit without costing a resident thread block.
void launch_encoder(const Job& job, const Batch& batch, cudaStream_t stream) {
  const int precision = job.options.precision;
  const auto shared_bytes = [&](uint32_t copies) {
    return kWarps * room_chunks(precision) * sizeof(uint4) + copies * kSymbols * sizeof(Coding);
  };
  const auto resident = [&, budget = shared_bytes_per_multiprocessor()](uint32_t copies) {
    constexpr size_t kOtherBytes = 1280;  // The system's, and our few static variables.
    return std::min<size_t>(kResidentEncoders, budget / (shared_bytes(copies) + kOtherBytes));
  };
  uint32_t copies = 16;
  while (resident(copies) < resident(1)) copies /= 2;

  const size_t bytes = shared_bytes(copies);
  CUDA_CHECK(
      cudaFuncSetAttribute(encode_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  encode_tiles<<<grid_for(encode_tiles, batch, bytes, waves_for(batch)), kThreads, bytes, stream>>>(
      job, copies);
}

}  // namespace
}  // namespace ans
