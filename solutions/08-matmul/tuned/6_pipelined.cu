// Exercise 6, tuned for speed. Read the plain answer, ../6_pipelined.cu, first.
//
// - With tiles of 128 x 128, the L2 cache cannot deliver the factors fast enough. These have
//   128 x 256 elements, and the step along k is as long as the GPU's shared memory allows.
// - Where the shape allows it, the loop has no bounds check, and only moves pointers on.
// - The fragments are double buffered in registers. The barrier comes before a step's last
//   products, and those hide the wait for the next step's first fragments.
#include "device/check.hpp"
#include "device/launch.hpp"
#include "instructions.cuh"
#include "matmul.hpp"
#include "matrix.cuh"

namespace {

constexpr int kTileRows = 128;
constexpr int kTileColumns = 256;
constexpr int kPart = 64;  // Each of the eight warps computes kPart x kPart elements of c.
constexpr int kThreads = 256;
constexpr int kStages = 3;
constexpr int kSquares = kPart / 16;

// One step's tiles in shared memory. kDepth is the step along k. The functions give offsets in
// bytes.
template <int kDepth>
struct alignas(16) Tiles {
  half a[kTileRows][kDepth + kChunk];
  half b[kDepth][kTileColumns + kChunk];

  __device__ static uint32_t in_a(unsigned row, unsigned column) {
    return row * sizeof(a[0]) + column * sizeof(half);
  }
  __device__ static uint32_t in_b(unsigned row, unsigned column) {
    return sizeof(a) + row * sizeof(b[0]) + column * sizeof(half);
  }
};

// A thread's chunks of a tile. They lie one below the other.
template <int kRows, int kColumns>
struct Share {
  static constexpr int kRowStep = kThreads * kChunk / kColumns;
  static constexpr int kTurns = kRows / kRowStep;
  unsigned first_row = threadIdx.x * kChunk / kColumns;
  unsigned column = threadIdx.x * kChunk % kColumns;

  __device__ unsigned row(int turn) const { return first_row + turn * kRowStep; }
};

// Starts the copies of one step after another, for any shape.
template <int kDepth>
struct CheckedCopier {
  Matrix<const half> a;
  Matrix<const half> b;
  size_t top;
  size_t left;
  size_t first = 0;

  __device__ static void start_chunk(uint32_t to, Matrix<const half> from, size_t row,
                                     size_t column) {
    if (from.has_aligned_rows() && from.contains(row, column)) {
      start_copy(to, &from.at(row, column));
    } else {
      copy_chunk(static_cast<half*>(__cvta_shared_to_generic(to)), from, row, column);
    }
  }

  __device__ void start(uint32_t tiles) {
    const Share<kTileRows, kDepth> of_a;
    const Share<kDepth, kTileColumns> of_b;
    for (int i = 0; i < of_a.kTurns; ++i) {
      start_chunk(tiles + Tiles<kDepth>::in_a(of_a.row(i), of_a.column), a, top + of_a.row(i),
                  first + of_a.column);
    }
    for (int i = 0; i < of_b.kTurns; ++i) {
      start_chunk(tiles + Tiles<kDepth>::in_b(of_b.row(i), of_b.column), b, first + of_b.row(i),
                  left + of_b.column);
    }
    first += kDepth;
  }
};

// The same where k is a multiple of kDepth, and n of kChunk. Rows and columns outside the matrices
// are replaced by the last ones inside. They only go into sums that are never stored.
template <int kDepth>
struct WholeCopier {
  using ShareOfA = Share<kTileRows, kDepth>;
  using ShareOfB = Share<kDepth, kTileColumns>;

  const half* from_a[ShareOfA::kTurns];
  const half* from_b;
  size_t n;

  __device__ WholeCopier(Matrix<const half> a, Matrix<const half> b, size_t top, size_t left)
      : n(b.columns) {
    const ShareOfA of_a;
    const ShareOfB of_b;
#pragma unroll
    for (int i = 0; i < ShareOfA::kTurns; ++i) {
      from_a[i] = &a.at(min(top + of_a.row(i), a.rows - 1), of_a.column);
    }
    from_b = &b.at(of_b.row(0), min(left + of_b.column, n - kChunk));
  }

  __device__ void start(uint32_t tiles) {
    const ShareOfA of_a;
    const ShareOfB of_b;
#pragma unroll
    for (int i = 0; i < ShareOfA::kTurns; ++i) {
      start_copy(tiles + Tiles<kDepth>::in_a(of_a.row(i), of_a.column), from_a[i]);
      from_a[i] += kDepth;
    }
#pragma unroll
    for (int i = 0; i < ShareOfB::kTurns; ++i) {
      start_copy(tiles + Tiles<kDepth>::in_b(of_b.row(i), of_b.column), from_b);
      from_b += n * ShareOfB::kRowStep;
    }
  }
};

// A warp's squares of 16 x 16 elements, for 16 indices along k.
struct Fragments {
  uint32_t a[kSquares][4];
  uint32_t b[kSquares][4];

