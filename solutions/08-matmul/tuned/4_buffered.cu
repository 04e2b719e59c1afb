// Exercise 4, tuned for speed. Read the plain answer, ../4_buffered.cu, first.
//
// Every instruction that is not a multiply-add takes the place of one. So:
// - A thread has 16 x 8 sums, and reads 6 float4s from shared memory for 128 multiply-adds.
// - Where the shape allows it, the loop has no bounds check, and only moves two pointers on.
// - The factors are double buffered in registers too. The barrier comes before a step's last
//   products, and those hide the wait for the next step's first factors.
#include "device/check.hpp"
#include "device/launch.hpp"
#include "matmul.hpp"
#include "matrix.cuh"

namespace {

constexpr int kTile = 128;
constexpr int kDepth = 8;
constexpr int kThreads = 128;
constexpr int kWidth = 4;  // floats in a float4
constexpr int kPart = 64;  // Each of the four warps computes kPart x kPart elements of c.
constexpr int kDown = 16;
constexpr int kAcross = 8;
constexpr int kTurns = kTile * kDepth / kWidth / kThreads;  // a thread's float4s of each tile

// a's tile is transposed and padded, as in the plain answer.
struct alignas(16) Tiles {
  float a[kDepth][kTile + kWidth];
  float b[kDepth][kTile];
};

// A thread's float4s of a tile that has kColumns columns. They lie one below the other.
template <int kColumns>
struct Share {
  static constexpr int kRowStep = kThreads * kWidth / kColumns;
  unsigned row = threadIdx.x * kWidth / kColumns;
  unsigned column = threadIdx.x * kWidth % kColumns;
};

struct Fetched {
  float4 a[kTurns];
  float4 b[kTurns];
};

// Fetches the tiles of one step after another, for any shape.
struct CheckedFetcher {
  Matrix<const float> a;
  Matrix<const float> b;
  size_t top;
  size_t left;
  size_t first = 0;

  __device__ static float4 load_four(Matrix<const float> from, size_t row, size_t column) {
    if (from.has_aligned_rows() && from.contains(row, column)) {
      return *reinterpret_cast<const float4*>(&from.at(row, column));
    }
    return {from.at_or_zero(row, column), from.at_or_zero(row, column + 1),
            from.at_or_zero(row, column + 2), from.at_or_zero(row, column + 3)};
  }

  __device__ Fetched fetch() const {
    const Share<kDepth> of_a;
    const Share<kTile> of_b;
    Fetched fetched;
#pragma unroll
    for (int i = 0; i < kTurns; ++i) {
      fetched.a[i] = load_four(a, top + of_a.row + i * of_a.kRowStep, first + of_a.column);
      fetched.b[i] = load_four(b, first + of_b.row + i * of_b.kRowStep, left + of_b.column);
    }
    return fetched;
  }

  __device__ void advance() {
    first += kDepth;
  }
};

// The same where k is a multiple of kDepth, and n of kWidth. Rows and columns outside the matrices
// are replaced by the last ones inside. They only go into sums that are never stored.
struct WholeFetcher {
  const float* from_a[kTurns];
  const float* from_b;
  size_t n;

  __device__ WholeFetcher(Matrix<const float> a, Matrix<const float> b, size_t top, size_t left)
      : n(b.columns) {
    const Share<kDepth> of_a;
    const Share<kTile> of_b;
#pragma unroll
    for (int i = 0; i < kTurns; ++i) {
      from_a[i] = &a.at(min(top + of_a.row + i * of_a.kRowStep, a.rows - 1), of_a.column);
    }
    from_b = &b.at(of_b.row, min(left + of_b.column, n - kWidth));
  }

  __device__ Fetched fetch() const {
    Fetched fetched;
#pragma unroll
    for (int i = 0; i < kTurns; ++i) {
      fetched.a[i] = __ldg(reinterpret_cast<const float4*>(from_a[i]));
      fetched.b[i] =
          __ldg(reinterpret_cast<const float4*>(from_b + n * i * Share<kTile>::kRowStep));
    }
    return fetched;
  }

