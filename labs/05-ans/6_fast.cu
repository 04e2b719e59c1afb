// Exercise 6: the whole codec, on a batch of buffers.
//
// These are the kernels of exercises 1 to 5, with two new ideas. Row y of each grid serves item y,
// so a thousand small buffers take as many launches as one large buffer. And the encoder multiplies
// where exercise 4 divided.
//
// As everywhere in this lab, a "block" is 4,096 bytes, and CUDA's kind is a "thread block".
#include "ans.hpp"
#include "collectives.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"

using namespace ans;
using warpbook::ceil_div;
using warpbook::DeviceBuffer;

// A thread block takes one tile of one item. A tile has a block for each warp.
constexpr size_t kTileBytes = kWarps * kBlockBytes;

// The host cannot see the items, so every row of the grid is wide enough for the longest. A thread
// block finds out on the device whether it has work. Even an empty item gets one, for its header.
dim3 tile_grid(const Batch& batch) {
  return dim3(batch.longest == 0 ? 1 : ceil_div(batch.longest, kTileBytes), batch.count);
}

__device__ size_t tile_start() {
  return blockIdx.x * kTileBytes;
}

// Returns this warp's block, which may lie past the end of the item.
__device__ size_t block_of_warp() {
  return blockIdx.x * kWarps + warp_index();
}

// ---- Compression ----

// Scratch memory in which every block of the batch has room for its worst case.
struct Rooms {
  uint16_t* words;
  size_t capacity;  // The words in one room.

  // The items ascend without overlap, so their offsets keep their rooms apart. Adding blockIdx.y
  // gives each item one more room, for a short last block.
  __device__ uint16_t* of(const Item& item, size_t block) const {
    return words + (item.bytes_offset / kBlockBytes + blockIdx.y + block) * capacity;
  }
};

// Exercise 1, with a thread block for each tile. Item y's counts begin at counts[y * kSymbols].
__global__ void count_bytes(uint32_t* counts, const uint8_t* bytes, const Item* items) {
  // TODO 1: Read items[blockIdx.y], and leave if the tile lies past its end. Count the tile's
  // bytes in shared memory, and add the result to the item's counts.
}

// Exercise 2, with a thread block for each item. Writes the archive's table, and all of its header
// but payload_words.
__global__ void write_front(uint8_t* archives, const uint32_t* counts, const Item* items,
                            Options options) {
  // TODO 2: Write the header, and scale the counts to frequencies. The checksum follows from
  // the counts too: see question 7.
}

// Exercise 4, with a warp for each block. The words go to the block's room. The states and the
// index entry go straight to the archive, but the entry's start is not known yet.
__global__ void encode_blocks(uint8_t* archives, Rooms rooms, const uint8_t* bytes,
                              const Item* items, int precision) {
  // TODO 3: Bring your encoder, and let it read the table from the archive.

  // TODO 9: When all else is right, replace the division with a multiply and a shift. Prepare
  // them once for each symbol, beside its frequency.
}

// Exercise 5's scan, with a thread block for each item. Completes the index and the header, and
// sets the archive's length.
__global__ void place_blocks(uint8_t* archives, size_t* archive_bytes, const Item* items) {
  // TODO 4: Scan the padded word counts, kThreads at a time, and carry the total from each step
  // to the next. Remember the index's filler entry.
}

// Exercise 5's copy, with a warp for each block.
__global__ void pack_blocks(uint8_t* archives, Rooms rooms, const Item* items) {
  // TODO 5: Copy the block's words from its room to the payload, and pad them with zeros.
}

void ans_compress(uint8_t* archives, size_t* archive_bytes, const uint8_t* bytes, Batch batch,
                  Options options, cudaStream_t stream) {
  // TODO 6: Take scratch memory, clear the counts, and launch the five kernels in turn.
  // batch.span / kBlockBytes + batch.count rooms are enough. Each exercise is linked alone, so
  // copy the formula of ans_block_capacity().
  warpbook::todo();
}

// ---- Decompression ----

// Exercise 3, with a warp for each block. This time the host has checked nothing.
__global__ void decode_blocks(uint8_t* bytes, uint32_t* damage, const uint8_t* archives,
                              const Item* items) {
  // TODO 7: Check the archive's length, its header and its table before you use them. Then
  // bring your decoder. To compare the checksum, XOR it and all decoded bytes into the item's
  // damage. Report any other fault in a higher bit, which no byte can cancel.
}

void ans_decompress(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, Batch batch,
                    cudaStream_t stream) {
  // TODO 8: Clear `damage`, and launch decode_blocks.
  warpbook::todo();
}
