// The decompressor: one kernel that checks and decodes every item.
#pragma once

#include "grid.cuh"
#include "tuning.cuh"

namespace ans {
namespace {

// The low byte of damage[i] gathers the XOR of the decoded bytes and the stored checksum, which
// leaves 0 if they agree. Every other fault sets this bit.
constexpr uint32_t kBroken = 0x100;

// All that the decoder needs for one slot, in a single 4-byte load.
class Slot {
 public:
  Slot() = default;
  // `offset` counts from the first of the symbol's slots.
  __device__ Slot(uint32_t symbol, uint32_t frequency, uint32_t offset)
      : fields_(frequency << 20 | offset << 8 | symbol) {}

  __device__ uint32_t symbol_in_low_byte() const { return fields_; }

  // f q + offset. To avoid a mask, this adds 4096 f with the offset, and subtracts it again.
  __device__ uint32_t pop(uint32_t quotient) const {
    return (fields_ >> 20) * (quotient - 4096) + (fields_ >> 8);
  }

 private:
  uint32_t fields_;
};

__device__ bool is_valid(const Header& header, const Item& item) {
  return header.magic == kMagic && header.n == item.n && header.blocks == block_count(item.n) &&
         header.precision() >= kMinPrecision && header.precision() <= kMaxPrecision &&
         archive_size(header.blocks, header.payload_words) == item.archive_bytes &&
         (!header.has_checksum() || header.checksum <= 0xFF);
}

// Called by a whole thread block. Tells every thread whether the frequencies add up.
__device__ bool build_slots(Slot* slots, const uint16_t* frequencies, int precision) {
  __shared__ uint16_t first_slot[kSymbols];
  const Scan scan = scan_threads(frequencies[threadIdx.x]);
  if (scan.total != 1u << precision) return false;
  first_slot[threadIdx.x] = scan.before;
  __syncthreads();  // The search reads other threads' first slots.

  for (uint32_t slot = threadIdx.x; slot < scan.total; slot += kThreads) {
    uint32_t symbol = 0;
    for (uint32_t bit = kSymbols / 2; bit > 0; bit /= 2) {
      symbol += first_slot[symbol + bit] <= slot ? bit : 0;
    }
    slots[slot] = Slot(symbol, frequencies[symbol], slot - first_slot[symbol]);
  }
  __syncthreads();  // The table is complete before any warp decodes.
  return true;
}

// A lane cannot ask for its word before the ballot, and then needs it at once. So words come from
// a window in shared memory, which is refilled between runs of rows, before it becomes empty.
constexpr int kWindowChunks = 64;
constexpr int kRunRows = 8;
constexpr int kRunBytes = kRunRows * kLanes;

// One lane's part in decoding a segment. The whole warp calls each function together.
struct Decoder {
  // Volatile, so that every lane loads a word, needed or not. That is cheaper than a branch.
  using Cursor = SharedPointer<const volatile uint16_t>;

  const Slot* slots;
  uint4* window;
  const uint4* chunks;  // The segment's words in the archive.
  int precision;
  uint32_t state;
  int window_start = 0;  // Which of the segment's words the window begins with.
  Cursor cursor = {};    // At the last unread word.
  uint32_t checksum = 0;

  __device__ int in_window() const { return cursor - Cursor(window) + 1; }
  __device__ int unread() const { return window_start + in_window(); }

  // Puts the last of the segment's first `words` words in the window's top chunk. What lies before
  // the segment reads as zeros, so a damaged segment continues safely, and no row checks the
  // cursor.
  __device__ void move_window(int words) {
    // Whole chunks, rounded up. A shift, because in a damaged segment `words` can be negative.
    const int first_chunk = ((words + 7) >> 3) - kWindowChunks;
    __syncwarp();  // Every lane has finished with the old window.
#pragma unroll
    for (int pass = 0; pass < kWindowChunks; pass += kLanes) {
      const int i = pass + lane_index();
      window[i] = first_chunk + i >= 0 ? __ldg(chunks + first_chunk + i) : uint4{};
    }
    __syncwarp();  // Each lane reads words that other lanes loaded.
    window_start = first_chunk * int{kChunkWords};
    cursor = Cursor(window);
    cursor += words - window_start - 1;
  }