  __device__ void advance() {
    for (const float*& from : from_a) from += kDepth;
    from_b += kDepth * n;
  }
};

__device__ void stage(Tiles& tiles, const Fetched& fetched) {
  const Share<kDepth> of_a;
  const Share<kTile> of_b;
#pragma unroll
  for (int i = 0; i < kTurns; ++i) {
    const unsigned row = of_a.row + i * of_a.kRowStep;
    tiles.a[of_a.column][row] = fetched.a[i].x;
    tiles.a[of_a.column + 1][row] = fetched.a[i].y;
    tiles.a[of_a.column + 2][row] = fetched.a[i].z;
    tiles.a[of_a.column + 3][row] = fetched.a[i].w;
    *reinterpret_cast<float4*>(&tiles.b[of_b.row + i * of_b.kRowStep][of_b.column]) = fetched.b[i];
  }
}

// A thread's kCount rows, or columns, come in groups of four neighbours, spread over its warp's
// part.
template <int kCount>
__device__ unsigned owned(unsigned first, int i) {
  return first + i / kWidth * (kPart * kWidth / kCount) + i % kWidth;
}

template <int kCount>
__device__ void read_owned(float (&to)[kCount], const float* line, unsigned first) {
#pragma unroll
  for (int i = 0; i < kCount; i += kWidth) {
    const float4 four = *reinterpret_cast<const float4*>(&line[owned<kCount>(first, i)]);
    to[i] = four.x;
    to[i + 1] = four.y;
    to[i + 2] = four.z;
    to[i + 3] = four.w;
  }
}

struct Factors {
  float a[kDown];
  float b[kAcross];
};

// Each product shares a factor with the one before, since every other row goes backwards. The GPU
// then reuses that factor, and does not read its register again.
__device__ void add_products(float (&sums)[kDown][kAcross], const Factors& factors) {
#pragma unroll
  for (int i = 0; i < kDown; ++i) {
#pragma unroll
    for (int step = 0; step < kAcross; ++step) {
      const int j = i % 2 == 0 ? step : kAcross - 1 - step;
      sums[i][j] += factors.a[i] * factors.b[j];
    }
  }
}

template <typename Fetcher>
__global__ void __launch_bounds__(kThreads, 2)
    multiply_buffered(Matrix<float> c, Matrix<const float> a, Matrix<const float> b) {
  __shared__ Tiles tiles[2];
  const size_t top = size_t{blockIdx.y} * kTile;
  const size_t left = size_t{blockIdx.x} * kTile;
  // Neighbouring lanes read the same float4 of one of the tiles, which shared memory serves faster.
  const unsigned lane = threadIdx.x % 32;
  const unsigned first_row = threadIdx.x / 64 * kPart + (lane / 16 * 2 + lane % 2) * kWidth;
  const unsigned first_column = threadIdx.x / 32 % 2 * kPart + lane / 2 % 8 * kWidth;

  Factors factors[2];
  int present = 0;
  const auto read_factors = [&](int along) {
    read_owned(factors[along % 2].a, tiles[present].a[along], first_row);
    read_owned(factors[along % 2].b, tiles[present].b[along], first_column);
  };
  Fetcher fetcher{a, b, top, left};
  stage(tiles[0], fetcher.fetch());
  __syncthreads();
  read_factors(0);

  float sums[kDown][kAcross] = {};
#pragma unroll 1
  for (int remaining = static_cast<int>(a.columns); remaining > 0; remaining -= kDepth) {
    if (remaining > kDepth) fetcher.advance();  // The last step fetches its own tiles again.
    const Fetched next = fetcher.fetch();
#pragma unroll
    for (int along = 0; along < kDepth; ++along) {
      if (along == kDepth - 1) {
        present ^= 1;
        stage(tiles[present], next);
        __syncthreads();
      }
      read_factors((along + 1) % kDepth);
      add_products(sums, factors[along % 2]);
    }
  }

  // A wide store needs its four sums in neighbouring registers. Without that condition, the
  // compiler finds an arrangement that makes the loop above faster by more than these stores cost.
#pragma unroll
  for (int i = 0; i < kDown; ++i) {
#pragma unroll
    for (int j = 0; j < kAcross; ++j) {
      const size_t row = top + owned<kDown>(first_row, i);
      const size_t column = left + owned<kAcross>(first_column, j);
      if (c.contains(row, column)) c.at(row, column) = sums[i][j];
    }
  }
}

}  // namespace

void matmul_buffered(float* c, const float* a, const float* b, size_t m, size_t k, size_t n,
                     cudaStream_t stream) {
  if (m == 0 || n == 0) return;
  const bool is_whole = k > 0 && k % kDepth == 0 && n % kWidth == 0;
  const auto kernel =
      is_whole ? multiply_buffered<WholeFetcher> : multiply_buffered<CheckedFetcher>;
  const dim3 grid(warpbook::ceil_div(n, kTile), warpbook::ceil_div(m, kTile));
  kernel<<<grid, kThreads, 0, stream>>>({c, m, n}, {a, m, k}, {b, k, n});
  CUDA_CHECK(cudaGetLastError());
}
