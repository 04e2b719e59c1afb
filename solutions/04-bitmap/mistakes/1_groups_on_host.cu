// The right groups, made on the host.
#include <vector>

#include "bitmap.hpp"
#include "device/check.hpp"

void wah_groups(uint32_t* groups, const uint32_t* bitmap, size_t bits, cudaStream_t stream) {
  if (bits == 0) return;
  std::vector<uint32_t> in(wah::bitmap_words(bits));
  std::vector<uint32_t> out(wah::group_count(bits));
  CUDA_CHECK(cudaMemcpyAsync(in.data(), bitmap, 4 * in.size(), cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  for (size_t i = 0; i < bits; ++i) out[i / 31] |= (in[i / 32] >> i % 32 & 1) << i % 31;
  CUDA_CHECK(cudaMemcpyAsync(groups, out.data(), 4 * out.size(), cudaMemcpyHostToDevice, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
}
