// Exercise 5: canonical compression in one pass, and decompression that searches in shared memory.
//
// A block takes one tile of its input, and each thread a few neighbouring elements. To place its
// output, the block needs the totals of all earlier tiles. It gets them while the kernel runs, by a
// decoupled look-back (Merrill and Garland, 2016), so exercise 2's scratch copy and gather are not
// needed.
#include "bitmap.hpp"
#include "block_scan.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"

using namespace wah;
using warpbook::ceil_div;
using warpbook::DeviceBuffer;

constexpr unsigned kThreads = 1024;

// Each tile costs one look-back, which is slow, so tiles should be large. With an odd number of
// elements for each thread, the lanes of a warp write to different banks of shared memory.
constexpr unsigned kPerThread = 7;
inline constexpr unsigned kTileSize = kThreads * kPerThread;

// ---- A scan across the whole grid, within one kernel ----

// A tile's status holds a state and two totals, which are both below 2^30. The 64 bits are stored
// and loaded as one, so a reader never sees a state without its totals, and no fence is needed.
using Status = unsigned long long;
enum State : Status { kPending, kOwnTotals, kWholePrefix };

__device__ Status make_status(State state, Totals totals) {
  return state << 62 | Status{totals.greatest} << 32 | totals.sum;
}

__device__ State state_of(Status status) {
  return static_cast<State>(status >> 62);
}

__device__ Totals totals_of(Status status) {
  return {static_cast<uint32_t>(status), static_cast<uint32_t>(status >> 32) & kCountMask};
}

// Returns a status for each tile, and after them the counter that take_tile uses. All are zero.
DeviceBuffer<Status> cleared_statuses(size_t tiles, cudaStream_t stream) {
  DeviceBuffer<Status> statuses(tiles + 1, stream);
  CUDA_CHECK(cudaMemsetAsync(statuses.data(), 0, statuses.bytes(), stream));
  return statuses;
}

// Returns the block's tile. CUDA may start blocks in any order, so tiles are handed out in order of
// arrival. Then a block only waits for blocks that are already running.
__device__ uint32_t take_tile(Status* statuses) {
  __shared__ uint32_t tile;
  if (threadIdx.x == 0) tile = atomicAdd(&statuses[gridDim.x], 1);
  __syncthreads();  // The tile is known before any thread reads it.
  return tile;
}

// Called by a whole block, with the totals of its own tile. Returns the totals of all earlier
// tiles. The pointer is volatile so that every load and store really goes to memory.
__device__ Totals look_back(volatile Status* statuses, uint32_t tile, Totals own) {
  // BEGIN SOLUTION
  //> // TODO 1: In the first warp, publish `own`. Add up the statuses of the earlier tiles, nearest
  //> // first, until one holds a whole prefix. Publish this tile's whole prefix, and pass the result
  //> // to the other warps through shared memory.
  //> return {};
  __shared__ Totals earlier_tiles;
  if (threadIdx.x < kWarpSize) {
    const unsigned lane = threadIdx.x;
    const bool is_last_lane = lane == kWarpSize - 1;
    if (is_last_lane) statuses[tile] = make_status(kOwnTotals, own);

    // The warp reads 32 statuses at a time, and lane 0 has the nearest. Before tile 0 there is
    // nothing, which counts as a whole prefix of zero.
    Totals found{};
    uint32_t prefix_lanes = 0;
    for (int other = tile - 1 - lane; prefix_lanes == 0; other -= kWarpSize) {
      Status status = make_status(other < 0 ? kWholePrefix : kPending, {});
      while (state_of(status) == kPending) status = statuses[other];
      // The nearest whole prefix already includes the tiles of all higher lanes.
      prefix_lanes = __ballot_sync(kAllLanes, state_of(status) == kWholePrefix);
      if ((prefix_lanes & ((1u << lane) - 1)) == 0) found = combine(found, totals_of(status));
    }
    found = scan_warp(found);  // The last lane gets the totals of all lanes.
    if (is_last_lane) {
      statuses[tile] = make_status(kWholePrefix, combine(found, own));
      earlier_tiles = found;
    }
  }
  __syncthreads();  // The other warps wait here for the result.
  return earlier_tiles;
  // END SOLUTION
}

