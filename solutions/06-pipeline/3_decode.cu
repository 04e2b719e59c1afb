// Exercise 3: the decoder, which undoes the stages from last to first.
//
// The header gives the host every size, so it never waits. The one new kernel mirrors the gather
// of exercise 1: the same count of earlier bits now says where a value comes from.
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/todo.hpp"
#include "pipeline.hpp"
#include "tiles.cuh"

using namespace pipeline;
using warpbook::DeviceBuffer;

// BEGIN SOLUTION
//> // TODO: Write a kernel that gives each set bit's position the next value, and the others 0.
namespace {

// Writing the zeros here, and not with a memset before, stores each sector once and whole.
__global__ void spread_values(float* out, uint32_t n, const float* values, const uint32_t* mask,
                              const uint32_t* starts) {
  const uint32_t tile = tile_index();
  if (tile >= tile_count(n)) return;
  const uint32_t own_word = mask_word(mask, n, tile, lane_index());
  const uint32_t own_bit = 1u << lane_index();

  uint32_t row_start = starts[tile];
#pragma unroll 8
  for (uint32_t row = 0; row < kTileRows; ++row) {
    const uint32_t word = __shfl_sync(kAllLanes, own_word, row);
    const uint32_t place = row_start + __popc(word & (own_bit - 1));
    const uint32_t i = tile * kTileValues + row * kLanes + lane_index();
    if (i < n) out[i] = word & own_bit ? __ldg(&values[place]) : 0;
    row_start += __popc(word);
  }
}

void decode_values(float* values, const uint8_t* packet, Header header, cudaStream_t stream) {
  const ans::Item wanted{.bytes_offset = 0,
                         .n = header.kept,
                         .archive_offset = archive_offset(header.mask_words),
                         .archive_bytes = header.archive_bytes};
  const DeviceBuffer<ans::Item> item(1, stream);
  CUDA_CHECK(cudaMemcpyAsync(item.data(), &wanted, sizeof wanted, cudaMemcpyHostToDevice, stream));

  const DeviceBuffer<uint8_t> codes(header.kept, stream);
  const DeviceBuffer<uint32_t> damage(1, stream);  // Never read: the packet is known to be valid.
  const ans::Batch batch{item.data(), 1, header.kept, header.kept};
  ans_decompress(codes.data(), damage.data(), packet, batch, stream);
  cnat_decode_fast(values, codes.data(), header.kept, stream);
}

}  // namespace
// END SOLUTION

void pipeline_decode(float* out, const uint8_t* packet, Header header, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO: 1. Decompress the archive into codes, and decode those into the kept values.
  //> //       ans_decompress needs an ans::Item on the device, and scratch for its `damage`.
  //>
  //> // TODO: 2. Decompress the mask, and find where each of its tiles starts.
  //>
  //> // TODO: 3. Spread the values over `out`.
  //> warpbook::todo();
  const uint32_t n = header.n;
  if (n == 0) return;
  const DeviceBuffer<float> values(header.kept, stream);
  decode_values(values.data(), packet, header, stream);

  const DeviceBuffer<uint32_t> mask(wah::bitmap_words(n), stream);
  const DeviceBuffer<uint32_t> starts(tile_count(n), stream);
  const DeviceBuffer<uint32_t> total(1, stream);
  wah_decompress_fast(mask.data(), n, reinterpret_cast<const uint32_t*>(packet + kMaskOffset),
                      header.mask_words, stream);
  tile_starts(starts.data(), total.data(), mask.data(), n, stream);

  spread_values<<<tile_blocks(n), kThreads, 0, stream>>>(out, n, values.data(), mask.data(),
                                                         starts.data());
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
