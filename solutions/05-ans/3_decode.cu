// Exercise 3: a warp decodes a block.
//
// Decoding runs backwards: from the last row to the first, and from the last word to the first.
// The 32 lanes share one list of words, and nothing in the archive says whose each word is.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"

using namespace ans;

// BEGIN SOLUTION
//> // TODO: Write a kernel of kThreads threads that
//> //   1. builds, with all its threads and in shared memory, each symbol's frequency and first
//> //      slot, and each slot's owner;
//> //   2. gives each warp a block, and checks its index entry and states as ans.hpp lists;
//> //   3. decodes the rows from last to first, with a ballot to hand out the words;
//> //   4. checks how the block ended, and reports damage with atomicMin.
namespace {

struct Table {
  uint16_t frequency[kSymbols];
  uint16_t first_slot[kSymbols];
  uint8_t owner[kMaxSlots];
};

__device__ void build_table(Table& table, const uint16_t* frequencies, int precision) {
  const uint16_t frequency = frequencies[threadIdx.x];
  table.frequency[threadIdx.x] = frequency;
  table.first_slot[threadIdx.x] = scan_threads(frequency).before;
  __syncthreads();  // The search reads other threads' first slots.

  // A slot belongs to the last symbol that starts at or before it. Searching spreads the work
  // evenly, where filling each symbol's slots would leave most of it to one thread.
  for (unsigned slot = threadIdx.x; slot < 1u << precision; slot += kThreads) {
    unsigned symbol = 0;
    for (unsigned bit = kSymbols / 2; bit > 0; bit /= 2) {
      if (table.first_slot[symbol + bit] <= slot) symbol += bit;
    }
    table.owner[slot] = symbol;
  }
  __syncthreads();  // The table is whole before any warp decodes.
}

__device__ bool is_valid(IndexEntry entry, size_t block, const Header& header) {
  return entry.bytes == bytes_in_block(block, header.n) && entry.start % kChunkWords == 0 &&
         size_t{entry.start} + entry.words <= header.payload_words;
}

// Called by a whole warp. Tells every lane whether the block was valid.
__device__ bool decode_block(uint8_t* out, IndexEntry entry, const uint16_t* words, uint32_t state,
                             const Table& table, int precision) {
  if (__any_sync(kAllLanes, state < kMinState || state >= kStateLimit)) return false;

  const unsigned lane = lane_index();
  const uint32_t lower_lanes = (1u << lane) - 1;
  int cursor = entry.words;
  for (int row = warpbook::ceil_div(entry.bytes, kLanes); row-- > 0;) {
    // A lane with no byte in a short last row keeps its state, but still takes part in the ballot.
    const unsigned i = row * kLanes + lane;
    if (i < entry.bytes) {
      const uint32_t slot = state & ((1u << precision) - 1);
      const uint8_t symbol = table.owner[slot];
      state = table.frequency[symbol] * (state >> precision) + slot - table.first_slot[symbol];
      out[i] = symbol;
    }

    // The lanes that fall below the limit are those that emitted here. Their words are in order.
    const bool reads = state < kMinState;
    const uint32_t readers = __ballot_sync(kAllLanes, reads);
    cursor -= __popc(readers);
    if (cursor < 0) return false;
    if (reads) state = state << 16 | words[cursor + __popc(readers & lower_lanes)];
  }
  return __all_sync(kAllLanes, cursor == 0 && state == kMinState);
}

__global__ void decode_blocks(uint8_t* bytes, uint32_t* first_damaged, const uint8_t* archive,
                              Header header) {
  __shared__ Table table;
  const Sections sections(archive, header.blocks);
  build_table(table, sections.frequencies, header.precision());

  // Spare warps leave only now: they had their part in the table and its barriers.
  const size_t block = size_t{blockIdx.x} * kWarps + warp_index();
  if (block >= header.blocks) return;

  const IndexEntry entry = sections.index[block];
  const uint32_t state = sections.states[block * kLanes + lane_index()];
  const bool valid = is_valid(entry, block, header) &&
                     decode_block(bytes + block * kBlockBytes, entry,
                                  sections.payload + entry.start, state, table, header.precision());
  if (!valid && lane_index() == 0) atomicMin(first_damaged, block);
}

}  // namespace
// END SOLUTION

void ans_decode(uint8_t* bytes, uint32_t* first_damaged, const uint8_t* archive, Header header,
                cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Set *first_damaged to kNoBlock (every byte 0xFF), then launch a warp for each block.
  //> warpbook::todo();
  CUDA_CHECK(cudaMemsetAsync(first_damaged, 0xFF, sizeof(uint32_t), stream));  // kNoBlock
  if (header.blocks == 0) return;
  const unsigned grid = warpbook::ceil_div(header.blocks, kWarps);
  decode_blocks<<<grid, kThreads, 0, stream>>>(bytes, first_damaged, archive, header);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
