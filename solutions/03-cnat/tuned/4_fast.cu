// Exercise 4, tuned for speed. Read the plain answer, ../4_fast.cu, first. The codes are the same.
//
// On a GPU with very fast memory, the plain answer is no longer as fast as a copy:
// - The encoder runs out of integer instructions. So the float units do the upper clamp, and the
//   four signs of a group are handled together.
// - The decoder has too few loads in flight. More groups for each thread would scatter its stores,
//   so each block asks for the codes of a later block to be brought into the L2 cache instead.
#include <curand_kernel.h>

#include "cnat.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"

namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kGroup = 4;
constexpr unsigned kGroupsPerThread = 4;

__device__ uint32_t exponent_of(float x, uint32_t random) {
  constexpr float kLargest = 0x1p17F;  // It never rounds up. fminf prefers it to a NaN.
  const uint32_t sum = __float_as_uint(fminf(fabsf(x), kLargest)) + (random & cnat::kMantissaMask);
  return max(static_cast<int>(sum >> cnat::kMantissaBits) - cnat::kExponentOffset, 0);
}

// Its top bit is the code's sign. Clearing the lowest set bit turns -0 into +0.
__device__ uint32_t sign_of(float x) {
  return __float_as_uint(x) & (__float_as_uint(x) - 1);
}

// Returns the four codes of a group, the first in the lowest byte.
__device__ uint32_t encode_group(float4 x, uint64_t seed, size_t group) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, /*subsequence=*/group, /*offset=*/0, &state);
  const uint4 r = curand4(&state);
  const uint32_t exponents = exponent_of(x.x, r.x) + (exponent_of(x.y, r.y) << 8) +
                             (exponent_of(x.z, r.z) << 16) + (exponent_of(x.w, r.w) << 24);
  const uint32_t top_bytes = __byte_perm(__byte_perm(sign_of(x.x), sign_of(x.y), 0x73),
                                         __byte_perm(sign_of(x.z), sign_of(x.w), 0x73), 0x5410);
  return exponents | (top_bytes & cnat::kSignBit * 0x01010101);
}

__device__ float decode(uint8_t code) {
  const uint32_t e = code & cnat::kLargestExponent;
  const uint32_t exponent = e == 0 ? 0 : e + cnat::kExponentOffset;
  return __uint_as_float((code & cnat::kSignBit) << 24 | exponent << cnat::kMantissaBits);
}

// Takes whole blocks of groups only, and so needs no bounds check.
__global__ void encode_wide(uint32_t* codes, const float4* x, uint64_t seed) {
  const size_t first = size_t{blockIdx.x} * kThreads * kGroupsPerThread + threadIdx.x;
  float4 values[kGroupsPerThread];
#pragma unroll
  for (size_t k = 0; k < kGroupsPerThread; ++k) values[k] = x[first + k * kThreads];
#pragma unroll
  for (size_t k = 0; k < kGroupsPerThread; ++k) {
    codes[first + k * kThreads] = encode_group(values[k], seed, first + k * kThreads);
  }
}

// Takes the values from `start` on, with a thread for each group and at any alignment.
__global__ void encode_narrow(uint8_t* codes, const float* x, size_t start, size_t n,
                              uint64_t seed) {
  const size_t i = start + (size_t{blockIdx.x} * kThreads + threadIdx.x) * kGroup;
  if (i >= n) return;
  const auto at = [&](unsigned k) { return i + k < n ? x[i + k] : 0; };
  const uint32_t four = encode_group({at(0), at(1), at(2), at(3)}, seed, i / kGroup);
  for (unsigned k = 0; k < kGroup && i + k < n; ++k) codes[i + k] = four >> 8 * k;
}

__global__ void decode_wide(float4* out, const uchar4* codes, size_t groups, unsigned ahead) {
  const size_t first = size_t{blockIdx.x} * kThreads;
  if (first + threadIdx.x >= groups) return;
  const uchar4 c = codes[first + threadIdx.x];
  constexpr unsigned kLineGroups = 128 / sizeof(uchar4);
  const size_t later = first + ahead + size_t{threadIdx.x} * kLineGroups;
  if (threadIdx.x < kThreads / kLineGroups && later < groups) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(codes + later));
  }
  __stcs(&out[first + threadIdx.x], {decode(c.x), decode(c.y), decode(c.z), decode(c.w)});
}

__global__ void decode_narrow(float* out, const uint8_t* codes, size_t start, size_t n) {
  const size_t i = start + size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < n) out[i] = decode(codes[i]);
}

size_t count_wide_groups(const float* values, const uint8_t* codes, size_t n) {
  const bool aligned = reinterpret_cast<uintptr_t>(values) % sizeof(float4) == 0 &&
                       reinterpret_cast<uintptr_t>(codes) % sizeof(uchar4) == 0;
  return aligned ? n / kGroup : 0;
}

// How many threads the GPU runs at once.
unsigned resident_threads() {
  int device = 0;
  int each = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&each, cudaDevAttrMaxThreadsPerMultiProcessor, device));
  return each * warpbook::multiprocessor_count();
}

}  // namespace

void cnat_encode_fast(uint8_t* codes, const float* x, size_t n, uint64_t seed,
                      cudaStream_t stream) {
  constexpr size_t kBlockGroups = size_t{kThreads} * kGroupsPerThread;
  const size_t blocks = count_wide_groups(x, codes, n) / kBlockGroups;
  if (blocks > 0) {
    encode_wide<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<uint32_t*>(codes),
                                                 reinterpret_cast<const float4*>(x), seed);
  }
  if (const size_t done = blocks * kBlockGroups * kGroup; done < n) {
    const size_t narrow_blocks = warpbook::ceil_div(n - done, size_t{kThreads} * kGroup);
    encode_narrow<<<narrow_blocks, kThreads, 0, stream>>>(codes, x, done, n, seed);
  }
  CUDA_CHECK(cudaGetLastError());
}

void cnat_decode_fast(float* out, const uint8_t* codes, size_t n, cudaStream_t stream) {
  const size_t groups = count_wide_groups(out, codes, n);
  if (groups > 0) {
    decode_wide<<<warpbook::ceil_div(groups, kThreads), kThreads, 0, stream>>>(
        reinterpret_cast<float4*>(out), reinterpret_cast<const uchar4*>(codes), groups,
        resident_threads());
  }
  if (const size_t done = groups * kGroup; done < n) {
    decode_narrow<<<warpbook::ceil_div(n - done, kThreads), kThreads, 0, stream>>>(out, codes, done,
                                                                                   n);
  }
  CUDA_CHECK(cudaGetLastError());
}
