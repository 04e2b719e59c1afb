// Valid, and unlike the reference throughout. Its block_sum and dot_fast_kernel share their names
// with things in the lab 2 file that it is linked with, which must not matter.
#include "device/buffer.hpp"
#include "tiles.cuh"

using namespace pipeline;

__constant__ float table[kMaxLayers];
__constant__ uint32_t ends[kMaxLayers];

__device__ float block_sum(float value) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, value);
  __syncthreads();
  return total;
}

__global__ void dot_fast_kernel(float* result, const float* x, const float* y, size_t n, float*,
                                unsigned*) {
  float sum = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += x[i] * y[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

__global__ void finish(float* threshold, uint32_t size, float scale) {
  *threshold = scale * sqrtf(*threshold) * rsqrtf(size);
}

void layer_thresholds(float* thresholds, const float* x, const Layers& layers, float scale,
                      cudaStream_t stream) {
  cudaMemsetAsync(thresholds, 0, layers.count * sizeof(float), stream);
  for (uint32_t l = 0; l < layers.count; ++l) {
    if (layers.size(l) == 0) continue;
    const float* layer = x + layers.begin(l);
    dot_fast_kernel<<<layers.size(l) / 4096 + 1, 96, 0, stream>>>(thresholds + l, layer, layer,
                                                                  layers.size(l), nullptr, nullptr);
    finish<<<1, 1, 0, stream>>>(thresholds + l, layers.size(l), scale);
  }
}

__global__ void count_tiles(uint32_t* starts, const uint32_t* mask, uint32_t n) {
  const uint32_t count = warp_sum(__popc(mask_word(mask, n, blockIdx.x, threadIdx.x)));
  if (threadIdx.x == 0) starts[blockIdx.x] = count;
}

__global__ void scan_in_one_block(uint32_t* starts, uint32_t* total, uint32_t tiles) {
  uint32_t carry = 0;
  for (uint32_t first = 0; first < tiles; first += kThreads) {
    const uint32_t tile = first + threadIdx.x;
    const Scan scan = scan_threads(tile < tiles ? starts[tile] : 0);
    if (tile < tiles) starts[tile] = carry + scan.before;
    carry += scan.total;
  }
  if (threadIdx.x == 0) *total = carry;
}

void tile_starts(uint32_t* starts, uint32_t* total, const uint32_t* mask, size_t n,
                 cudaStream_t stream) {
  if (n > 0) count_tiles<<<tile_count(n), 32, 0, stream>>>(starts, mask, n);
  scan_in_one_block<<<1, kThreads, 0, stream>>>(starts, total, tile_count(n));
}

__global__ void mark(uint32_t* mask, const float* x, uint32_t n) {
  const uint32_t i = blockIdx.x * kTileValues + threadIdx.x;
  if (i >= n || x[i] == 0) return;
  uint32_t layer = 0;
  while (i >= ends[layer]) ++layer;
  if (fabsf(x[i]) >= table[layer]) atomicOr(&mask[i / 32], 1u << i % 32);
}

__global__ void gather(Selection out, const float* x, uint32_t n, const uint32_t* starts) {
  const uint32_t i = blockIdx.x * kTileValues + threadIdx.x;
  if (i >= n || (out.mask[i / 32] >> i % 32 & 1) == 0) return;
  uint32_t place = starts[blockIdx.x] + __popc(out.mask[i / 32] & ((1u << i % 32) - 1));
  for (uint32_t word = blockIdx.x * 32; word < i / 32; ++word) place += __popc(out.mask[word]);
  out.values[place] = x[i];
}

void select_values(Selection out, const float* x, const Layers& layers, const float* thresholds,
                   cudaStream_t stream) {
  const uint32_t n = layers.n();
  cudaMemcpyToSymbolAsync(table, thresholds, 4 * layers.count, 0, cudaMemcpyDeviceToDevice, stream);
  cudaMemcpyToSymbolAsync(ends, layers.ends, 4 * layers.count, 0, cudaMemcpyHostToDevice, stream);
  cudaMemsetAsync(out.mask, 0, 4 * wah::bitmap_words(n), stream);
  const warpbook::DeviceBuffer<uint32_t> starts(tile_count(n), stream);
  if (n > 0) mark<<<tile_count(n), kTileValues, 0, stream>>>(out.mask, x, n);
  tile_starts(starts.data(), out.kept, out.mask, n, stream);
  if (n > 0) gather<<<tile_count(n), kTileValues, 0, stream>>>(out, x, n, starts.data());
}
