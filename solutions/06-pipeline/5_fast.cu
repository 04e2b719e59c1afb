// Exercise 5: the encoder as one CUDA graph.
//
// A graph's arguments are frozen when it is captured, and nothing can be waited for. So whatever
// changes between launches must be read from device memory: the scale, the seed and the sizes.
// Three small kernels do that, and the functions of earlier exercises do the rest.
//
//   x --layer_thresholds--> RMS --mark_values--> mask --wah_compress_fast--------------> packet
//                                                  \--gather_codes--> codes --ans_compress--/

// BEGIN SOLUTION
//> // TODO: When you reach the rounding, include <curand_kernel.h>.
#include <curand_kernel.h>
// END SOLUTION

#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "pipeline.hpp"
#include "tiles.cuh"

using namespace pipeline;
using warpbook::DeviceBuffer;

// Writes the mask, with a warp for each tile. A layer's threshold is its RMS times the scale.
__global__ void mark_values(uint32_t* mask, const float* x, const __grid_constant__ Layers layers,
                            const float* rms, const Settings* settings) {
  // BEGIN SOLUTION
  //> // TODO 1: Walk down the tile's rows, as in exercise 1. A ballot makes one word of the mask.
  const uint32_t n = layers.n();
  const uint32_t tile = tile_index();
  if (tile >= tile_count(n)) return;
  const float scale = settings->scale;
  uint32_t layer = layers.find(tile * kTileValues);
  uint32_t own_word = 0;
  for (uint32_t row = 0; row < kTileRows; ++row) {
    const uint32_t i = tile * kTileValues + row * kLanes + lane_index();
    // A lane past the end stays for the ballot. It votes no, which clears the mask's unused bits.
    const float magnitude = i < n ? fabsf(x[i]) : 0;
    while (i < n && i >= layers.ends[layer]) ++layer;
    const uint32_t word =
        __ballot_sync(kAllLanes, magnitude != 0 && magnitude >= scale * rms[layer]);
    if (lane_index() == row) own_word = word;
  }
  const uint32_t index = tile * kTileRows + lane_index();
  if (index < wah::bitmap_words(n)) mask[index] = own_word;
  // END SOLUTION
}

// BEGIN SOLUTION
// Returns lab 3's code for a value that is not zero and too small to saturate.
__device__ uint8_t round_value(float value, uint32_t random) {
  // A mantissa m plus 23 random bits carries into the exponent with probability m / 2^23, which is
  // exactly the probability with which the value must round up.
  const uint32_t bits = __float_as_uint(value) + (random & cnat::kMantissaMask);
  const int exponent = bits >> cnat::kMantissaBits & 0xFF;
  return (bits >> 24 & cnat::kSignBit) | max(exponent - cnat::kExponentOffset, 0);
}

// END SOLUTION
// Exercise 1's gather, with a warp for each tile. It rounds each kept value as it moves it, so the
// value is stored as one byte and never as a float.
__global__ void gather_codes(uint8_t* codes, const float* x, uint32_t n, const uint32_t* mask,
                             const uint32_t* starts, const Settings* settings) {
  // BEGIN SOLUTION
  //> // TODO 2: Bring your gather, and round as in lab 3's exercise 4, with settings->seed.
  const uint32_t tile = tile_index();
  if (tile >= tile_count(n)) return;
  // Each thread has a Philox subsequence of its own, so all values round independently.
  curandStatePhilox4_32_10_t state;
  curand_init(settings->seed, /*subsequence=*/tile * kLanes + lane_index(), /*offset=*/0, &state);

  const uint32_t own_bit = 1u << lane_index();
  uint32_t row_start = starts[tile];
  for (uint32_t row = 0; row < kTileRows; ++row) {
    const uint32_t word = mask_word(mask, n, tile, row);
    const uint32_t i = tile * kTileValues + row * kLanes + lane_index();
    const uint32_t place = row_start + __popc(word & (own_bit - 1));
    const uint32_t random = curand(&state);  // All lanes draw, so that they run Philox together.
    if (word & own_bit) codes[place] = round_value(x[i], random);
    row_start += __popc(word);
  }
  // END SOLUTION
}

// One thread does here what exercise 2 needed the host for. The packet's header already holds
// `kept` and `mask_words`.
__global__ void plan_archive(uint8_t* packet, ans::Item* item, uint32_t n) {
  // BEGIN SOLUTION
  //> // TODO 3: Fill in the rest of the header, the zeros after the mask, and *item.
  Header& header = *reinterpret_cast<Header*>(packet);
  header = {.n = n, .kept = header.kept, .mask_words = header.mask_words};
  const size_t archive = archive_offset(header.mask_words);
  for (size_t i = padding_offset(header.mask_words); i < archive; ++i) packet[i] = 0;
  *item = {.bytes_offset = 0,
           .n = header.kept,
           .archive_offset = archive,
           .archive_bytes = archive_room(header.kept)};
  // END SOLUTION
}

// Queues every stage on `stream`. The scratch buffers are freed when this function returns, which
// is within the capture. So the graph allocates and frees them at each launch.
void queue_encoder(uint8_t* packet, const float* x, const Layers& layers, const Settings* settings,
                   cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 4: Take scratch memory for the worst case, in which all n values are kept. Call
  //> // layer_thresholds with a scale of 1 to get each layer's RMS. Then queue mark_values,
  //> // tile_starts, gather_codes, wah_compress_fast, plan_archive and ans_compress.
  const uint32_t n = layers.n();
  auto* const header = reinterpret_cast<Header*>(packet);
  const DeviceBuffer<float> rms(layers.count, stream);
  const DeviceBuffer<uint32_t> mask(wah::bitmap_words(n), stream);
  const DeviceBuffer<uint32_t> starts(tile_count(n), stream);
  const DeviceBuffer<uint8_t> codes(n, stream);
  const DeviceBuffer<ans::Item> item(1, stream);

  // An empty gradient still has a packet, but a launch of 0 blocks is an error.
  layer_thresholds(rms.data(), x, layers, /*scale=*/1, stream);
  if (n > 0) {
    mark_values<<<tile_blocks(n), kThreads, 0, stream>>>(mask.data(), x, layers, rms.data(),
                                                         settings);
  }
  tile_starts(starts.data(), &header->kept, mask.data(), n, stream);
  if (n > 0) {
    gather_codes<<<tile_blocks(n), kThreads, 0, stream>>>(codes.data(), x, n, mask.data(),
                                                          starts.data(), settings);
  }
  wah_compress_fast(reinterpret_cast<uint32_t*>(packet + kMaskOffset), &header->mask_words,
                    mask.data(), n, stream);
  plan_archive<<<1, 1, 0, stream>>>(packet, item.data(), n);

  // The host never learns how many values are kept, but a batch needs only upper bounds.
  const ans::Batch batch{.items = item.data(), .count = 1, .longest = n, .span = n};
  ans_compress(packet, &header->archive_bytes, codes.data(), batch, kArchiveOptions, stream);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

cudaGraphExec_t build_encoder(uint8_t* packet, const float* x, const Layers& layers,
                              const Settings* settings, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> // TODO 5: Begin a capture on `stream`, call queue_encoder, end the capture, and instantiate.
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
