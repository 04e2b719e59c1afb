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
  // BEGIN SOLUTION
  //> // TODO 1: Read items[blockIdx.y], and leave if the tile lies past its end. Count the tile's
  //> // bytes in shared memory, and add the result to the item's counts.
  const Item item = items[blockIdx.y];
  if (tile_start() >= item.n) return;
  __shared__ uint32_t bins[kSymbols];
  bins[threadIdx.x] = 0;
  __syncthreads();  // Every bin is clear before any warp counts.

  const uint8_t* in = bytes + item.bytes_offset + tile_start();
  const unsigned length = min(item.n - tile_start(), kTileBytes);
  for (unsigned i = threadIdx.x; i < length; i += kThreads) atomicAdd(&bins[in[i]], 1);
  __syncthreads();  // Every warp has counted before the bins are read.
  atomicAdd(&counts[blockIdx.y * kSymbols + threadIdx.x], bins[threadIdx.x]);
  // END SOLUTION
}

// Exercise 2, with a thread block for each item. Writes the archive's table, and all of its header
// but payload_words.
__global__ void write_front(uint8_t* archives, const uint32_t* counts, const Item* items,
                            Options options) {
  // BEGIN SOLUTION
  //> // TODO 2: Write the header, and scale the counts to frequencies. The checksum follows from
  //> // the counts too: see question 7.
  const Item item = items[blockIdx.y];
  const uint32_t n = item.n;
  const uint32_t blocks = block_count(n);
  const Sections sections(archives + item.archive_offset, blocks);
  const uint32_t flags = options.precision | (options.checksum ? kChecksumFlag : 0);
  if (threadIdx.x == 0) *sections.header = Header{kMagic, blocks, n, 0, flags, 0, {0, 0}};
  __syncthreads();  // The checksum is 0 before any thread changes it.

  // Equal bytes cancel in pairs, so the XOR of all bytes is that of the symbols with an odd count.
  const unsigned symbol = threadIdx.x;
  const uint32_t count = counts[blockIdx.y * kSymbols + symbol];
  if (options.checksum && count % 2 == 1) atomicXor(&sections.header->checksum, symbol);

  // Find the largest scale at which the rounded shares fit, bit by bit. The spare slots go to the
  // first symbols that would grow at the next scale.
  const auto scaled = [&](uint32_t scale) {
    return count == 0 ? 0 : max(1u, __float2uint_rn(static_cast<float>(count) / n * scale));
  };
  const uint32_t slots = 1u << options.precision;
  uint32_t scale = 0;
  for (uint32_t bit = slots; bit > 0; bit /= 2) {
    if (scan_threads(scaled(scale + bit)).total <= slots) scale += bit;
  }
  const uint32_t spare = slots - scan_threads(scaled(scale)).total;
  const uint32_t rank = scan_threads(scaled(scale + 1) > scaled(scale)).before;
  sections.frequencies[symbol] = scaled(rank < spare ? scale + 1 : scale);
  // END SOLUTION
}

// BEGIN SOLUTION
// Divides by a frequency f with a multiply and a shift (Granlund and Montgomery, 1994).
//
// Let s = ceil(log2 f), k = 31 + s and r = ceil(2^k / f). Then r f = 2^k + e with 0 <= e < f, and
//
//   x r / 2^k  =  x / f  +  x e / (f 2^k).
//
// A state x is below 2^31, and e is below 2^s. So x e < 2^k, and the last term is below 1 / f. The
// fraction of x / f is at most (f - 1) / f, so adding that term never reaches the next integer.
// Both x r / 2^k and x / f therefore round down to x div f. And r fits 32 bits, as f > 2^(s - 1).
struct Divisor {
  uint32_t shift;       // s
  uint32_t reciprocal;  // r
};

__device__ Divisor make_divisor(uint32_t frequency) {
  const uint32_t shift = 32 - __clz(frequency - 1);
  return {shift, static_cast<uint32_t>(ceil_div(size_t{1} << (31 + shift), frequency))};
}

