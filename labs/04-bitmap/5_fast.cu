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
  // TODO 1: In the first warp, publish `own`. Add up the statuses of the earlier tiles, nearest
  // first, until one holds a whole prefix. Publish this tile's whole prefix, and pass the result
  // to the other warps through shared memory.
  return {};
}

// Called by a whole block. Copies its results from shared memory, with coalesced stores.
__device__ void store_tile(uint32_t* target, const uint32_t* staged, uint32_t count) {
  __syncthreads();  // All results are there before any thread copies them.
  for (uint32_t i = threadIdx.x; i < count; i += kThreads) target[i] = staged[i];
}

// ---- Compression ----

// Each thread takes kPerThread groups, and writes the code words that end in them.
__global__ void __launch_bounds__(kThreads)
    compress(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
             Status* statuses) {
  // TODO 2: Take a tile, and find which of this thread's groups end a word. Use scan_block and
  // look_back to learn how many words end before them, and where the last of those ends. Put the
  // words in shared memory, and call store_tile. The last tile also writes *word_count.
}

void wah_compress_fast(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
                       cudaStream_t stream) {
  // TODO 3: Get cleared statuses, and launch a block for each tile. An empty bitmap has 0 words.
  warpbook::todo();
}

// ---- Decompression ----

// Sets ends[i] to the number of groups in words 0 to i. This is exercise 3's scan, in one kernel.
__global__ void __launch_bounds__(kThreads)
    scan_lengths(uint32_t* ends, const uint32_t* words, uint32_t count, Status* statuses) {
  // TODO 4: Each thread adds up the lengths of kPerThread code words. Scan those sums with
  // scan_block and look_back, put the ends in shared memory, and call store_tile.
}

// From here on, a tile is kThreads groups of the output, so a long fill is shared by many blocks.
// Sets first_words[tile] to the index of the code word that holds the tile's first group.
__global__ void __launch_bounds__(kThreads)
    find_first_words(uint32_t* first_words, uint32_t tiles, const uint32_t* ends, uint32_t count) {
  // TODO 5: Give each tile a thread, which calls find_word.
}

// Each block writes one tile of the bitmap. No block waits for another, so blockIdx.x is the tile.
__global__ void __launch_bounds__(kThreads)
    expand(uint32_t* bitmap, size_t bits, const uint32_t* words, const uint32_t* ends,
           uint32_t count, const uint32_t* first_words) {
  // TODO 6: Copy the ends of the tile's code words to shared memory, and let each thread search
  // there for its group. Then join the groups into bitmap words, as in exercise 3.
}

void wah_decompress_fast(uint32_t* bitmap, size_t bits, const uint32_t* words, size_t word_count,
                         cudaStream_t stream) {
  // TODO 7: Take scratch memory, and launch the three kernels in turn.
  warpbook::todo();
}
