// Exercise 6: the whole codec, on a batch of buffers.
//
// The coder is limited by instructions, not by memory: what counts is the work in one row, about 20
// instructions either way. So no division, and (for speed, not marks) no test for the end of a
// block that is whole. Row y of each grid serves item y, so a thousand small buffers take as many
// launches as one large buffer.
#include <algorithm>

#include "ans.hpp"
#include "collectives.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "tuning.cuh"

using namespace ans;

// BEGIN SOLUTION
//> // TODO: Bring your kernels from exercises 1 to 5, and let blockIdx.y choose the item. Then
//> // replace the encoder's division with a multiply and a shift, prepared once for each symbol.
namespace {

// A tile is what a thread block takes at a time: a block for each of its warps.
constexpr size_t kTileBytes = kWarps * kBlockBytes;

// The sizes of the items are on the device, so a thread block finds out there that it has no work.
// An empty item still needs one, for its header.
__device__ uint32_t thread_blocks_for(const Item& item) {
  return max(1u, min(gridDim.x, static_cast<uint32_t>(warpbook::ceil_div(item.n, kTileBytes))));
}

// `waves` times the thread blocks that run at once. Each sets up its tables, and then loops.
template <class Kernel>
dim3 grid_for(Kernel kernel, const Batch& batch, size_t shared_bytes = 0, int waves = 1) {
  int resident = 0;
  CUDA_CHECK(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kThreads, shared_bytes));
  const size_t tiles = warpbook::ceil_div(batch.longest, kTileBytes);
  return dim3(std::clamp<size_t>(tiles, 1, waves * resident * warpbook::multiprocessor_count()),
              batch.count);
}

// One item's scratch. It starts as zeros.
struct Tally {
  uint32_t counts[kSymbols];
  uint32_t counters_done;
  uint32_t tiles_taken;
};

// A tile's notice tells later tiles how many words it has. Each of its warps adds kReport plus its
// own words, so the one value also says when the count is complete, and no fence is needed.
constexpr uint32_t kReport = 1 << 24;

struct Job {
  uint8_t* archives;
  size_t* archive_bytes;
  const uint8_t* bytes;
  const Item* items;
  Tally* tallies;
  uint32_t* all_notices;
  Options options;

  // Items ascend, so this gives each a stretch of its own, with a spare notice for a part tile.
  __device__ uint32_t* notices(const Item& item) const {
    return all_notices + item.bytes_offset / kTileBytes + blockIdx.y;
  }
};

// ---- Counting, and the table: exercises 1 and 2, for each item.

// Called by a whole thread block. Tells each thread its symbol's count in the thread block's share.
__device__ uint32_t count_share(const uint8_t* in, uint32_t n, uint32_t thread, uint32_t threads) {
  __shared__ uint32_t bins[kSymbols][kLanes];
  for (unsigned row = warp_index(); row < kSymbols; row += kWarps) bins[row][lane_index()] = 0;
  __syncthreads();  // Every bin is clear before any warp counts.

  constexpr uint32_t kInFlight = 8;  // One load at a time would leave the memory idle.
  const uint32_t vectors = n / sizeof(uint4);
  for (uint32_t first = blockIdx.x * kInFlight * kThreads + threadIdx.x; first < vectors;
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
      for (const uint32_t four : {loaded[k].x, loaded[k].y, loaded[k].z, loaded[k].w}) {
        for (int b = 0; b < 4; ++b) atomicAdd(&bins[byte_of(four, b)][lane_index()], 1);
      }
    }
  }
  if (thread < n % sizeof(uint4)) atomicAdd(&bins[in[n - 1 - thread]][lane_index()], 1);
  __syncthreads();  // Every warp has counted before the columns are merged.

  uint32_t count = 0;
  for (unsigned k = 0; k < kLanes; ++k) count += bins[threadIdx.x][(threadIdx.x + k) % kLanes];
  return count;
}

// Called by a whole thread block, each thread with its own symbol's share of the input.
__device__ uint32_t frequency_for(float share, uint32_t slots) {
  const auto at = [share](uint32_t scale) {
    return max(share > 0 ? 1u : 0u, __float2uint_rn(share * scale));
  };
  uint32_t scale = 0;
  for (uint32_t bit = slots; bit > 0; bit /= 2) {
    if (scan_threads(at(scale + bit)).total <= slots) scale += bit;
  }
  const uint32_t spare = slots - scan_threads(at(scale)).total;
  const bool would_grow = at(scale + 1) > at(scale);
  return at(scale + (scan_threads(would_grow).before < spare));
}