  __device__ void decode_row(uint8_t* out, bool has_byte) {
    if (has_byte) {
      const Slot slot = slots[state & ((1u << precision) - 1)];
      state = slot.pop(state >> precision);
      *out = slot.symbol_in_low_byte();
      checksum ^= slot.symbol_in_low_byte();
    }
    const bool reads = state < kMinState;
    const uint32_t readers = __ballot_sync(kAllLanes, reads);
    const uint32_t higher_lanes = ~1u << lane_index();
    const uint32_t word = cursor[-__popc(readers & higher_lanes)];
    cursor += -__popc(readers);
    state = reads ? state << 16 | word : state;
  }

  // Tells every lane whether the segment was valid.
  __device__ bool decode_block(uint8_t* out, IndexEntry entry) {
    if (__any_sync(kAllLanes, state < kMinState || state >= kStateLimit)) return false;
    move_window(entry.words);
    uint8_t* column = out + lane_index();
    int run = entry.bytes / kRunBytes * kRunBytes;
#pragma unroll 1
    for (int row = warpbook::ceil_div(entry.bytes, kLanes) * kLanes; (row -= kLanes) >= run;) {
      decode_row(column + row, row + lane_index() < entry.bytes);
    }
#pragma unroll 1
    while ((run -= kRunBytes) >= 0) {
      if (in_window() < kRunBytes) move_window(unread());  // At worst, a word for every byte.
#pragma unroll
      for (int row = kRunRows - 1; row >= 0; --row) decode_row(column + run + row * kLanes, true);
    }
    return __all_sync(kAllLanes, unread() == 0 && state == kMinState);
  }
};

// Called by a whole warp, for its share of one item's segments. Returns what to XOR into damage[i],
// or kBroken.
__device__ uint32_t decode_share(uint8_t* out, const Sections<const uint8_t>& sections,
                                 const Header& header, const Slot* slots) {
  __shared__ uint4 windows[kWarps][kWindowChunks];
  const unsigned warp = uniform_warp_index();
  uint32_t checksum = 0;
  for (size_t block = share_index() * kWarps + warp; block < header.blocks;
       block += share_count() * kWarps) {
    const IndexEntry entry = sections.index[block];
    if (entry.bytes != bytes_in_block(block, header.n) || entry.start % kChunkWords != 0 ||
        size_t{entry.start} + padded(entry.words) > header.payload_words) {
      return kBroken;
    }
    Decoder decoder{.slots = slots,
                    .window = windows[warp],
                    .chunks = reinterpret_cast<const uint4*>(sections.payload + entry.start),
                    .precision = header.precision(),
                    .state = sections.states[block * kLanes + lane_index()]};
    if (!decoder.decode_block(out + block * kBlockBytes, entry)) return kBroken;
    checksum ^= decoder.checksum;
  }
  return header.has_checksum() ? warp_xor(checksum) & 0xFF : 0;
}

// Each row waits for the one before, so only other warps can fill the time: ask for all that fit.
__global__ void __launch_bounds__(kThreads, kMostResident)
    decode_tiles(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, const Item* items) {
  const Item item = items[item_index()];
  if (share_index() >= thread_blocks_for(item)) return;
  const Sections sections(archives + item.archive_offset, block_count(item.n));
  const Header header = item.archive_bytes >= sizeof(Header) ? *sections.header : Header{};

  __shared__ Slot slots[kMaxSlots];
  const bool ready = is_valid(header, item) &&
                     (item.n == 0 || build_slots(slots, sections.frequencies, header.precision()));
  uint32_t verdict =
      ready ? decode_share(bytes + item.bytes_offset, sections, header, slots) : kBroken;

  if (lane_index() != 0) return;
  if (verdict == kBroken) {
    atomicOr(&damage[item_index()], kBroken);
  } else if (header.has_checksum()) {
    if (share_index() == 0 && threadIdx.x == 0) verdict ^= header.checksum;
    atomicXor(&damage[item_index()], verdict);
  }
}

}  // namespace
}  // namespace ans
