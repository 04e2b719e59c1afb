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

// TODO: Write a kernel of kThreads threads that
//   1. builds, with all its threads and in shared memory, each symbol's frequency and first
//      slot, and each slot's owner;
//   2. gives each warp a block, and checks its index entry and states as ans.hpp lists;
//   3. decodes the rows from last to first, with a ballot to hand out the words;
//   4. checks how the block ended, and reports damage with atomicMin.

void ans_decode(uint8_t* bytes, uint32_t* first_damaged, const uint8_t* archive, Header header,
                cudaStream_t stream) {
  // TODO: Set *first_damaged to kNoBlock (every byte 0xFF), then launch a warp for each block.
  warpbook::todo();
}