// Called by a whole thread block, each thread with its symbol's count. Writes the table, and the
// header of an archive with no payload. The last tile corrects that.
__device__ void write_front(const Job& job, const Item& item, uint32_t count) {
  const Options options = job.options;
  const uint32_t n = item.n;
  const uint32_t blocks = block_count(n);
  const Sections sections(job.archives + item.archive_offset, blocks);
  sections.frequencies[threadIdx.x] =
      frequency_for(static_cast<float>(count) / max(n, 1u), 1u << options.precision);

  // Equal bytes cancel in pairs, so the checksum needs no pass over the input: bit k is the parity
  // of the symbols that have bit k set and occur an odd number of times.
  const uint32_t uncancelled = options.checksum && count % 2 == 1 ? threadIdx.x : 0;
  uint32_t checksum = 0;
  for (int k = 0; k < 8; ++k) checksum |= (__syncthreads_count(uncancelled >> k & 1) % 2) << k;

  if (threadIdx.x != 0) return;
  const uint32_t flags = options.precision | (options.checksum ? kChecksumFlag : 0);
  *sections.header = Header{kMagic, blocks, n, 0, flags, checksum, {0, 0}};
  if (blocks % 2 == 1) sections.index[blocks] = IndexEntry{};
  job.archive_bytes[blockIdx.y] = archive_size(blocks, 0);
}

// The last thread block to finish makes the table, as in lab 2, which saves a launch.
// The launch bounds leave the compiler free to spend registers on the loads in flight.
__global__ void __launch_bounds__(kThreads, 1) count_bytes(Job job) {
  const Item item = job.items[blockIdx.y];
  const uint32_t counters = thread_blocks_for(item);
  if (blockIdx.x >= counters) return;
  const uint32_t thread = blockIdx.x * kThreads + threadIdx.x;
  const uint32_t threads = counters * kThreads;
  for (size_t tile = thread; tile * kTileBytes < item.n; tile += threads) {
    job.notices(item)[tile] = 0;
  }

  Tally& tally = job.tallies[blockIdx.y];
  const uint32_t count = count_share(job.bytes + item.bytes_offset, item.n, thread, threads);
  if (count > 0) atomicAdd(&tally.counts[threadIdx.x], count);
  __threadfence();
  __syncthreads();  // All of this thread block's counts are out before it says that it is done.
  if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(&tally.counters_done, 1) == counters - 1)) {
    __threadfence();
    write_front(job, item, static_cast<volatile uint32_t*>(tally.counts)[threadIdx.x]);
  }
}

// ---- Encoding.

// All that the encoder needs for one symbol, in a single 16-byte load.
//
// With shift = ceil(log2 f) - 1 and reciprocal = ceil(2^(32 + shift) / f), x div f is exactly
// (x * reciprocal) >> (32 + shift) for every x below 2^31. ANSWERS.md has the proof. For f = 1 the
// reciprocal would need 33 bits. 2^32 - 1 gives x - 1 instead, and the bias makes up for that.
struct alignas(16) Coding {
  uint32_t highest_state;  // Above this, a word must go out first.
  uint32_t other_slots;    // M - f
  uint32_t reciprocal;
  uint32_t bias_and_shift;

  Coding() = default;
  __device__ Coding(uint32_t frequency, uint32_t first_slot, int precision) {
    const uint32_t divisor = max(frequency, 1u);
    const uint32_t shift = 31 - __clz((divisor - 1) | 1);
    const uint64_t exact = warpbook::ceil_div(uint64_t{1} << (32 + shift), divisor);
    reciprocal = divisor == 1 ? UINT32_MAX : exact;
    highest_state = (divisor << (31 - precision)) - 1;
    other_slots = (1u << precision) - divisor;
    bias_and_shift = (first_slot + (divisor == 1 ? other_slots : 0)) << 8 | shift;
  }

  // A funnel shift looks only at the low 5 bits of its distance, so they need not be cut out.
  __device__ uint32_t divide(uint32_t x) const {
    return __funnelshift_r(__umulhi(x, reciprocal), 0, bias_and_shift);
  }

  // q M + (x - q f) + c, rearranged so that the remainder is never formed.
  __device__ uint32_t push(uint32_t x) const {
    return x + (bias_and_shift >> 8) + divide(x) * other_slots;
  }
};

