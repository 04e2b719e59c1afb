// Exercise 5: the encoder as one CUDA graph, with its stages fused.
//
// - No value can be judged before its layer's RMS is known, so x is read twice. All else is small.
// - A graph's arguments are frozen when it is captured. Whatever changes between launches, such as
//   the seed or a size, must live in device memory, and grids are sized for the worst case.
//
// For full marks, reuse exercise 1 and round as you gather. The rest is for the leaderboard:
//
// - A warp packs its tile's survivors in shared memory before it rounds them. So Philox runs once
//   for every four survivors, and not for every value.
//
//   x --sum_squares--> sums --select_codes--> mask --wah_compress_fast-----------------> packet
//                                        \--> loose codes --gather_codes--ans_compress--/
#include <curand_kernel.h>

#include <cfloat>

#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "pipeline.hpp"
#include "tiles.cuh"

using namespace pipeline;
using warpbook::DeviceBuffer;

// BEGIN SOLUTION
//> // TODO: Write a kernel that rounds the kept values as it selects or gathers them, with the seed
//> // in *settings, and a small one that writes the ans::Item and the zeros from the header's sizes.
//> // Read the scale there too: call layer_thresholds with 1, and multiply in your kernel.
namespace {

constexpr uint32_t kChunkValues = 32768;  // What a block of sum_squares takes.

// One launch for all the layers. Atomics add in any order, but in double the difference almost
// never survives the rounding to a float threshold.
__global__ void sum_squares(double* sums, const float* x, const __grid_constant__ Layers layers) {
  const uint32_t first = blockIdx.x * kChunkValues;
  const uint32_t last = min(first + kChunkValues, layers.n());
  for (uint32_t begin = first, layer = layers.find(first); begin < last; ++layer) {
    const uint32_t end = min(layers.ends[layer], last);
    float sum = 0;
#pragma unroll 16
    for (uint32_t i = begin + threadIdx.x; i < end; i += kThreads) sum += x[i] * x[i];
    sum = warp_sum(sum);
    if (lane_index() == 0) atomicAdd(&sums[layer], double{sum});
    begin = end;
  }
}

// A lane's 32 values of a tile, one from each row.
struct Column {
  uint32_t first;
  float values[kTileRows];

  __device__ Column(const float* x, uint32_t n) : first(tile_index() * kTileValues + lane_index()) {
#pragma unroll
    for (uint32_t row = 0; row < kTileRows; ++row) {
      values[row] = first + row * kLanes < n ? x[size_t{first} + row * kLanes] : 0;
    }
  }

  // Here and below, bit r of the result stands for row r.
  __device__ uint32_t rows_before(uint32_t index) const {
    const uint32_t rows = index <= first ? 0 : (index - first + kLanes - 1) / kLanes;
    return rows >= kTileRows ? ~0u : (1u << rows) - 1;
  }

