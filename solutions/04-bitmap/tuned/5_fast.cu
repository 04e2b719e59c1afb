// Exercise 5: canonical compression in one pass over the bitmap, and decompression as fast.
//
// - 31 bitmap words are exactly 32 groups. Call that a row. When a thread owns a row, every shift
//   is a constant, and threads that read shared memory 31 words apart never meet in a bank.
// - Both directions describe a row by a 32-bit mask of the groups that *end* a code word. A word is
//   written by the tile in which it ends, so a tile in the middle of a long fill writes nothing.
// - Tiles learn what came before them while the kernel runs, by a decoupled look-back (Merrill and
//   Garland, 2016). That takes the place of exercise 2's scratch copy, scan and gather.
#include "bitmap.hpp"
#include "block_scan.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"

namespace {

// BEGIN SOLUTION
//> // TODO: Write the look-back: each tile publishes its own totals at once, adds up those of the
//> // tiles before it until it meets one that knows its whole prefix, and publishes its own prefix.
//>
//> // TODO: Write the compressor. A block stages a tile of the bitmap in shared memory, marks the
//> // groups that end a code word, looks back for the number of words before the tile and for where
//> // the last of them ended, and writes its words side by side.
//>
//> // TODO: Write the decompressor. A block stages a tile of code words, looks back for the tile's
//> // first group, and writes the bitmap words that it stands for. Long fills need more blocks.
using wah::BlockScan;
using wah::kAllLanes;
using wah::kWarpSize;
using wah::Totals;

constexpr unsigned kThreads = 256;
constexpr unsigned kLastLane = kWarpSize - 1;
constexpr unsigned kRowWords = 31;
constexpr unsigned kRowGroups = 32;
constexpr unsigned kTileWords = kThreads * kRowWords;
constexpr unsigned kTileGroups = kThreads * kRowGroups;

// ---- A scan across the whole grid, within one kernel ----

enum State : uint64_t { kPending, kOwnTotals, kWholePrefix };

// Both totals are below 2^30, so they fit 64 bits with the state. Those are stored and loaded
// whole: a reader never sees the state without its numbers, and no fence is needed. Hundreds of
// blocks poll the newest statuses, so each has a cache line to itself, to spread the load.
struct alignas(128) Status {
  volatile uint64_t bits;  // volatile: every load and store goes to memory
};

__device__ uint64_t pack(State state, Totals totals) {
  return state << 62 | uint64_t{totals.greatest} << 32 | totals.sum;
}

__device__ State state_of(uint64_t bits) {
  return static_cast<State>(bits >> 62);
}

__device__ Totals totals_of(uint64_t bits) {
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32) & wah::kCountMask};
}

// A ticket counter and a status per tile, all zero at launch.
struct Chain {
  uint32_t* tickets;
  Status* statuses;
};

// `memory` has an element for each tile, and one more for the counter.
Chain start_chain(const warpbook::DeviceBuffer<Status>& memory, cudaStream_t stream) {
  CUDA_CHECK(cudaMemsetAsync(memory.data(), 0, memory.bytes(), stream));
  return {reinterpret_cast<uint32_t*>(memory.data()), memory.data() + 1};
}

// The block's tile. Blocks may start in any order, so tiles are dealt in order of arrival: then a
// block only ever waits for blocks that are already running.
__device__ uint32_t take_tile(Chain chain) {
  __shared__ uint32_t tile;
  if (threadIdx.x == 0) tile = atomicAdd(chain.tickets, 1);
  __syncthreads();  // The ticket is there.
  return tile;
}

__device__ void publish(Chain chain, uint32_t tile, State state, Totals totals) {
  if (threadIdx.x == kLastLane) chain.statuses[tile].bits = pack(state, totals);
}

// Gives every thread the totals of all earlier tiles, and publishes them with the tile's `own`
// added. The first warp does the work: it reads 32 statuses at a time, the nearest in lane 0.
__device__ Totals look_back(Chain chain, uint32_t tile, Totals own) {
  __shared__ Totals earlier_tiles;
  if (const unsigned lane = threadIdx.x; lane < kWarpSize) {
    Totals found{};
    uint32_t whole_lanes = 0;
    for (int earlier = tile - 1 - lane; whole_lanes == 0; earlier -= kWarpSize) {
      uint64_t status = pack(earlier < 0 ? kWholePrefix : kPending, {});
      while (state_of(status) == kPending) status = chain.statuses[earlier].bits;
      // The nearest whole prefix includes everything behind it.
      whole_lanes = __ballot_sync(kAllLanes, state_of(status) == kWholePrefix);
      if ((whole_lanes & ((1u << lane) - 1)) == 0) found = combine(found, totals_of(status));
    }
    found = scan_warp(found);
    publish(chain, tile, kWholePrefix, combine(found, own));
    if (lane == kLastLane) earlier_tiles = found;
  }
  __syncthreads();  // The look-back is done.
  return earlier_tiles;
}