// __umulhi divides the product by 2^32, and doubling x first makes that 2^31.
__device__ uint32_t divide(uint32_t x, Divisor divisor) {
  return __umulhi(2 * x, divisor.reciprocal) >> divisor.shift;
}

// All that the encoder needs for one symbol.
struct alignas(16) Coding {
  uint32_t frequency;
  uint32_t first_slot;
  Divisor divisor;
};

// END SOLUTION
// Exercise 4, with a warp for each block. The words go to the block's room. The states and the
// index entry go straight to the archive, but the entry's start is not known yet.
__global__ void encode_blocks(uint8_t* archives, Rooms rooms, const uint8_t* bytes,
                              const Item* items, int precision) {
  // BEGIN SOLUTION
  //> // TODO 3: Bring your encoder, and let it read the table from the archive.
  //>
  //> // TODO 9: When all else is right, replace the division with a multiply and a shift. Prepare
  //> // them once for each symbol, beside its frequency.
  const Item item = items[blockIdx.y];
  if (tile_start() >= item.n) return;
  const Sections sections(archives + item.archive_offset, block_count(item.n));
  __shared__ Coding table[kSymbols];
  const uint32_t frequency = sections.frequencies[threadIdx.x];
  const uint32_t first_slot = scan_threads(frequency).before;
  table[threadIdx.x] = {frequency, first_slot, make_divisor(max(frequency, 1u))};
  __syncthreads();  // The table is complete before any warp encodes.

  const size_t block = block_of_warp();
  if (block >= block_count(item.n)) return;
  const uint8_t* in = bytes + item.bytes_offset + block * kBlockBytes;
  const uint16_t length = bytes_in_block(block, item.n);
  uint16_t* words = rooms.of(item, block);

  const unsigned lane = lane_index();
  uint32_t state = kMinState;
  uint16_t cursor = 0;
  for (unsigned row_start = 0; row_start < length; row_start += kLanes) {
    // A lane with no byte in a short last row keeps its state, but still takes part in the ballot.
    const bool has_byte = row_start + lane < length;
    const Coding coding = table[has_byte ? in[row_start + lane] : 0];
    const bool emits = has_byte && state >= coding.frequency << (31 - precision);
    const uint32_t emitters = __ballot_sync(kAllLanes, emits);
    if (emits) {
      words[cursor + __popc(emitters & ((1u << lane) - 1))] = static_cast<uint16_t>(state);
      state >>= 16;
    }
    cursor += __popc(emitters);

    const uint32_t quotient = divide(state, coding.divisor);
    const uint32_t remainder = state - quotient * coding.frequency;
    if (has_byte) state = (quotient << precision) + remainder + coding.first_slot;
  }
  sections.states[block * kLanes + lane] = state;
  if (lane == 0) sections.index[block] = {.words = cursor, .bytes = length, .start = 0};
  // END SOLUTION
}

// Exercise 5's scan, with a thread block for each item. Completes the index and the header, and
// sets the archive's length.
__global__ void place_blocks(uint8_t* archives, size_t* archive_bytes, const Item* items) {
  // BEGIN SOLUTION
  //> // TODO 4: Scan the padded word counts, kThreads at a time, and carry the total from each step
  //> // to the next. Remember the index's filler entry.
  const Item item = items[blockIdx.y];
  const uint32_t blocks = block_count(item.n);
  const Sections sections(archives + item.archive_offset, blocks);
  uint32_t total = 0;
  for (uint32_t first = 0; first < blocks; first += kThreads) {
    const uint32_t block = first + threadIdx.x;
    const Scan scan = scan_threads(block < blocks ? padded(sections.index[block].words) : 0);
    if (block < blocks) sections.index[block].start = total + scan.before;
    total += scan.total;
  }
  if (threadIdx.x != 0) return;
  if (blocks % 2 == 1) sections.index[blocks] = IndexEntry{};  // The filler entry.
  sections.header->payload_words = total;
  archive_bytes[blockIdx.y] = archive_size(blocks, total);
  // END SOLUTION
}

