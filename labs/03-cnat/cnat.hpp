// Lab 3: natural compression. A float is rounded at random to one of the two powers of two around
// it, and the result is kept in one byte, its code:
//
//   bit 7      the sign
//   bits 0-6   e: the magnitude is 0 for e = 0, and otherwise 2^(e - 110)
//
// To encode, take the float's biased exponent, add 1 if it rounds up, subtract 17, clamp to 0..127
// and keep the sign. Three things follow that are easy to miss:
//   - Code 128 is -0. Tiny negative values get it, but +0 and -0 themselves both encode as 0.
//   - Infinities, NaNs and anything from 2^17 up saturate: e = 127, with their sign.
//   - A power of two never rounds up.
//
// All pointers are device pointers, aligned only as their type demands unless stated. Work is
// queued on `stream`. Any n from 0 up must work. Outputs hold arbitrary values on entry.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace cnat {

inline constexpr int kMantissaBits = 23;
inline constexpr uint32_t kMantissaMask = (1u << kMantissaBits) - 1;

inline constexpr uint32_t kSignBit = 0x80;     // Of a code.
inline constexpr int kLargestExponent = 0x7F;  // Also the mask of a code's e.
inline constexpr int kExponentOffset = 17;     // A float's biased exponent, less the code's e.

}  // namespace cnat

/// Exercise 1. Sets out[i] to the value of codes[i], bit for bit.
void cnat_decode(float* out, const uint8_t* codes, size_t n, cudaStream_t stream);

/// Exercise 2. Sets codes[i] to the code of x[i], rounding up when random[i] is less than the top
/// 8 bits of the mantissa.
void cnat_encode(uint8_t* codes, const float* x, const uint8_t* random, size_t n,
                 cudaStream_t stream);

/// Exercise 3. As cnat_encode, with random bytes that cuRAND's host API first writes into `codes`.
/// cuRAND writes 32-bit words, so `codes` is 4-byte aligned and has room for n rounded up to a
/// multiple of 4; the spare bytes may be left holding anything. The same seed gives the same codes,
/// and different seeds (all 64 bits count) give independent ones.
void cnat_encode_curand(uint8_t* codes, const float* x, size_t n, uint64_t seed,
                        cudaStream_t stream);

/// Exercise 4. Sets codes[i] to the code of x[i], rounding up with probability mantissa / 2^23,
/// independently for each i. Seeds work as in exercise 3. `codes` has exactly n bytes. Must be
/// right for any alignment, and fast when both pointers are 16-byte aligned.
void cnat_encode_fast(uint8_t* codes, const float* x, size_t n, uint64_t seed, cudaStream_t stream);

/// Exercise 4. As cnat_decode, and fast when both pointers are 16-byte aligned.
void cnat_decode_fast(float* out, const uint8_t* codes, size_t n, cudaStream_t stream);
