// Valid: it keeps the header on the host, and builds the archive through a pointer of its own.
#include "device/buffer.hpp"
#include "pipeline.hpp"

using namespace pipeline;
using warpbook::DeviceBuffer;

template <typename T>
void wait_for(T& target, const T* source, cudaStream_t stream) {
  cudaMemcpyAsync(&target, source, sizeof target, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
}

Header pipeline_encode(uint8_t* packet, const float* x, const Layers& layers, Settings settings,
                       cudaStream_t stream) {
  Header header{.n = layers.n()};
  cudaMemsetAsync(packet, 0, packet_room(header.n), stream);
  const DeviceBuffer<float> floats(kMaxLayers + header.n, stream);
  const DeviceBuffer<uint32_t> words(4 + wah::bitmap_words(header.n), stream);
  float* const values = floats.data() + kMaxLayers;
  uint32_t* const mask = words.data() + 4;
  layer_thresholds(floats.data(), x, layers, settings.scale, stream);
  select_values({mask, values, words.data()}, x, layers, floats.data(), stream);
  wait_for(header.kept, words.data(), stream);

  const DeviceBuffer<uint8_t> codes(header.kept, stream);
  const DeviceBuffer<uint32_t> wah_words(wah::group_count(header.n), stream);
  cnat_encode_fast(codes.data(), values, header.kept, ~settings.seed, stream);
  wah_compress_fast(wah_words.data(), words.data(), mask, header.n, stream);
  wait_for(header.mask_words, words.data(), stream);
  cudaMemcpyAsync(packet + kMaskOffset, wah_words.data(), 4 * size_t{header.mask_words},
                  cudaMemcpyDeviceToDevice, stream);

  const ans::Item wanted{0, header.kept, 0, archive_room(header.kept)};
  const DeviceBuffer<ans::Item> item(1, stream);
  const DeviceBuffer<size_t> length(1, stream);
  cudaMemcpyAsync(item.data(), &wanted, sizeof wanted, cudaMemcpyHostToDevice, stream);
  ans_compress(packet + archive_offset(header.mask_words), length.data(), codes.data(),
               {item.data(), 1, header.kept, header.kept}, kArchiveOptions, stream);
  wait_for(header.archive_bytes, length.data(), stream);
  cudaMemcpyAsync(packet, &header, sizeof header, cudaMemcpyHostToDevice, stream);
  return header;
}
