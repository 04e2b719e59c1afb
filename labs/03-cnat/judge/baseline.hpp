// Natural compression on the CPU: what the exercises are checked against and timed beside.
#pragma once

#include <bit>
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
float value_of(uint8_t code);

/// The code of x when it is rounded away from zero (`up`) or towards it.
uint8_t code_of(float x, bool up);

/// Whether x is an infinity, a NaN, or at least 2^17 in magnitude.
bool saturates(float x);

/// The functions of cnat.hpp, on all cores. All spans of one call have the same size.
void decode(std::span<float> out, std::span<const uint8_t> codes);
void encode(std::span<uint8_t> codes, std::span<const float> x, std::span<const uint8_t> random);

/// Rounds value i with word i % 4 of Philox4x32-10's subsequence i / 4. That is one of many right
/// answers to exercise 4, so students' codes are judged by statistics.hpp and not against these.
void encode(std::span<uint8_t> codes, std::span<const float> x, uint64_t seed);

}  // namespace cnat::baseline
