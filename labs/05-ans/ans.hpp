// The contracts of lab 5. README.md explains the coder and FORMAT.md the archive.
//
// Every pointer is a device pointer on a 16-byte boundary. Work is queued on `stream`, and outputs
// are uninitialized on entry. n is from 0 to ans::kMaxBytes, and `precision` is 9, 10 or 11.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "given/format.hpp"

namespace ans {

// 64 bits, spelled the way atomicAdd wants them.
using Count = unsigned long long;

// A table is near-best if, at log2(2^precision / frequency) bits a byte, the data takes at most
// kCostFactor times what the best table needs, plus kCostMargin bits a byte.
constexpr double kCostFactor = 1.01;
constexpr double kCostMargin = 0.01;

constexpr uint32_t kNoBlock = 0xFFFFFFFF;

// Blocks that are encoded but not yet packed. Each has room of its own for its words.
struct LooseBlocks {
  uint32_t* states;       // The final states: states[block * kLanes + lane].
  uint32_t* word_counts;  // How many words each block emitted.
  uint16_t* words;        // words[block * capacity + i]. Arbitrary from the block's count on.
  size_t capacity;        // A multiple of kChunkWords.
};

struct Options {
  int precision;
  bool checksum;
};

// One buffer of a batch. Offsets are multiples of 16, and ascend without overlap.
struct Item {
  size_t bytes_offset;  // Its n plain bytes begin at bytes + bytes_offset.
  size_t n;
  size_t archive_offset;  // Its archive begins at archives + archive_offset.
  size_t archive_bytes;   // To compress, room for the worst case. To decompress, the length.
};

constexpr unsigned kMaxItems = 65535;  // So that an item can be a row of the grid.

// An earlier kernel on the stream may still be writing the items, so the host knows only bounds on
// them. It must not read them, nor wait for the stream.
struct Batch {
  const Item* items;
  unsigned count;  // 0 to kMaxItems.
  size_t longest;  // No item has a larger n.
  size_t span;     // No item's plain bytes end after this.
};

}  // namespace ans

// 1_histogram.cu. Sets counts[s], for all 256 values of s, to how often s occurs in bytes[0, n).
void ans_histogram(ans::Count* counts, const uint8_t* bytes, size_t n, cudaStream_t stream);

// 2_table.cu. Turns 256 counts, whose sum is at most ans::kMaxBytes, into 256 frequencies that add
// up to 2^precision. A symbol that occurs gets at least 1, and the table is near-best (see
// kCostFactor). If every count is 0, so is every frequency.
void ans_table(uint16_t* frequencies, const ans::Count* counts, int precision, cudaStream_t stream);

// 3_decode.cu. Decodes `archive` into bytes[0, header.n), and sets *first_damaged to the lowest
// damaged block or to ans::kNoBlock. If a block is damaged, `bytes` may be left holding anything.
//
// The host has checked the header, the archive's length and the table, and will check the checksum.
// The index, the states and the words may hold anything. A block is damaged if
//   - its entry has the wrong byte count, or a start that is no multiple of ans::kChunkWords,
//     or words that do not all lie inside the payload;
//   - a stored state is outside [ans::kMinState, ans::kStateLimit); or
//   - decoding does not use exactly its words and leave all 32 states at ans::kMinState.
void ans_decode(uint8_t* bytes, uint32_t* first_damaged, const uint8_t* archive, ans::Header header,
                cudaStream_t stream);

// 4_encode.cu. Room, in words, that holds any one block under any table: a multiple of
// ans::kChunkWords, and at most twice what is needed. A plain host function.
size_t ans_block_capacity(int precision);

// 4_encode.cu. Encodes bytes[0, n) into `out`, whose capacity is ans_block_capacity(precision).
// The frequencies add up to 2^precision, and none is 0 for a symbol that occurs.
void ans_encode(ans::LooseBlocks out, const uint8_t* bytes, size_t n, const uint16_t* frequencies,
                int precision, cudaStream_t stream);

// 5_archive.cu. Room, in bytes, that holds the archive of any n bytes under any table, and is at
// most twice what is needed. A plain host function.
size_t ans_archive_bound(size_t n, int precision);

// 5_archive.cu. Packs `blocks`, which encode bytes[0, n) under `frequencies`, into `archive`, and
// sets *archive_bytes to its length. `archive` has room for ans_archive_bound(n, precision) bytes.
// The table is copied as given, even if n = 0. Every other unspecified byte is written as 0.
// It does not wait for the stream.
void ans_pack(uint8_t* archive, size_t* archive_bytes, ans::LooseBlocks blocks,
              const uint8_t* bytes, size_t n, const uint16_t* frequencies, ans::Options options,
              cudaStream_t stream);

// 6_fast.cu. Writes each item's archive, with a near-best table of its own and zeros in the
// unspecified bytes, and sets archive_bytes[i] to the length of item i's.
void ans_compress(uint8_t* archives, size_t* archive_bytes, const uint8_t* bytes, ans::Batch batch,
                  ans::Options options, cudaStream_t stream);

// 6_fast.cu. Decodes each item's archive into its n bytes. Sets damage[i] to 0 if item i is valid,
// and to anything else if not; its bytes may then hold anything.
//
// Nothing has been checked, and the precision may differ from item to item. An item, even an empty
// one, is damaged if
//   - its header has the wrong magic, a precision other than 9, 10 or 11, an n other than the
//     item's, or a count of blocks that does not suit n;
//   - the item's archive_bytes is not exactly the length that the header gives;
//   - n is not 0, and the frequencies do not add up to 2^precision;
//   - a block is damaged (see ans_decode); or
//   - it has a checksum, and that 32-bit field is not the XOR of its bytes.
void ans_decompress(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, ans::Batch batch,
                    cudaStream_t stream);