// Called by a whole block. Copies its results from shared memory, with coalesced stores.
__device__ void store_tile(uint32_t* target, const uint32_t* staged, uint32_t count) {
  __syncthreads();  // All results are there before any thread copies them.
  for (uint32_t i = threadIdx.x; i < count; i += kThreads) target[i] = staged[i];
}

// ---- Compression ----

// BEGIN SOLUTION
// No group has bit 31 set, so this differs from all of them, and the last group always ends a word.
constexpr uint32_t kNoGroup = 0xFFFFFFFF;

// Returns group g, as in exercise 1.
__device__ uint32_t load_group(const uint32_t* bitmap, size_t bits, size_t g) {
  if (g >= group_count(bits)) return kNoGroup;
  const size_t word = g * kGroupBits / 32;
  const uint32_t high = word + 1 < bitmap_words(bits) ? bitmap[word + 1] : 0;
  return __funnelshift_r(bitmap[word], high, g * kGroupBits % 32) & kAllOnes;
}

__device__ bool ends_word(uint32_t group, uint32_t next) {
  return group != kNoGroup && !(is_uniform(group) && next == group);
}

// END SOLUTION
// Each thread takes kPerThread groups, and writes the code words that end in them.
__global__ void __launch_bounds__(kThreads)
    compress(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
             Status* statuses) {
  // BEGIN SOLUTION
  //> // TODO 2: Take a tile, and find which of this thread's groups end a word. Use scan_block and
  //> // look_back to learn how many words end before them, and where the last of those ends. Put the
  //> // words in shared memory, and call store_tile. The last tile also writes *word_count.
  __shared__ uint32_t staged[kTileSize];
  const uint32_t tile = take_tile(statuses);
  const uint32_t first = tile * kTileSize + threadIdx.x * kPerThread;
  uint32_t groups[kPerThread + 1];
  for (unsigned k = 0; k <= kPerThread; ++k) groups[k] = load_group(bitmap, bits, first + k);

  // One scan answers two questions. The sum counts the earlier words, so it is a word's index. The
  // greatest of their ends is where the next word starts, even if that is many tiles ago.
  Totals own{};
  for (unsigned k = 0; k < kPerThread; ++k) {
    if (ends_word(groups[k], groups[k + 1])) own = {own.sum + 1, first + k + 1};
  }
  const BlockScan scan = scan_block<kThreads>(own);
  const Totals earlier_tiles = look_back(statuses, tile, scan.whole);

  uint32_t index = scan.before.sum;
  uint32_t start = max(earlier_tiles.greatest, scan.before.greatest);
  for (unsigned k = 0; k < kPerThread; ++k) {
    if (!ends_word(groups[k], groups[k + 1])) continue;
    staged[index++] = make_word(groups[k], first + k + 1 - start);
    start = first + k + 1;
  }
  store_tile(words + earlier_tiles.sum, staged, scan.whole.sum);
  if (tile == gridDim.x - 1 && threadIdx.x == 0) *word_count = earlier_tiles.sum + scan.whole.sum;
  // END SOLUTION
}

void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 3: Get cleared statuses, and launch a block for each tile. An empty bitmap has 0 words.
  //> warpbook::todo();
  if (bits == 0) {
    CUDA_CHECK(cudaMemsetAsync(word_count, 0, sizeof *word_count, stream));
    return;
  }
  const size_t tiles = ceil_div(group_count(bits), kTileSize);
  const DeviceBuffer<Status> statuses = cleared_statuses(tiles, stream);
  compress<<<tiles, kThreads, 0, stream>>>(words, word_count, bitmap, bits, statuses.data());
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

// ---- Decompression ----