  __device__ uint32_t rows_reaching(float threshold) const {
    uint32_t rows = 0;
#pragma unroll
    for (uint32_t row = 0; row < kTileRows; ++row) {
      if (fabsf(values[row]) >= threshold) rows |= 1u << row;
    }
    return rows;
  }
};

// Asks once for each layer that the tile touches, which is nearly always one.
__device__ uint32_t kept_rows(const Column& column, const Layers& layers, const double* sums,
                              float scale) {
  const uint32_t tile_begin = tile_index() * kTileValues;
  const uint32_t tile_end = min(tile_begin + kTileValues, layers.n());
  uint32_t kept = 0;
  for (uint32_t begin = tile_begin, layer = layers.find(begin); begin < tile_end; ++layer) {
    const uint32_t end = layers.ends[layer];
    const float rms = sqrtf(static_cast<float>(sums[layer]) / max(layers.size(layer), 1u));
    // No zero reaches the smallest positive float, so zeros need no test of their own.
    const float threshold = fmaxf(scale * rms, FLT_TRUE_MIN);
    kept |= column.rows_reaching(threshold) & column.rows_before(end) & ~column.rows_before(begin);
    begin = end;
  }
  return kept;
}

// Lab 3's rounding for a survivor, which is never zero and cannot saturate.
__device__ uint8_t round_survivor(float value, uint32_t random) {
  const uint32_t bits = __float_as_uint(value) + (random & cnat::kMantissaMask);
  const int exponent = bits >> cnat::kMantissaBits & 0xFF;
  return (bits >> 24 & cnat::kSignBit) | max(exponent - cnat::kExponentOffset, 0);
}

constexpr uint32_t kTileQuads = kTileValues / 4;

// Writes the mask, and each tile's codes at the start of that tile's own stretch of `loose`.
__global__ void __launch_bounds__(kThreads)
    select_codes(uint32_t* mask, uchar4* loose, const float* x,
                 const __grid_constant__ Layers layers, const double* sums,
                 const Settings* settings) {
  const uint32_t tile = tile_index();
  const uint32_t n = layers.n();
  if (tile >= tile_count(n)) return;
  const Column column(x, n);
  const uint32_t kept = kept_rows(column, layers, sums, settings->scale);

  __shared__ float4 quads[kWarps][kTileQuads];
  float* const survivors = reinterpret_cast<float*>(quads[warp_index()]);
  const uint32_t lower_lanes = (1u << lane_index()) - 1;
  uint32_t count = 0;
  uint32_t own_word = 0;
#pragma unroll
  for (uint32_t row = 0; row < kTileRows; ++row) {
    const bool keep = kept >> row & 1;
    const uint32_t word = __ballot_sync(kAllLanes, keep);
    if (keep) survivors[count + __popc(word & lower_lanes)] = column.values[row];
    if (lane_index() == row) own_word = word;
    count += __popc(word);
  }
  const uint32_t word_index = tile * kTileRows + lane_index();
  if (word_index < wah::bitmap_words(n)) mask[word_index] = own_word;

  const uint32_t quad_count = (count + 3) / 4;
  if (count + lane_index() < 4 * quad_count) survivors[count + lane_index()] = 0;
  __syncwarp();  // Lanes round values that other lanes put there.

  for (uint32_t quad = lane_index(); quad < quad_count; quad += kLanes) {
    const uint32_t place = tile * kTileQuads + quad;
    curandStatePhilox4_32_10_t state;
    curand_init(settings->seed, /*subsequence=*/place, /*offset=*/0, &state);
    const uint4 r = curand4(&state);
    const float4 v = quads[warp_index()][quad];
    loose[place] = make_uchar4(round_survivor(v.x, r.x), round_survivor(v.y, r.y),
                               round_survivor(v.z, r.z), round_survivor(v.w, r.w));
  }
}

// Closes the gaps between the tiles' codes.
__global__ void gather_codes(uint8_t* codes, const uint8_t* loose, const uint32_t* starts,
                             const uint32_t* total, uint32_t tiles) {
  const uint32_t tile = tile_index();
  if (tile >= tiles) return;
  const uint32_t start = starts[tile];
  const uint32_t count = (tile + 1 < tiles ? starts[tile + 1] : *total) - start;
#pragma unroll 4
  for (uint32_t i = lane_index(); i < count; i += kLanes) {
    codes[start + i] = __ldg(&loose[tile * kTileValues + i]);
  }
}

// One thread does here what exercise 2 needed the host for.
__global__ void plan_archive(uint8_t* packet, ans::Item* item, uint32_t n) {
  Header& header = *reinterpret_cast<Header*>(packet);
  header = {.n = n, .kept = header.kept, .mask_words = header.mask_words};
  const size_t archive = archive_offset(header.mask_words);
  for (size_t i = padding_offset(header.mask_words); i < archive; ++i) packet[i] = 0;
  *item = {0, header.kept, archive, archive_room(header.kept)};
}

// Writes the mask, the codes side by side, and their number.
void queue_selection(uint32_t* mask, uint8_t* codes, uint32_t* kept, const float* x,
                     const Layers& layers, const Settings* settings, cudaStream_t stream) {
  const uint32_t n = layers.n();
  const uint32_t tiles = tile_count(n);
  if (n == 0) return tile_starts(nullptr, kept, mask, 0, stream);
  const DeviceBuffer<double> sums(layers.count, stream);
  const DeviceBuffer<uchar4> loose(tiles * kTileQuads, stream);
  const DeviceBuffer<uint32_t> starts(tiles, stream);

  CUDA_CHECK(cudaMemsetAsync(sums.data(), 0, sums.bytes(), stream));
  sum_squares<<<warpbook::ceil_div(n, kChunkValues), kThreads, 0, stream>>>(sums.data(), x, layers);
  select_codes<<<tile_blocks(n), kThreads, 0, stream>>>(mask, loose.data(), x, layers, sums.data(),
                                                        settings);
  tile_starts(starts.data(), kept, mask, n, stream);
  gather_codes<<<tile_blocks(n), kThreads, 0, stream>>>(
      codes, reinterpret_cast<const uint8_t*>(loose.data()), starts.data(), kept, tiles);
}

// The buffers are freed when this returns, and so within the capture, as a graph requires of
// memory that it is to allocate afresh at each launch.
void queue_encoder(uint8_t* packet, const float* x, const Layers& layers, const Settings* settings,
                   cudaStream_t stream) {
  const uint32_t n = layers.n();
  auto* const header = reinterpret_cast<Header*>(packet);
  const DeviceBuffer<uint32_t> mask(wah::bitmap_words(n), stream);
  const DeviceBuffer<uint8_t> codes(n, stream);
  const DeviceBuffer<ans::Item> item(1, stream);

  queue_selection(mask.data(), codes.data(), &header->kept, x, layers, settings, stream);
  wah_compress_fast(reinterpret_cast<uint32_t*>(packet + kMaskOffset), &header->mask_words,
                    mask.data(), n, stream);
  plan_archive<<<1, 1, 0, stream>>>(packet, item.data(), n);
  const ans::Batch at_most{.items = item.data(), .count = 1, .longest = n, .span = n};
  ans_compress(packet, &header->archive_bytes, codes.data(), at_most, kArchiveOptions, stream);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace
// END SOLUTION

cudaGraphExec_t build_encoder(uint8_t* packet, const float* x, const Layers& layers,
                              const Settings* settings, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: Begin a capture on `stream`, queue every stage, end the capture, and instantiate.
  //> warpbook::todo();
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue_encoder(packet, x, layers, settings, stream);
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t encoder = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&encoder, graph));
  CUDA_CHECK(cudaGraphDestroy(graph));
  return encoder;
  // END SOLUTION
}