// Copies a tile of `array` to shared memory, and the next tile's first word after it. Past the
// array's end comes `padding`.
__device__ void stage_tile(uint32_t* staged, const uint32_t* array, uint32_t size, uint32_t tile,
                           uint32_t padding) {
  const uint32_t* source = array + tile * kTileWords;
  const uint32_t available = size - tile * kTileWords;
  if (available > kTileWords) {
    // 16 bytes at a time, and all loads are issued before the first is waited for.
    constexpr unsigned kVectors = kTileWords / 4;
    constexpr unsigned kSteps = warpbook::ceil_div(kVectors, kThreads);
    uint4 loaded[kSteps];
#pragma unroll
    for (unsigned k = 0; k < kSteps; ++k) {
      const unsigned i = min(k * kThreads + threadIdx.x, kVectors - 1);
      loaded[k] = reinterpret_cast<const uint4*>(source)[i];
    }
    if (threadIdx.x == 0) staged[kTileWords] = source[kTileWords];
#pragma unroll
    for (unsigned k = 0; k < kSteps; ++k) {
      const unsigned i = k * kThreads + threadIdx.x;
      if (i < kVectors) reinterpret_cast<uint4*>(staged)[i] = loaded[k];
    }
  } else {
    for (unsigned i = threadIdx.x; i <= kTileWords; i += kThreads) {
      staged[i] = i < available ? source[i] : padding;
    }
  }
  __syncthreads();  // The tile is staged.
}

// ---- Compression ----

// A row's groups and the next row's first. Unrolled loops keep them in registers.
struct Row {
  uint32_t groups[kRowGroups + 1];
};

__device__ Row unpack_row(const uint32_t* words) {
  Row row;
#pragma unroll
  for (unsigned g = 0; g <= kRowGroups; ++g) {
    const unsigned bit = g * wah::kGroupBits;
    row.groups[g] = __funnelshift_r(words[bit / 32], words[(bit + 30) / 32], bit) & wah::kAllOnes;
  }
  return row;
}

// Bit g is set if group g of the row ends a code word. The bitmap has `remaining` groups from the
// start of this row on, which is negative for a row past its end.
__device__ uint32_t find_word_ends(const Row& row, int remaining) {
  uint32_t ends = 0;
#pragma unroll
  for (unsigned g = 0; g < kRowGroups; ++g) {
    // A fill goes on if both groups are 31 copies of the first one's lowest bit.
    const uint32_t uniform = (row.groups[g] & 1) * wah::kAllOnes;
    if (((row.groups[g] ^ uniform) | (row.groups[g + 1] ^ uniform)) != 0) ends |= 1u << g;
  }
  if (remaining > int{kRowGroups}) return ends;
  if (remaining <= 0) return 0;
  const uint32_t last = 1u << (remaining - 1);  // The bitmap's last group always ends a word.
  return (ends & (last - 1)) | last;
}

// Where a tile keeps its code word i. On noise, lanes write 32 words apart: without a gap after
// every 32, all would meet in one bank.
__host__ __device__ constexpr uint32_t padded(uint32_t i) {
  return i + i / kWarpSize;
}

__global__ void __launch_bounds__(kThreads, 4)
    compress(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
             Chain chain) {
  alignas(uint4) __shared__ uint32_t staged[padded(kTileGroups)];
  const uint32_t tile = take_tile(chain);
  stage_tile(staged, bitmap, wah::bitmap_words(bits), tile, 0);

  const uint32_t row_start = tile * kTileGroups + threadIdx.x * kRowGroups;
  const Row row = unpack_row(staged + threadIdx.x * kRowWords);
  const uint32_t ends = find_word_ends(row, wah::group_count(bits) - row_start);
  // The sum counts code words, and the greatest is where the last of them ends.
  const uint32_t last_end = ends == 0 ? 0 : row_start + kRowGroups - __clz(ends);
  const BlockScan scan = wah::scan_block<kThreads>({static_cast<uint32_t>(__popc(ends)), last_end});
  publish(chain, tile, kOwnTotals, scan.whole);

  // All rows were in registers by the scan's barrier, so code words may take their place. Doing
  // this before the look-back gives the earlier tiles time to publish.
  if (ends != 0) {
    uint32_t i = scan.before.sum;
    uint32_t start = scan.before.greatest - row_start;  // wraps around, as does the length below
#pragma unroll
    for (unsigned g = 0; g < kRowGroups; ++g) {
      if ((ends >> g & 1) == 0) continue;
      staged[padded(i++)] = wah::make_word(row.groups[g], g + 1 - start);
      start = g + 1;
    }
  }
  const Totals earlier = look_back(chain, tile, scan.whole);

  // The tile's first word was measured from group 0. Only now do we know where it starts.
  if (threadIdx.x == 0) staged[0] -= wah::is_fill(staged[0]) ? earlier.greatest : 0;
  uint32_t* const target = words + earlier.sum;
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < scan.whole.sum; i += kThreads) target[i] = staged[padded(i)];
  if (tile == gridDim.x - 1 && threadIdx.x == 0) *word_count = earlier.sum + scan.whole.sum;
}

