// Exercise 4, tuned for speed. Read the plain answer, ../4_fast.cu, first.
//
// There is no tile in shared memory, and so no barrier at which the loads stop. A thread computes
// 4 x kRows outputs straight from global memory, with wide loads. The pixels that it shares with
// its neighbours come from the L1 cache.
#include <cstdint>

#include "device/check.hpp"
#include "device/launch.hpp"
#include "images.hpp"

namespace {

constexpr int kColumns = 4;  // A thread's outputs in one row are one float4.
constexpr int kRows = 8;
constexpr int kLanes = 32;
constexpr int kWarps = 4;

__constant__ float window[kWindow][kWindow];

// The pixels of one row that a thread's windows cover.
struct Pixels {
  float at[kColumns + 2 * kRadius];
};

// For any image. `x` is the column of the thread's first output.
struct NarrowAccess {
  __device__ static Pixels load(const float* row, int x, int columns) {
    Pixels pixels;
#pragma unroll
    for (int j = 0; j < kColumns + 2 * kRadius; ++j) {
      pixels.at[j] = row[min(max(x + j - kRadius, 0), columns - 1)];
    }
    return pixels;
  }

  __device__ static void store(float* row, int x, int columns, const float (&sums)[kColumns]) {
#pragma unroll
    for (int j = 0; j < kColumns; ++j) {
      if (x + j < columns) row[x + j] = sums[j];
    }
  }
};

// For images whose rows all start at a multiple of 16 bytes.
struct WideAccess {
  __device__ static Pixels load(const float* row, int x, int columns) {
    static_assert(kRadius == 2, "the halo on each side is one float2");
    const bool is_first = x == 0;
    const bool is_last = x + kColumns == columns;
    // At an edge, the halo is loaded from inside the image. That needs no branch.
    const float* own = row + x;
    const float4 middle = *reinterpret_cast<const float4*>(own);
    const float2 left = *reinterpret_cast<const float2*>(own + (is_first ? 0 : -2));
    const float2 right = *reinterpret_cast<const float2*>(own + (is_last ? 2 : 4));
    return {{left.x, is_first ? left.x : left.y, middle.x, middle.y, middle.z, middle.w,
             is_last ? right.y : right.x, right.y}};
  }

  __device__ static void store(float* row, int x, int /*columns*/, const float (&sums)[kColumns]) {
    *reinterpret_cast<float4*>(row + x) = {sums[0], sums[1], sums[2], sums[3]};
  }
};

// The launch bounds leave the compiler free to spend registers on the loads in flight.
template <typename Access>
__global__ void __launch_bounds__(kLanes* kWarps, 1)
    filter_patches(float* __restrict__ out, const float* __restrict__ in, int rows, int columns) {
  const int x = (blockIdx.x * kLanes + threadIdx.x) * kColumns;
  const int top = (blockIdx.y * kWarps + threadIdx.y) * kRows;
  if (x >= columns || top >= rows) return;

  float sums[kRows][kColumns] = {};
#pragma unroll
  for (int y = 0; y < kRows + 2 * kRadius; ++y) {
    const size_t row = min(max(top + y - kRadius, 0), rows - 1);
    const Pixels pixels = Access::load(in + row * columns, x, columns);
#pragma unroll
    for (int i = 0; i < kWindow; ++i) {
      const int output = y - i;  // The row of outputs whose windows have these pixels in row i.
      if (output < 0 || output >= kRows) continue;
#pragma unroll
      for (int j = 0; j < kWindow; ++j) {
        for (int k = 0; k < kColumns; ++k) sums[output][k] += window[i][j] * pixels.at[k + j];
      }
    }
    if (const int done = y - 2 * kRadius; done >= 0 && top + done < rows) {
      Access::store(out + static_cast<size_t>(top + done) * columns, x, columns, sums[done]);
    }
  }
}

}  // namespace

void filter_fast(float* out, const float* in, size_t rows, size_t columns, const float* weights,
                 cudaStream_t stream) {
  if (rows == 0 || columns == 0) return;
  CUDA_CHECK(
      cudaMemcpyToSymbolAsync(window, weights, sizeof window, 0, cudaMemcpyDeviceToDevice, stream));
  const uintptr_t addresses = reinterpret_cast<uintptr_t>(in) | reinterpret_cast<uintptr_t>(out);
  const bool is_aligned = addresses % sizeof(float4) == 0 && columns % kColumns == 0;
  const auto kernel = is_aligned ? filter_patches<WideAccess> : filter_patches<NarrowAccess>;
  const dim3 grid(warpbook::ceil_div(columns, size_t{kLanes} * kColumns),
                  warpbook::ceil_div(rows, size_t{kWarps} * kRows));
  kernel<<<grid, dim3(kLanes, kWarps), 0, stream>>>(out, in, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
