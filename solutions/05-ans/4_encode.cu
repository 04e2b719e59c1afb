// Exercise 4: a warp encodes a block.
//
// The mirror image of exercise 3. No block knows how many words those before it will emit, so each
// writes into room of its own, sized for the worst case. Exercise 5 closes the gaps.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"

using namespace ans;

size_t ans_block_capacity(int precision) {
  // BEGIN SOLUTION
  //> // TODO: How many bits can one symbol cost? Return the words that 4,096 of those take.
  //> warpbook::todo();
  // A symbol with frequency 1 costs the most, `precision` bits. A block may hold nothing else.
  return kBlockBytes * precision / 16;
  // END SOLUTION
}

// BEGIN SOLUTION
//> // TODO: Write a kernel of kThreads threads that puts each symbol's frequency and first slot in
//> // shared memory, and then gives each warp a block. Row by row, a ballot tells each lane that
//> // must emit where its word goes. At the end, store the 32 states and the count of words.
namespace {

struct alignas(4) Slots {
  uint16_t first;
  uint16_t frequency;
};

__global__ void encode_blocks(LooseBlocks out, const uint8_t* bytes, size_t n,
                              const uint16_t* frequencies, int precision) {
  __shared__ Slots table[kSymbols];
  const uint16_t frequency = frequencies[threadIdx.x];
  table[threadIdx.x] = {static_cast<uint16_t>(scan_threads(frequency).before), frequency};
  __syncthreads();  // The table is whole before any warp encodes.

  const size_t block = size_t{blockIdx.x} * kWarps + warp_index();
  if (block >= block_count(n)) return;
  const uint8_t* in = bytes + block * kBlockBytes;
  const unsigned length = bytes_in_block(block, n);
  uint16_t* words = out.words + block * out.capacity;

  const unsigned lane = lane_index();
  const uint32_t lower_lanes = (1u << lane) - 1;
  uint32_t state = kMinState;
  unsigned cursor = 0;
  for (unsigned row_start = 0; row_start < length; row_start += kLanes) {
    // A lane with no byte in a short last row keeps its state, but still takes part in the ballot.
    const bool has_byte = row_start + lane < length;
    const Slots slots = has_byte ? table[in[row_start + lane]] : Slots{};

    // Unsigned, because the limit is 2^31 for a symbol that owns every slot.
    const uint32_t limit = uint32_t{slots.frequency} << (31 - precision);
    const bool emits = has_byte && state >= limit;
    const uint32_t emitters = __ballot_sync(kAllLanes, emits);
    if (emits) {
      words[cursor + __popc(emitters & lower_lanes)] = static_cast<uint16_t>(state);
      state >>= 16;
    }
    cursor += __popc(emitters);

    if (has_byte) {
      state = ((state / slots.frequency) << precision) + state % slots.frequency + slots.first;
    }
  }
  out.states[block * kLanes + lane] = state;
  if (lane == 0) out.word_counts[block] = cursor;
}

}  // namespace
// END SOLUTION

void ans_encode(LooseBlocks out, const uint8_t* bytes, size_t n, const uint16_t* frequencies,
                int precision, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Launch a warp for each block.
  //> warpbook::todo();
  if (n == 0) return;
  const unsigned grid = warpbook::ceil_div(block_count(n), kWarps);
  encode_blocks<<<grid, kThreads, 0, stream>>>(out, bytes, n, frequencies, precision);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
