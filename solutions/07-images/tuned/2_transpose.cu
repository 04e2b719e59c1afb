// Exercise 2, tuned for speed. Read the plain answer, ../2_transpose.cu, first.
//
// - A larger tile and 16-byte accesses keep more bytes in flight.
// - Blocks that run at the same time write neighbouring parts of `out`. DRAM suffers more from
//   scattered stores than from scattered loads.
#include <cstdint>

#include "device/check.hpp"
#include "device/launch.hpp"
#include "images.hpp"

namespace {

constexpr unsigned kTile = 64;
constexpr unsigned kThreads = 512;

__global__ void transpose_elements(float* out, const float* in, size_t rows, size_t columns) {
  const size_t row = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// With float4s, a warp takes two whole lines of the tile at a time, which are rows or columns. An
// odd row length puts those in different banks. Two floats of padding after every 32 rows or
// columns do the same for the two halves of a line.
struct Tile {
  static constexpr unsigned kRowFloats = kTile + 3;
  float floats[kTile * kRowFloats + 2];

  __device__ float& at(unsigned row, unsigned column) {
    return floats[row * kRowFloats + column + (row / 32 + column / 32) * 2];
  }
};

template <typename Piece>
__global__ void __launch_bounds__(kThreads)
    transpose_tiles(float* out, const float* in, unsigned rows, unsigned columns) {
  constexpr unsigned kWidth = sizeof(Piece) / sizeof(float);
  constexpr unsigned kLines = kThreads * kWidth / kTile;
  constexpr unsigned kTurns = kTile / kLines;
  __shared__ Tile tile;
  const unsigned top = blockIdx.x * kTile;
  const unsigned left = blockIdx.y * kTile;
  const unsigned line = threadIdx.x * kWidth / kTile;
  const unsigned along = threadIdx.x * kWidth % kTile;

  const float* from = in + size_t{top + line} * columns + left + along;
  Piece pieces[kTurns] = {};
#pragma unroll
  for (unsigned turn = 0; turn < kTurns; ++turn, from += size_t{kLines} * columns) {
    if (top + turn * kLines + line < rows && left + along < columns) {
      pieces[turn] = *reinterpret_cast<const Piece*>(from);
    }
  }
#pragma unroll
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    const auto* floats = reinterpret_cast<const float*>(&pieces[turn]);
    for (unsigned i = 0; i < kWidth; ++i) tile.at(turn * kLines + line, along + i) = floats[i];
  }
  __syncthreads();

  float* to = out + size_t{left + line} * rows + top + along;
#pragma unroll
  for (unsigned turn = 0; turn < kTurns; ++turn, to += size_t{kLines} * rows) {
    Piece piece;
    auto* floats = reinterpret_cast<float*>(&piece);
    for (unsigned i = 0; i < kWidth; ++i) floats[i] = tile.at(along + i, turn * kLines + line);
    if (left + turn * kLines + line < columns && top + along < rows) {
      __stwb(reinterpret_cast<Piece*>(to), piece);  // An ordinary store, which nvcc cannot split.
    }
  }
}

bool has_aligned_rows(const float* matrix, size_t columns) {
  return reinterpret_cast<uintptr_t>(matrix) % sizeof(float4) == 0 && columns % 4 == 0;
}

}  // namespace

// This one is meant to be slow, and is the same as in the plain answer.
void transpose_direct(float* out, const float* in, size_t rows, size_t columns,
                      cudaStream_t stream) {
  if (rows == 0 || columns == 0) return;
  const dim3 block(32, 8);
  const dim3 grid(warpbook::ceil_div(columns, block.x), warpbook::ceil_div(rows, block.y));
  transpose_elements<<<grid, block, 0, stream>>>(out, in, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}

void transpose_tiled(float* out, const float* in, size_t rows, size_t columns,
                     cudaStream_t stream) {
  if (rows == 0 || columns == 0) return;
  const bool is_aligned = has_aligned_rows(in, columns) && has_aligned_rows(out, rows);
  const auto kernel = is_aligned ? transpose_tiles<float4> : transpose_tiles<float>;
  const dim3 grid(warpbook::ceil_div(rows, kTile), warpbook::ceil_div(columns, kTile));
  kernel<<<grid, kThreads, 0, stream>>>(out, in, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}
