// A mistake: the codes go to the host, which decodes them.

#include <cmath>
#include <vector>

#include "cnat.hpp"

void cnat_decode(float* out, const uint8_t* codes, size_t n, cudaStream_t stream) {
  std::vector<uint8_t> h_codes(n);
  std::vector<float> h_out(n);
  cudaMemcpyAsync(h_codes.data(), codes, n, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  for (size_t i = 0; i < n; ++i) {
    const int e = h_codes[i] % 128;
    h_out[i] = (h_codes[i] < 128 ? 1 : -1) * (e == 0 ? 0 : std::ldexp(1.0F, e - 110));
  }
  cudaMemcpyAsync(out, h_out.data(), n * sizeof(float), cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
}