// Exercise 5's copy, with a warp for each block.
__global__ void pack_blocks(uint8_t* archives, Rooms rooms, const Item* items) {
  // BEGIN SOLUTION
  //> // TODO 5: Copy the block's words from its room to the payload, and pad them with zeros.
  const Item item = items[blockIdx.y];
  const size_t block = block_of_warp();
  if (block >= block_count(item.n)) return;
  const Sections sections(archives + item.archive_offset, block_count(item.n));
  const IndexEntry entry = sections.index[block];
  const uint16_t* words = rooms.of(item, block);
  for (unsigned i = lane_index(); i < padded(entry.words); i += kLanes) {
    sections.payload[entry.start + i] = i < entry.words ? words[i] : 0;
  }
  // END SOLUTION
}

void ans_compress(uint8_t* archives, size_t* archive_bytes, const uint8_t* bytes, Batch batch,
                  Options options, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 6: Take scratch memory, clear the counts, and launch the five kernels in turn.
  //> // batch.span / kBlockBytes + batch.count rooms are enough. Each exercise is linked alone, so
  //> // copy the formula of ans_block_capacity().
  //> warpbook::todo();
  if (batch.count == 0) return;
  const size_t capacity = kBlockBytes * options.precision / 16;  // As in exercise 4.
  const DeviceBuffer<uint16_t> words((batch.span / kBlockBytes + batch.count) * capacity, stream);
  const DeviceBuffer<uint32_t> counts(size_t{batch.count} * kSymbols, stream);
  CUDA_CHECK(cudaMemsetAsync(counts.data(), 0, counts.bytes(), stream));

  const Rooms rooms{words.data(), capacity};
  const dim3 per_tile = tile_grid(batch);
  const dim3 per_item(1, batch.count);
  count_bytes<<<per_tile, kThreads, 0, stream>>>(counts.data(), bytes, batch.items);
  write_front<<<per_item, kThreads, 0, stream>>>(archives, counts.data(), batch.items, options);
  encode_blocks<<<per_tile, kThreads, 0, stream>>>(archives, rooms, bytes, batch.items,
                                                   options.precision);
  place_blocks<<<per_item, kThreads, 0, stream>>>(archives, archive_bytes, batch.items);
  pack_blocks<<<per_tile, kThreads, 0, stream>>>(archives, rooms, batch.items);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

// ---- Decompression ----

// BEGIN SOLUTION
// The stored checksum and all decoded bytes are XORed into the low byte of damage[y], which leaves
// 0 if they agree. Every other fault sets this bit, which no byte can cancel.
constexpr uint32_t kBroken = 0x100;

__device__ bool is_valid(const Header& header, const Item& item) {
  return header.magic == kMagic && header.n == item.n && header.blocks == block_count(item.n) &&
         header.precision() >= kMinPrecision && header.precision() <= kMaxPrecision &&
         archive_size(header.blocks, header.payload_words) == item.archive_bytes &&
         (!header.has_checksum() || header.checksum <= 0xFF);
}

struct Table {
  uint16_t frequency[kSymbols];
  uint16_t first_slot[kSymbols];
  uint8_t owner[kMaxSlots];
};

// Called by a whole thread block. Tells every thread whether the frequencies add up.
__device__ bool build_table(Table& table, const uint16_t* frequencies, int precision) {
  const Scan scan = scan_threads(frequencies[threadIdx.x]);
  if (scan.total != 1u << precision) return false;
  table.frequency[threadIdx.x] = frequencies[threadIdx.x];
  table.first_slot[threadIdx.x] = scan.before;
  __syncthreads();  // The search reads other threads' first slots.

  // A slot belongs to the last symbol that starts at or before it.
  for (unsigned slot = threadIdx.x; slot < scan.total; slot += kThreads) {
    unsigned symbol = 0;
    for (unsigned bit = kSymbols / 2; bit > 0; bit /= 2) {
      if (table.first_slot[symbol + bit] <= slot) symbol += bit;
    }
    table.owner[slot] = symbol;
  }
  __syncthreads();  // The table is complete before any warp decodes.
  return true;
}

// Called by a whole warp. Gives every lane the XOR of the block's bytes, or kBroken.
__device__ uint32_t decode_block(uint8_t* out, Sections<const uint8_t> sections,
                                 const Header& header, size_t block, const Table& table) {
  const unsigned lane = lane_index();
  const IndexEntry entry = sections.index[block];
  uint32_t state = sections.states[block * kLanes + lane];
  if (entry.bytes != bytes_in_block(block, header.n) || entry.start % kChunkWords != 0 ||
      size_t{entry.start} + entry.words > header.payload_words ||
      __any_sync(kAllLanes, state < kMinState || state >= kStateLimit)) {
    return kBroken;
  }

  const uint16_t* words = sections.payload + entry.start;
  const int precision = header.precision();
  int cursor = entry.words;
  uint32_t checksum = 0;
  for (int row = ceil_div(entry.bytes, kLanes) - 1; row >= 0; --row) {
    const unsigned i = row * kLanes + lane;
    if (i < entry.bytes) {
      const uint32_t slot = state & ((1u << precision) - 1);
      const uint8_t symbol = table.owner[slot];
      state = table.frequency[symbol] * (state >> precision) + slot - table.first_slot[symbol];
      out[block * kBlockBytes + i] = symbol;
      checksum ^= symbol;
    }
    // The lanes that fall below the limit are those that emitted here. Their words are in order.
    const bool reads = state < kMinState;
    const uint32_t readers = __ballot_sync(kAllLanes, reads);
    cursor -= __popc(readers);
    if (cursor < 0) return kBroken;
    if (reads) state = state << 16 | words[cursor + __popc(readers & ((1u << lane) - 1))];
  }
  return __all_sync(kAllLanes, cursor == 0 && state == kMinState) ? warp_xor(checksum) : kBroken;
}

// END SOLUTION
// Exercise 3, with a warp for each block. This time the host has checked nothing.
__global__ void decode_blocks(uint8_t* bytes, uint32_t* damage, const uint8_t* archives,
                              const Item* items) {
  // BEGIN SOLUTION
  //> // TODO 7: Check the archive's length, its header and its table before you use them. Then
  //> // bring your decoder. To compare the checksum, XOR it and all decoded bytes into the item's
  //> // damage. Report any other fault in a higher bit, which no byte can cancel.
  const Item item = items[blockIdx.y];
  if (blockIdx.x > 0 && tile_start() >= item.n) return;
  const Sections sections(archives + item.archive_offset, block_count(item.n));
  const Header header = item.archive_bytes >= sizeof(Header) ? *sections.header : Header{};

  // Every thread gets the same answers here, so all of them reach the barriers or none does.
  __shared__ Table table;
  if (!is_valid(header, item) ||
      (item.n > 0 && !build_table(table, sections.frequencies, header.precision()))) {
    if (threadIdx.x == 0) atomicOr(&damage[blockIdx.y], kBroken);
    return;
  }

  const size_t block = block_of_warp();
  uint32_t result = 0;
  if (block < header.blocks) {
    result = decode_block(bytes + item.bytes_offset, sections, header, block, table);
  }
  if (lane_index() != 0) return;
  if (result == kBroken) {
    atomicOr(&damage[blockIdx.y], kBroken);
  } else if (header.has_checksum()) {
    atomicXor(&damage[blockIdx.y], block == 0 ? result ^ header.checksum : result);
  }
  // END SOLUTION
}

void ans_decompress(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, Batch batch,
                    cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 8: Clear `damage`, and launch decode_blocks.
  //> warpbook::todo();
  if (batch.count == 0) return;
  CUDA_CHECK(cudaMemsetAsync(damage, 0, batch.count * sizeof(uint32_t), stream));
  decode_blocks<<<tile_grid(batch), kThreads, 0, stream>>>(bytes, damage, archives, batch.items);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
