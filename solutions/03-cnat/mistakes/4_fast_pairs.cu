// A valid answer: pairs of values, and one Philox sequence for each thread of a grid-stride loop.

#include <curand_kernel.h>

#include <algorithm>

#include "cnat.hpp"

using Philox = curandStatePhilox4_32_10_t;

__device__ uint8_t round_at_random(float x, Philox* state) {
  if (x == 0) return 0;
  const uint32_t bits = __float_as_uint(x);
  const bool up = curand_uniform(state) <= (bits & 0x7FFFFF) * 0x1p-23F;
  const int e = static_cast<int>(bits << 1 >> 24) + up - 17;
  return (bits >> 31) * 128 + max(0, min(e, 127));
}

__device__ float value_of(int code) {
  return __int_as_float((code / 128) << 31 | (code % 128 ? code % 128 + 17 : 0) << 23);
}

__global__ void encode(uint8_t* codes, const float* x, size_t n, size_t pairs, uint64_t seed) {
  const size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t stride = gridDim.x * blockDim.x;
  Philox state;
  curand_init(seed, thread, 0, &state);
  for (size_t i = thread; i < pairs; i += stride) {
    const float2 pair = reinterpret_cast<const float2*>(x)[i];
    const uint8_t first = round_at_random(pair.x, &state);
    reinterpret_cast<uint16_t*>(codes)[i] = first | round_at_random(pair.y, &state) << 8;
  }
  for (size_t i = 2 * pairs + thread; i < n; i += stride) codes[i] = round_at_random(x[i], &state);
}

__global__ void decode(float* out, const uint8_t* codes, size_t n, size_t pairs) {
  const size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t stride = gridDim.x * blockDim.x;
  for (size_t i = thread; i < pairs; i += stride) {
    reinterpret_cast<float2*>(out)[i] = {value_of(codes[2 * i]), value_of(codes[2 * i + 1])};
  }
  for (size_t i = 2 * pairs + thread; i < n; i += stride) out[i] = value_of(codes[i]);
}

size_t count_pairs(const void* floats, const void* codes, size_t n) {
  return reinterpret_cast<size_t>(floats) % 8 + reinterpret_cast<size_t>(codes) % 2 ? 0 : n / 2;
}

int blocks_for(size_t n) {
  return std::min(n / 384 + 1, size_t{600});
}

void cnat_encode_fast(uint8_t* codes, const float* x, size_t n, uint64_t seed,
                      cudaStream_t stream) {
  encode<<<blocks_for(n), 192, 0, stream>>>(codes, x, n, count_pairs(x, codes, n), seed);
}

void cnat_decode_fast(float* out, const uint8_t* codes, size_t n, cudaStream_t stream) {
  decode<<<blocks_for(n), 192, 0, stream>>>(out, codes, n, count_pairs(out, codes, n));
}