// Sets ends[i] to the number of groups in words 0 to i. This is exercise 3's scan, in one kernel.
__global__ void __launch_bounds__(kThreads)
    scan_lengths(uint32_t* ends, const uint32_t* words, uint32_t count, Status* statuses) {
  // BEGIN SOLUTION
  //> // TODO 4: Each thread adds up the lengths of kPerThread code words. Scan those sums with
  //> // scan_block and look_back, put the ends in shared memory, and call store_tile.
  __shared__ uint32_t staged[kTileSize];
  const uint32_t tile = take_tile(statuses);
  const uint32_t tile_start = tile * kTileSize;
  const uint32_t first = threadIdx.x * kPerThread;
  uint32_t length = 0;
  for (uint32_t i = first; i < first + kPerThread; ++i) {
    if (tile_start + i < count) length += length_of(words[tile_start + i]);
    staged[i] = length;
  }
  const BlockScan scan = scan_block<kThreads>({length, 0});
  const uint32_t before = look_back(statuses, tile, scan.whole).sum + scan.before.sum;
  for (uint32_t i = first; i < first + kPerThread; ++i) staged[i] += before;
  store_tile(ends + tile_start, staged, min(count - tile_start, kTileSize));
  // END SOLUTION
}

// From here on, a tile is kThreads groups of the output, so a long fill is shared by many blocks.
// Sets first_words[tile] to the index of the code word that holds the tile's first group.
__global__ void __launch_bounds__(kThreads)
    find_first_words(uint32_t* first_words, uint32_t tiles, const uint32_t* ends, uint32_t count) {
  // BEGIN SOLUTION
  //> // TODO 5: Give each tile a thread, which calls find_word.
  const uint32_t tile = blockIdx.x * kThreads + threadIdx.x;
  if (tile < tiles) first_words[tile] = find_word(ends, count, tile * kThreads);
  // END SOLUTION
}

// Each block writes one tile of the bitmap. No block waits for another, so blockIdx.x is the tile.
__global__ void __launch_bounds__(kThreads)
    expand(uint32_t* bitmap, size_t bits, const uint32_t* words, const uint32_t* ends,
           uint32_t count, const uint32_t* first_words) {
  // BEGIN SOLUTION
  //> // TODO 6: Copy the ends of the tile's code words to shared memory, and let each thread search
  //> // there for its group. Then join the groups into bitmap words, as in exercise 3.
  constexpr unsigned kTileWords = kThreads / 32 * kGroupBits;  // 32 groups are 31 bitmap words.
  __shared__ uint32_t tile_ends[kThreads];
  __shared__ uint32_t groups[kThreads];
  const unsigned t = threadIdx.x;

  // Every code word holds at least one group, so the tile needs at most kThreads of them.
  const uint32_t first = first_words[blockIdx.x];
  tile_ends[t] = first + t < count ? ends[first + t] : UINT32_MAX;
  __syncthreads();  // All ends are there before any thread searches them.

  const uint32_t i = first + find_word(tile_ends, kThreads, blockIdx.x * kThreads + t);
  groups[t] = i < count ? group_of(words[i]) : 0;
  __syncthreads();  // All groups are there before any thread joins two of them.

  // The tile's word t starts at bit 32t = 31 (t + t / 31) + t % 31, and ends in the next group.
  const uint32_t w = blockIdx.x * kTileWords + t;
  if (t >= kTileWords || w >= bitmap_words(bits)) return;
  const unsigned g = t + t / kGroupBits;
  const unsigned shift = t % kGroupBits;
  bitmap[w] = (groups[g] >> shift) | (groups[g + 1] << (kGroupBits - shift));
  // END SOLUTION
}

void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 7: Take scratch memory, and launch the three kernels in turn.
  //> warpbook::todo();
  if (bits == 0) return;
  const size_t code_tiles = ceil_div(word_count, kTileSize);
  const size_t tiles = ceil_div(group_count(bits), kThreads);
  const DeviceBuffer<Status> statuses = cleared_statuses(code_tiles, stream);
  const DeviceBuffer<uint32_t> ends(word_count, stream);
  const DeviceBuffer<uint32_t> first_words(tiles, stream);

  scan_lengths<<<code_tiles, kThreads, 0, stream>>>(ends.data(), words, word_count,
                                                    statuses.data());
  find_first_words<<<ceil_div(tiles, kThreads), kThreads, 0, stream>>>(first_words.data(), tiles,
                                                                       ends.data(), word_count);
  expand<<<tiles, kThreads, 0, stream>>>(bitmap, bits, words, ends.data(), word_count,
                                         first_words.data());
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