// One lane's part in encoding a block. The whole warp calls each function together.
struct Encoder {
  SharedPointer<const Coding> table;
  uint32_t copies;  // Of each entry, side by side. With 8, lanes never meet in a bank.
  SharedPointer<uint16_t> cursor;
  uint32_t state = kMinState;

  __device__ void encode_row(Coding coding, bool has_byte) {
    const uint32_t x = emit_if_above(state, has_byte ? coding.highest_state : UINT32_MAX, cursor);
    if (has_byte) state = coding.push(x);
  }

  // The bytes come in with wide loads, to the far end of the room that the words fill from the
  // near end. The room holds the worst case, so the words never catch up with the unread bytes.
  __device__ void encode_whole_block(const uint8_t* in, uint4* room_end) {
    constexpr unsigned kVectors = kBlockBytes / sizeof(uint4);
    uint4* staged = room_end - kVectors;
#pragma unroll
    for (unsigned pass = 0; pass < kVectors; pass += kLanes) {
      staged[pass + lane_index()] =
          __ldcs(reinterpret_cast<const uint4*>(in) + pass + lane_index());
    }
    __syncwarp();  // Each lane reads bytes that others brought in.

    SharedPointer<const uint8_t> column(reinterpret_cast<uint8_t*>(staged) + lane_index());
    // Lookups do not depend on the state, so several can be on their way.
    constexpr int kAhead = 4;
#pragma unroll 1
    for (unsigned done = 0; done < kRows; done += kAhead, column += kAhead * kLanes) {
      Coding codings[kAhead];
#pragma unroll
      for (int row = 0; row < kAhead; ++row) codings[row] = table[column[row * kLanes] * copies];
      __syncwarp();  // These bytes are read before any word lands on them.
#pragma unroll
      for (const Coding coding : codings) encode_row(coding, true);
    }
  }

  __device__ void encode_short_block(const uint8_t* in, unsigned length) {
#pragma unroll 1
    for (unsigned row_start = 0; row_start < length; row_start += kLanes) {
      const unsigned i = row_start + lane_index();
      encode_row(table[(i < length ? in[i] : 0) * copies], i < length);
    }
  }
};

// The 16-byte chunks that the longest block's words fill.
__host__ __device__ constexpr unsigned room_chunks(int precision) {
  return kBlockBytes * precision / 16 / kChunkWords;
}

// An encoded block whose place is not known yet, spread over the registers of a warp. An array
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
    if (lane_index() != 0) return;
    sections.index[block] = {static_cast<uint16_t>(words),
                             static_cast<uint16_t>(bytes_in_block(block, item.n)), start};
    if (block == blocks - 1) {
      sections.header->payload_words = start + padded(words);
      job.archive_bytes[blockIdx.y] = archive_size(blocks, start + padded(words));
    }
  }
};

