// Data whose dot product shows a single lost element, and the check of that product.
#pragma once

#include <fmt/format.h>

#include <bit>

#include "baseline.hpp"
#include "exercise/cases.hpp"

namespace reductions {

using warpbook::is_close;
using Floats = std::vector<float>;

// Up to here, dot_tolerance() is below the smallest product of two real_values().
inline constexpr size_t kLargestRealSize = 20000;

// Among more products than this, one would match the error by chance.
inline constexpr size_t kMostToGuess = 300;

// What an output holds on entry. It is hundreds of millions, far from any sum here.
inline constexpr float kJunk = std::bit_cast<float>(0x01010101U * warpbook::protocol::kJunkByte);

// A sum has no wrong element to point at, but it may be the right sum of the wrong elements.
inline std::string guess_cause(const Floats& x, const Floats& y, float actual, bool is_whole) {
  if (is_close(actual, kJunk, 0.1 * std::abs(kJunk))) {
    return "It still holds the junk that it held on entry, or that plus your sum. Clear it, or "
           "overwrite it.";
  }
  if (!(std::abs(actual) < std::abs(kJunk))) {
    return "Such a value usually comes from memory that nothing wrote.";
  }
  if (actual == 0) {
    return "Nothing was added to it, or it was cleared afterwards, or the sum is kept in an int.";
  }
  // Whole numbers would match a wrong guess by chance.
  if (is_whole) return "";
  const double close = 1e-6 * std::sqrt(x.size());
  const double expected = baseline::dot(x, y);
  double head = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    const double product = double{x[i]} * y[i];
    if (i > 0 && i % 4 == 0 && is_close(actual, head, close)) {
      return fmt::format("That is the sum of the first {} products only.", i);
    }
    if (x.size() <= kMostToGuess && is_close(actual, expected - product, close)) {
      return fmt::format(
          "That is the sum without product {}. Does the loop reach it? Does the tree, which needs\n"
          "a width that is a power of two?",
          i);
    }
    head += product;
  }
  return "";
}

// Of either sign, with magnitudes from 0.5 to 1 and every bit of the mantissa in use.
inline Floats real_values(warpbook::Random& random, size_t n) {
  return random.generate(n, [](uint64_t bits) {
    const auto magnitude = static_cast<float>(0.5 + warpbook::unit_interval(bits) / 2);
    return bits % 2 == 0 ? magnitude : -magnitude;
  });
}

// From -3 to 3, but never 0. Sums of their products stay far below 2^24, where a float is exact, so
// every order of summation gives the same answer and a single lost element shows at any n.
inline Floats whole_values(warpbook::Random& random, size_t n) {
  return random.generate(n, [](uint64_t bits) {
    const int pick = static_cast<int>(bits % 6);
    return static_cast<float>(pick < 3 ? pick - 3 : pick - 2);
  });
}

inline void expect_sum(const Floats& x, const Floats& y, float actual, warpbook::Trial& trial) {
  const double expected = baseline::dot(x, y);
  if (!trial.input.empty()) trial.note(fmt::format("x . x = {:.7g}", expected));
  const bool is_whole =
      trial.input.empty() && std::ranges::all_of(x, [](float v) { return v == std::trunc(v); });
  const double tolerance = is_whole ? 0 : baseline::dot_tolerance(x, y);
  if (is_close(actual, expected, tolerance)) return;
  const std::string allowance =
      x.empty()  ? "The sum of no products is 0."
      : is_whole ? "These products are small whole numbers, so the sum is exact in any order."
                 : fmt::format("Rounding explains a difference of up to {:.2g}.", tolerance);
  throw warpbook::Failure(fmt::format("the result is {}, expected {}\n{}\n{}", actual,
                                      static_cast<float>(expected), allowance,
                                      guess_cause(x, y, actual, is_whole)));
}

inline void expect_norm(const Floats& x, float actual) {
  const double norm = std::sqrt(baseline::dot(x, x));
  const double tolerance = norm == 0 ? 0 : baseline::dot_tolerance(x, x) / norm;
  if (is_close(actual, norm, tolerance)) return;
  const bool is_square = is_close(std::sqrt(actual), norm, tolerance);
  throw warpbook::Failure(
      fmt::format("the norm is {}, expected {}\n{}", actual, static_cast<float>(norm),
                  is_square ? "That is the sum of the squares: take its square root." : ""));
}

}  // namespace reductions