// ---- Decompression ----
//
// Now a tile is kTileWords code words, and may stand for any number of groups. So a block writes
// one *window* of the bitmap from it. The first kernel writes each tile's first window and notes
// the others, for the second. Noise needs only the first kernel, and its code is read just once.

constexpr unsigned kRowsPerThread = 3;
constexpr unsigned kWindowRows = kThreads * kRowsPerThread;
constexpr unsigned kWindowGroups = kWindowRows * kRowGroups;
// A block writes 8 rows at a time. They are 31 whole sectors, if windows start at such a step.
constexpr unsigned kStepRows = kThreads / kRowGroups;
constexpr unsigned kStepGroups = kStepRows * kRowGroups;
constexpr unsigned kStepWords = kStepRows * kRowWords;

struct Window {
  uint32_t tile;
  uint32_t tile_start;  // the tile's first group
  uint32_t start;       // the window's first group
};

struct Expansion {
  uint32_t* bitmap;
  uint32_t bitmap_words;
  const uint32_t* words;
  uint32_t word_count;
  Window* later_windows;  // one starts in each kWindowGroups at most; the other entries are zero
};

// Stages a tile of code words, 31 to a thread, and returns the groups in the thread's own.
__device__ uint32_t stage_code(uint32_t* staged, Expansion job, uint32_t tile) {
  stage_tile(staged, job.words, job.word_count, tile, wah::kZeroFill);  // a fill of no groups
  uint32_t length = 0;
#pragma unroll
  for (unsigned k = 0; k < kRowWords; ++k) {
    length += wah::length_of(staged[threadIdx.x * kRowWords + k]);
  }
  return length;
}

// Group g of a row is in code word first_word + __popc(the bits of `ends` below g).
struct alignas(8) RowIndex {
  uint32_t ends;
  uint32_t first_word;
};

// Indexes the window's rows, and replaces the code words that touch it with their groups. The
// thread's own words cover `length` groups from `at`, which counts from the window's start.
__device__ void index_window(RowIndex* rows, uint32_t* staged, int at, int length) {
  RowIndex* const own_rows = rows + threadIdx.x * kRowsPerThread;
  for (unsigned k = 0; k < kRowsPerThread; ++k) own_rows[k].ends = 0;
  __syncthreads();  // No zero may land on a mark.

  // The greatest of all threads' `passed` is the number of words that end before the window.
  uint32_t passed = at <= 0 ? threadIdx.x * kRowWords : 0;
  if (at + length >= 0 && at < int{kWindowGroups}) {
#pragma unroll
    for (unsigned k = 0; k < kRowWords; ++k) {
      const unsigned i = threadIdx.x * kRowWords + k;
      const uint32_t word = staged[i];
      staged[i] = wah::group_of(word);
      at += wah::length_of(word);
      if (at <= 0) passed = i + 1;
      const uint32_t last = at - 1;
      if (last < kWindowGroups) atomicOr(&rows[last / kRowGroups].ends, 1u << last % kRowGroups);
    }
  }
  if (threadIdx.x == 0) staged[kTileWords] = wah::group_of(staged[kTileWords]);
  __syncthreads();  // Every end is marked.

  uint32_t count = 0;
  for (unsigned k = 0; k < kRowsPerThread; ++k) count += __popc(own_rows[k].ends);
  const BlockScan scan = wah::scan_block<kThreads>({count, passed});
  uint32_t first_word = scan.whole.greatest + scan.before.sum;
  for (unsigned k = 0; k < kRowsPerThread; ++k) {
    own_rows[k].first_word = first_word;
    first_word += __popc(own_rows[k].ends);
  }
  __syncthreads();  // The index is complete.
}