// Called by a whole warp. Leaves the block's words in `room`, padded, and returns their number.
__device__ uint32_t encode_block(const Job& job, const Item& item, size_t block, Encoder encoder,
                                 uint4* room) {
  const uint32_t blocks = block_count(item.n);
  if (block >= blocks) return 0;
  const uint8_t* in = job.bytes + item.bytes_offset + block * kBlockBytes;
  const unsigned length = bytes_in_block(block, item.n);
  if (length == kBlockBytes) {
    encoder.encode_whole_block(in, room + room_chunks(job.options.precision));
  } else {
    encoder.encode_short_block(in, length);
  }
  const Sections sections(job.archives + item.archive_offset, blocks);
  sections.states[block * kLanes + lane_index()] = encoder.state;
  const uint32_t words = encoder.cursor - SharedPointer<uint16_t>(room);
  __syncwarp();  // The padding may land on bytes that another lane has just read.
  if (words + lane_index() < padded(words)) encoder.cursor[lane_index()] = 0;
  return words;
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

// As many as leave each thread the registers for a Parcel.
constexpr unsigned kResidentEncoders = 3;

// A tile's place is the sum of all the tiles before it, and some of those are still being encoded
// when it is done. So it waits in registers while the next tile is encoded. By then they are done
// too. Only the tiles since this thread block's last one need to be added up.
__global__ void __launch_bounds__(kThreads, kResidentEncoders)
    encode_tiles(Job job, uint32_t copies) {
  const Item item = job.items[blockIdx.y];
  if (blockIdx.x >= thread_blocks_for(item)) return;
  const int precision = job.options.precision;
  const unsigned warp = uniform_warp_index();

  extern __shared__ uint4 rooms[];  // One for each warp, and then the table.
  uint4* room = rooms + warp * room_chunks(precision);
  Coding* table = reinterpret_cast<Coding*>(rooms + kWarps * room_chunks(precision));
  const uint32_t frequency =
      Sections(job.archives + item.archive_offset, 0).frequencies[threadIdx.x];
  const Coding coding(frequency, scan_threads(frequency).before, precision);
  for (uint32_t k = 0; k < copies; ++k) {
    table[threadIdx.x * copies + ((threadIdx.x + k) & (copies - 1))] = coding;
  }
  const Encoder fresh{SharedPointer<const Coding>(table + (lane_index() & (copies - 1))), copies,
                      SharedPointer<uint16_t>(room)};

  // Tiles go out in the order in which they are asked for, so a tile only ever waits for tiles that
  // are already running. In the loop, the scans are the barriers around the ticket.
  __shared__ uint32_t ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(&job.tallies[blockIdx.y].tiles_taken, 1);
  __syncthreads();  // The ticket is drawn, and the table whole, before anyone reads them.
  uint32_t tile = ticket;
  __syncthreads();  // The ticket is read before the next is drawn.

  Parcel parcel;
  uint32_t parcel_tile = 0;
  uint32_t parcel_offset = 0;  // Within its tile.
  uint32_t summed_tiles = 0;
  uint32_t summed_words = 0;
  for (bool has_parcel = false;; has_parcel = true) {
    const bool is_real = tile * kTileBytes < item.n;
    const uint32_t words = encode_block(job, item, tile * kWarps + warp, fresh, room);
    if (is_real && lane_index() == 0) atomicAdd(&job.notices(item)[tile], kReport + padded(words));

    // The last thread has the least to add up, so it has time to draw the next ticket.
    if (threadIdx.x == kThreads - 1) ticket = atomicAdd(&job.tallies[blockIdx.y].tiles_taken, 1);
    const uint32_t share = words_of_tiles(job.notices(item), summed_tiles, parcel_tile);
    const uint32_t offset = scan_threads(lane_index() == kLanes - 1 ? padded(words) : 0).before;
    const uint32_t next_tile = ticket;
    const size_t next_byte = next_tile * kTileBytes + threadIdx.x * (kTileBytes / kThreads);
    if (next_byte < item.n) prefetch(job.bytes + item.bytes_offset + next_byte);
    summed_words += scan_threads(share).total;
    summed_tiles = parcel_tile;

    if (has_parcel) {
      parcel.deliver(job, item, parcel_tile * kWarps + warp, summed_words + parcel_offset);
    }
    if (!is_real) return;
    parcel.load(room, words);
    parcel_tile = tile;
    parcel_offset = offset;
    tile = next_tile;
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
  uint32_t copies = 8;
  while (resident(copies) < resident(1)) copies /= 2;

  const size_t bytes = shared_bytes(copies);
  CUDA_CHECK(
      cudaFuncSetAttribute(encode_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  encode_tiles<<<grid_for(encode_tiles, batch, bytes), kThreads, bytes, stream>>>(job, copies);
}

// ---- Decoding.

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

  // f q + offset. Rather than cut the offset out, this adds 4096 f with it, and takes that off.
  __device__ uint32_t pop(uint32_t quotient) const {
    return (fields_ >> 20) * (quotient - 4096) + (fields_ >> 8);
  }

 private:
  uint32_t fields_;
};

__device__ bool is_sound(const Header& header, const Item& item) {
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
  __syncthreads();  // The table is whole before any warp decodes.
  return true;
}

// A lane cannot ask for its word before the ballot, and then needs it at once. So words come from
// a window in shared memory, which is refilled between runs of rows, before it can run dry.
constexpr int kWindowChunks = 64;
constexpr int kRunRows = 8;
constexpr int kRunBytes = kRunRows * kLanes;

// One lane's part in decoding a block. The whole warp calls each function together.
struct Decoder {
  // Volatile, so that every lane loads a word, needed or not. That is cheaper than a branch.
  using Cursor = SharedPointer<const volatile uint16_t>;

  const Slot* slots;
  uint4* window;
  const uint4* chunks;  // The block's words in the archive.
  int precision;
  uint32_t state;
  int window_start = 0;  // Which of the block's words the window begins with.
  Cursor cursor = {};    // At the last unread word.
  uint32_t checksum = 0;

  __device__ int in_window() const { return cursor - Cursor(window) + 1; }
  __device__ int unread() const { return window_start + in_window(); }

  // Puts the last of the block's first `words` words in the window's top chunk. What lies before
  // the block reads as zeros, so a damaged block runs on harmlessly, and no row checks the cursor.
  __device__ void move_window(int words) {
    // Whole chunks, rounded up. A shift, because in a damaged block `words` can be negative.
    const int first_chunk = ((words + 7) >> 3) - kWindowChunks;
    __syncwarp();  // Every lane has finished with the old window.
#pragma unroll
    for (int pass = 0; pass < kWindowChunks; pass += kLanes) {
      const int i = pass + lane_index();
      window[i] = first_chunk + i >= 0 ? __ldg(chunks + first_chunk + i) : uint4{};
    }
    __syncwarp();  // Each lane reads words that others brought in.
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

  // Tells every lane whether the block was sound.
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

// Called by a whole warp, for its share of one item's blocks. Returns what to XOR into damage[i],
// or kBroken.
__device__ uint32_t decode_share(uint8_t* out, const Sections<const uint8_t>& sections,
                                 const Header& header, const Slot* slots) {
  __shared__ uint4 windows[kWarps][kWindowChunks];
  const unsigned warp = uniform_warp_index();
  uint32_t checksum = 0;
  for (size_t block = blockIdx.x * kWarps + warp; block < header.blocks;
       block += gridDim.x * kWarps) {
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
  const Item item = items[blockIdx.y];
  if (blockIdx.x >= thread_blocks_for(item)) return;
  const Sections sections(archives + item.archive_offset, block_count(item.n));
  const Header header = item.archive_bytes >= sizeof(Header) ? *sections.header : Header{};

  __shared__ Slot slots[kMaxSlots];
  const bool ready = is_sound(header, item) &&
                     (item.n == 0 || build_slots(slots, sections.frequencies, header.precision()));
  uint32_t verdict =
      ready ? decode_share(bytes + item.bytes_offset, sections, header, slots) : kBroken;

  if (lane_index() != 0) return;
  if (verdict == kBroken) {
    atomicOr(&damage[blockIdx.y], kBroken);
  } else if (header.has_checksum()) {
    if (blockIdx.x == 0 && threadIdx.x == 0) verdict ^= header.checksum;
    atomicXor(&damage[blockIdx.y], verdict);
  }
}

}  // namespace
// END SOLUTION

void ans_compress(uint8_t* archives, size_t* archive_bytes, const uint8_t* bytes, Batch batch,
                  Options options, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Count, make the tables, encode and pack, in a fixed number of launches. Scratch for
  //> //       batch.span / kBlockBytes + batch.count blocks is enough: item y's begin at
  //> //       bytes_offset / kBlockBytes + y. Copy the formula of ans_block_capacity().
  //> warpbook::todo();
  if (batch.count == 0) return;
  warpbook::DeviceBuffer<Tally> tallies(batch.count, stream);
  warpbook::DeviceBuffer<uint32_t> notices(batch.span / kTileBytes + batch.count, stream);
  CUDA_CHECK(cudaMemsetAsync(tallies.data(), 0, tallies.bytes(), stream));
  const Job job{.archives = archives,
                .archive_bytes = archive_bytes,
                .bytes = bytes,
                .items = batch.items,
                .tallies = tallies.data(),
                .all_notices = notices.data(),
                .options = options};
  count_bytes<<<grid_for(count_bytes, batch), kThreads, 0, stream>>>(job);
  launch_encoder(job, batch, stream);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

void ans_decompress(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, Batch batch,
                    cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Check and decode every item, in a fixed number of launches.
  //> warpbook::todo();
  if (batch.count == 0) return;
  CUDA_CHECK(cudaMemsetAsync(damage, 0, batch.count * sizeof(uint32_t), stream));
  // Some thread blocks run faster than others. With several waves, none is left to finish alone.
  const dim3 grid = grid_for(decode_tiles, batch, /*shared_bytes=*/0, /*waves=*/4);
  decode_tiles<<<grid, kThreads, 0, stream>>>(bytes, damage, archives, batch.items);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
