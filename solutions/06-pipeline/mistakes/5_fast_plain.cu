// Sound, if slow: the least fusing that the exercise asks for, which is to round while gathering.
#include "device/buffer.hpp"
#include "tiles.cuh"

using namespace pipeline;
using warpbook::DeviceBuffer;

__global__ void mark(uint32_t* mask, const float* x, Layers layers, const float* rms,
                     const Settings* settings) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  const float size = i < layers.n() ? fabsf(x[i]) : 0;
  const bool keep = size > 0 && size >= settings->scale * rms[layers.find(i)];
  const uint32_t word = __ballot_sync(kAllLanes, keep);
  if (i % 32 == 0 && i < layers.n()) mask[i / 32] = word;
}

__device__ uint64_t mixed(uint64_t z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

__device__ uint8_t rounded(float value, uint64_t seed, uint32_t i) {
  const uint32_t bits = __float_as_uint(value);
  const bool up = mixed(mixed(seed) + i * 0x9E3779B97F4A7C15) >> 41 < (bits & 0x7FFFFF);
  return (value < 0 ? 128 : 0) | max(static_cast<int>(bits >> 23 & 255) + up - 17, 0);
}

__global__ void gather_rounded(uint8_t* codes, const float* x, uint32_t n, const uint32_t* mask,
                               const uint32_t* starts, const Settings* settings) {
  if (blockIdx.x >= tile_count(n)) return;
  const uint32_t own_bit = 1u << threadIdx.x;
  for (uint32_t row = 0, start = starts[blockIdx.x]; row < kTileRows; ++row) {
    const uint32_t word = mask_word(mask, n, blockIdx.x, row);
    const uint32_t i = blockIdx.x * kTileValues + row * 32 + threadIdx.x;
    const uint32_t place = start + __popc(word & (own_bit - 1));
    if (word & own_bit) codes[place] = rounded(x[i], settings->seed, i);
    start += __popc(word);
  }
}

__global__ void finish_front(uint8_t* packet, ans::Item* item, uint32_t n, const uint32_t* sizes) {
  *reinterpret_cast<Header*>(packet) = {.n = n, .kept = sizes[0], .mask_words = sizes[1]};
  for (size_t i = padding_offset(sizes[1]); i % 16 != 0; ++i) packet[i] = 0;
  *item = {0, sizes[0], archive_offset(sizes[1]), archive_room(sizes[0])};
}

static void queue(uint8_t* packet, const float* x, const Layers& layers, const Settings* settings,
                  cudaStream_t stream) {
  const uint32_t n = layers.n();
  const DeviceBuffer<float> rms(layers.count, stream);
  const DeviceBuffer<uint32_t> mask(wah::bitmap_words(n), stream);
  const DeviceBuffer<uint32_t> starts(tile_count(n), stream);
  const DeviceBuffer<uint32_t> sizes(2, stream);
  const DeviceBuffer<uint8_t> codes(n, stream);
  const DeviceBuffer<ans::Item> item(1, stream);
  layer_thresholds(rms.data(), x, layers, 1, stream);
  mark<<<n / 128 + 1, 128, 0, stream>>>(mask.data(), x, layers, rms.data(), settings);
  tile_starts(starts.data(), sizes.data(), mask.data(), n, stream);
  gather_rounded<<<tile_count(n) + 1, 32, 0, stream>>>(codes.data(), x, n, mask.data(),
                                                       starts.data(), settings);
  wah_compress_fast(reinterpret_cast<uint32_t*>(packet + kMaskOffset), sizes.data() + 1,
                    mask.data(), n, stream);
  finish_front<<<1, 1, 0, stream>>>(packet, item.data(), n, sizes.data());
  ans_compress(packet, &reinterpret_cast<Header*>(packet)->archive_bytes, codes.data(),
               {item.data(), 1, n, n}, kArchiveOptions, stream);
}

cudaGraphExec_t build_encoder(uint8_t* packet, const float* x, const Layers& layers,
                              const Settings* settings, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t encoder = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  queue(packet, x, layers, settings, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&encoder, graph);
  return encoder;
}
