// Judges codes that were rounded at random, where there is no one right answer to compare with.
//
// Each test counts independent yes-or-no events, such as "value i rounded up". For N of them with
// mean chance p, the chance of a share q or one further from p on that side is at most
// exp(-N D(q, p)), where D is the Kullback-Leibler divergence (Hoeffding 1963, theorem 1). That
// holds for any N and for unequal chances, where a normal approximation would not. A count is
// refused when the bound is below 10^-12 / 2, so a test fails a right answer, on one side or the
// other, at most once in 10^12 runs.
//
// find_bias makes up to 35 tests, find_dependence 1,025 and find_correlation 2,051. One exercise
// makes fewer than 20,000 in all, so it fails a right answer less than once in 50 million runs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cnat {

/// What is wrong, in words for the student, or nothing.
using Fault = std::optional<std::string>;

/// Whether `hits` of `trials` independent events, with the given mean chance, could be luck.
bool plausible(uint64_t hits, uint64_t trials, double chance);

/// Finds values that round up too often or too seldom, when the top `random_bits` bits of the
/// mantissa should set the chance. Looks at all values together, and then by sign, by position
/// and by mantissa, so that opposite errors cannot cancel.
Fault find_bias(std::span<const float> x, std::span<const uint8_t> codes, int random_bits);

/// Given, for many places, the mantissa at which the rounding turns from down to up, counts the
/// low bits that are the same in all, if that cannot be luck. Each is a fair coin if the random
/// numbers have 23 bits.
int count_ignored_bits(std::span<const uint32_t> thresholds);

/// Like that, for places that are too few for it: counts the low bits that are zeros in all of
/// them, or ones in all of them, if that cannot be luck.
int count_constant_bits(std::span<const uint32_t> thresholds);

/// The value whose rounding is a fair coin. Its code is kHeads when it rounds up.
inline constexpr float kCoin = 1.5F;
inline constexpr uint8_t kHeads = 111;

/// Given the codes of many kCoins, finds neighbours that round together or oppositely, and a
/// sequence that starts again anywhere.
Fault find_dependence(std::span<const uint8_t> coins);

/// Given the codes of as many kCoins under two seeds, finds a likeness, shifted or not.
Fault find_correlation(std::span<const uint8_t> first, std::span<const uint8_t> second);

}  // namespace cnat
