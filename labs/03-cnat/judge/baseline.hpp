// Natural compression on the CPU: what the exercises are checked against and timed beside.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "cnat.hpp"

namespace cnat::baseline {

/// The 23 bits of x that say how far it lies above a power of two.
inline uint32_t mantissa_of(float x) {
  return std::bit_cast<uint32_t>(x) & kMantissaMask;
}

/// What a random byte is compared with.
inline uint32_t top_of_mantissa(float x) {
  return mantissa_of(x) >> (kMantissaBits - 8);
}

/// The value of one code.
inline float value_of(uint8_t code) {
  const uint32_t e = code & kLargestExponent;
  const uint32_t magnitude = e == 0 ? 0 : (e + kExponentOffset) << kMantissaBits;
  return std::bit_cast<float>((code & kSignBit) << 24 | magnitude);
}

/// The code of x when it is rounded away from zero (`up`) or towards it.
inline uint8_t code_of(float x, bool up) {
  const auto bits = std::bit_cast<uint32_t>(x);
  const int exponent = bits >> kMantissaBits & 0xFF;
  const int e = std::min(std::max(exponent + up - kExponentOffset, 0), int{kLargestExponent});
  return bits << 1 == 0 ? 0 : (bits >> 24 & kSignBit) | e;
}

/// Whether x is an infinity, a NaN, or at least 2^17 in magnitude.
inline bool saturates(float x) {
  return std::isnan(x) || std::abs(x) >= value_of(kLargestExponent);
}

/// The functions of cnat.hpp, on all cores. All spans of one call have the same size.
void decode(std::span<float> out, std::span<const uint8_t> codes);
void encode(std::span<uint8_t> codes, std::span<const float> x, std::span<const uint8_t> random);

/// Rounds value i with word i % 4 of Philox4x32-10's subsequence i / 4. That is one of many right
/// answers to exercise 4, so students' codes are judged by statistics.hpp and not against these.
void encode(std::span<uint8_t> codes, std::span<const float> x, uint64_t seed);

}  // namespace cnat::baseline