  // `row` and `column` are where the warp's part starts in the block's tile.
  template <int kDepth>
  __device__ void load(uint32_t tiles, unsigned row, unsigned column, int along) {
    const unsigned lane = threadIdx.x % 32;
    const uint32_t from_a = tiles + Tiles<kDepth>::in_a(row + lane % 16, lane / 16 * 8);
    const uint32_t from_b = tiles + Tiles<kDepth>::in_b(lane % 16, column + lane / 16 * 8);
#pragma unroll
    for (int i = 0; i < kSquares; ++i) {
      load_matrices<false>(a[i], from_a + Tiles<kDepth>::in_a(i * 16, along));
      load_matrices<true>(b[i],
                          from_b + Tiles<kDepth>::in_b(along, i * 16) - Tiles<kDepth>::in_b(0, 0));
    }
  }
};

using Sums = float[kSquares][2 * kSquares][4];

// Each product shares a fragment with the one before, since every other column goes upwards.
__device__ void add_products(Sums& sums, const Fragments& fragments) {
#pragma unroll
  for (int j = 0; j < 2 * kSquares; ++j) {
    const uint32_t* b = &fragments.b[j / 2][j % 2 * 2];
#pragma unroll
    for (int step = 0; step < kSquares; ++step) {
      const int i = j % 2 == 0 ? step : kSquares - 1 - step;
      multiply_add(sums[i][j], fragments.a[i], b[0], b[1]);
    }
  }
}

// `top` and `left` are where the lane's first sum belongs.
__device__ void store_sums(Matrix<float> c, const Sums& sums, size_t top, size_t left) {
  const bool has_pairs = c.columns % 2 == 0;
#pragma unroll
  for (int i = 0; i < 2 * kSquares; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * kSquares; ++j) {
      const size_t row = top + i * 8;
      const size_t column = left + j * 8;
      const float2 pair{sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]};
      if (!c.contains(row, column)) continue;
      if (has_pairs) {
        __stcs(reinterpret_cast<float2*>(&c.at(row, column)), pair);
      } else {
        c.at(row, column) = pair.x;
        if (column + 1 < c.columns) c.at(row, column + 1) = pair.y;
      }
    }
  }
}

template <template <int> typename Copier, int kDepth>
__global__ void __launch_bounds__(kThreads, 1)
    multiply_pipelined(Matrix<float> c, Matrix<const half> a, Matrix<const half> b) {
  const size_t top = size_t{blockIdx.y} * kTileRows;
  const size_t left = size_t{blockIdx.x} * kTileColumns;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp_top = threadIdx.x / 128 * kPart;
  const unsigned warp_left = threadIdx.x / 32 % 4 * kPart;

  extern __shared__ uint4 stages[];
  const auto first_stage = static_cast<uint32_t>(__cvta_generic_to_shared(stages));
  const auto after = [&](uint32_t stage) -> uint32_t {
    return stage == first_stage + (kStages - 1) * sizeof(Tiles<kDepth>)
               ? first_stage
               : stage + sizeof(Tiles<kDepth>);
  };

  // A group that is past the end of k is empty, but it counts.
  const auto k = static_cast<int>(a.columns);
  Copier<kDepth> copier{a, b, top, left};
  uint32_t filled = first_stage;
  const auto start_step = [&](int first) {
    if (first < k) copier.start(filled);
    commit_copies();
    filled = after(filled);
  };
  for (int step = 0; step < kStages - 1; ++step) start_step(step * kDepth);

  uint32_t present = first_stage;
  Fragments fragments[2];
  const auto load_fragments = [&](int along) {
    fragments[along / 16 % 2].load<kDepth>(present, warp_top, warp_left, along);
  };
  Sums sums = {};
  wait_for_copies<kStages - 2>();
  __syncthreads();
  load_fragments(0);
#pragma unroll 1
  for (int first = 0; first < k; first += kDepth) {
#pragma unroll
    for (int along = 0; along < kDepth; along += 16) {
      if (along == kDepth - 16) {
        // After this, the next step's tiles are complete, and nobody reads this step's any more.
        wait_for_copies<kStages - 2>();
        __syncthreads();
        present = after(present);
      }
      load_fragments((along + 16) % kDepth);  // The very last of these is never used.
      if (along == 0) start_step(first + (kStages - 1) * kDepth);
      add_products(sums, fragments[along / 16 % 2]);
    }
  }
  store_sums(c, sums, top + warp_top + lane / 4, left + warp_left + lane % 4 * 2);
}

template <template <int> typename Copier, int kDepth>
void launch(Matrix<float> c, Matrix<const half> a, Matrix<const half> b, cudaStream_t stream) {
  constexpr size_t kSharedBytes = kStages * sizeof(Tiles<kDepth>);
  const auto kernel = multiply_pipelined<Copier, kDepth>;
  CUDA_CHECK(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
  const dim3 grid(warpbook::ceil_div(c.columns, kTileColumns),
                  warpbook::ceil_div(c.rows, kTileRows));
  kernel<<<grid, kThreads, kSharedBytes, stream>>>(c, a, b);
  CUDA_CHECK(cudaGetLastError());
}

size_t most_shared_bytes() {
  int device = 0;
  int bytes = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return bytes;
}

}  // namespace

void matmul_pipelined(float* c, const half* a, const half* b, size_t m, size_t k, size_t n,
                      cudaStream_t stream) {
  if (m == 0 || n == 0) return;
  // Steps of 32 fit in every GPU that has cp.async. Steps of 64 read whole cache lines of a.
  auto chosen = launch<CheckedCopier, 32>;
  if (k % 32 == 0 && n % kChunk == 0) {
    const bool goes_deep = k % 64 == 0 && most_shared_bytes() >= kStages * sizeof(Tiles<64>);
    chosen = goes_deep ? launch<WholeCopier, 64> : launch<WholeCopier, 32>;
  }
  chosen({c, m, n}, {a, m, k}, {b, k, n}, stream);
}