// The first bitmap word that starts in group g or later.
__device__ uint32_t word_at(uint32_t g) {
  return g - g / kRowGroups;
}

// Writes the window's bitmap words that start in one of the tile's groups. `length` and `lengths`
// are stage_code's result and its scan.
__device__ void expand(Expansion job, Window window, uint32_t* staged, uint32_t length,
                       BlockScan lengths) {
  __shared__ RowIndex rows[kWindowRows];
  index_window(rows, staged, window.tile_start + lengths.before.sum - window.start, length);

  // Whole rows at a time leave 8 threads idle, but let each of the others keep one shift.
  if (threadIdx.x >= kStepWords) return;
  const unsigned shift = threadIdx.x % kRowWords;
  const uint32_t end = min(window.tile_start + lengths.whole.sum, window.start + kWindowGroups);
  const uint32_t stop = min(word_at(end), job.bitmap_words);
  uint32_t w = word_at(window.start) + threadIdx.x;
  const RowIndex* row = rows + threadIdx.x / kRowWords;
  if (w < word_at(window.tile_start)) {  // That word is the previous tile's.
    w += kStepWords;
    row += kStepRows;
  }
#pragma unroll 4
  for (; w < stop; w += kStepWords, row += kStepRows) {
    const RowIndex index = *row;
    const uint32_t i = index.first_word + __popc(index.ends & ((1u << shift) - 1));
    const uint32_t next = i + (index.ends >> shift & 1);
    job.bitmap[w] = (staged[i] >> shift) | (staged[next] << (wah::kGroupBits - shift));
  }
}

__global__ void __launch_bounds__(kThreads, 4) expand_first_windows(Expansion job, Chain chain) {
  alignas(uint4) __shared__ uint32_t staged[kTileWords + 1];
  const uint32_t tile = take_tile(chain);
  const uint32_t length = stage_code(staged, job, tile);
  const BlockScan lengths = wah::scan_block<kThreads>({length, 0});
  publish(chain, tile, kOwnTotals, lengths.whole);
  const uint32_t tile_start = look_back(chain, tile, lengths.whole).sum;

  const uint32_t first = tile_start / kStepGroups * kStepGroups;
  for (uint32_t start = first + (1 + threadIdx.x) * kWindowGroups;
       start < tile_start + lengths.whole.sum; start += kThreads * kWindowGroups) {
    job.later_windows[start / kWindowGroups] = {tile, tile_start, start};
  }
  expand(job, {tile, tile_start, first}, staged, length, lengths);
}

__global__ void __launch_bounds__(kThreads, 4) expand_later_windows(Expansion job) {
  alignas(uint4) __shared__ uint32_t staged[kTileWords + 1];
  const Window window = job.later_windows[blockIdx.x];
  if (window.start == 0) return;  // The whole block leaves.
  const uint32_t length = stage_code(staged, job, window.tile);
  expand(job, window, staged, length, wah::scan_block<kThreads>({length, 0}));
}
// END SOLUTION

}  // namespace

void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Clear the look-back's statuses, and launch a block per tile.
  //> warpbook::todo();
  if (bits == 0) {
    CUDA_CHECK(cudaMemsetAsync(word_count, 0, sizeof *word_count, stream));
    return;
  }
  const size_t tiles = warpbook::ceil_div(wah::group_count(bits), kTileGroups);
  const warpbook::DeviceBuffer<Status> statuses(1 + tiles, stream);
  const Chain chain = start_chain(statuses, stream);
  compress<<<tiles, kThreads, 0, stream>>>(words, word_count, bitmap, bits, chain);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Clear the look-back's statuses, and launch the decompressor's kernels.
  //> warpbook::todo();
  if (bits == 0) return;
  const size_t tiles = warpbook::ceil_div(word_count, kTileWords);
  const size_t windows = warpbook::ceil_div(wah::group_count(bits), kWindowGroups);
  const warpbook::DeviceBuffer<Status> statuses(1 + tiles, stream);
  const warpbook::DeviceBuffer<Window> later_windows(windows, stream);
  const Chain chain = start_chain(statuses, stream);
  CUDA_CHECK(cudaMemsetAsync(later_windows.data(), 0, later_windows.bytes(), stream));

  const Expansion job{bitmap, static_cast<uint32_t>(wah::bitmap_words(bits)), words,
                      static_cast<uint32_t>(word_count), later_windows.data()};
  expand_first_windows<<<tiles, kThreads, 0, stream>>>(job, chain);
  expand_later_windows<<<windows, kThreads, 0, stream>>>(job);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
