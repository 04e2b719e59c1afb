// A valid answer: one launch fills a table of all 256 values, and a second looks the codes up.

#include "cnat.hpp"

__device__ float table[256];

__global__ void fill_table() {
  const int code = threadIdx.x;
  const float magnitude = code % 128 == 0 ? 0 : ldexpf(1, code % 128 - 110);
  table[code] = code < 128 ? magnitude : -magnitude;
}

__global__ void look_up(float* out, const uint8_t* codes, size_t n) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = table[codes[i]];
  }
}

void cnat_decode(float* out, const uint8_t* codes, size_t n, cudaStream_t stream) {
  fill_table<<<1, 256, 0, stream>>>();
  look_up<<<60, 96, 0, stream>>>(out, codes, n);
}
