// How far each approximate instruction may be from the exact value.
//
// The bounds are those in the notes on each instruction in the PTX ISA's sections "Floating-Point
// Instructions" and "Half Precision Floating-Point Instructions". It gives those of div, rcp and
// ex2.f32 in units in the last place; one unit counts here as a relative error of 2^-23. It gives
// none in double precision: rsqrt.approx.f64 is held to the single-precision bound, and the two
// .ftz.f64 forms, which read and write only 20 bits of the fraction, to 2^-19.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "instruction_operands.cuh"

inline double value_of(FloatFormat f, uint64_t bits) {
  const uint64_t magnitude = bits & (f.sign() - 1);
  const uint64_t fraction = magnitude % f.unit();
  const int exponent = static_cast<int>(magnitude / f.unit());
  const int bias = static_cast<int>(f.one() / f.unit()) + f.fraction_bits;
  double value = std::ldexp(exponent == 0 ? 2 * fraction : f.unit() + fraction, exponent - bias);
  if (magnitude >= f.infinity()) value = fraction == 0 ? INFINITY : NAN;
  return (bits & f.sign()) != 0 ? -value : value;
}

struct Promise {
  double exact;
  double error;  // Infinite where the ISA promises nothing.
};

inline Promise promise(std::string_view form, FloatFormat f, double x, double y) {
  const auto relative = [](double exact, double log2_error) {
    return Promise{exact, std::fabs(exact) * std::exp2(log2_error)};
  };
  const auto periodic = [&](double exact) {
    const double size = std::fabs(x) / M_PI;
    return Promise{exact, size <= 2 ? std::exp2(-20.5) : size <= 100 ? std::exp2(-14.7) : INFINITY};
  };
  const bool is_half = f.bits == 16;
  const bool is_coarse = form.find("ftz.f64") != std::string_view::npos;
  if (form.starts_with("div.approx") && std::fabs(y) > 0x1p126) {
    return {x * std::copysign(0.0, y), 0};  // NaN if x is infinite.
  }
  if (form.starts_with("div.approx") && y != 0 && std::fabs(y) < 0x1p-126) return {0, INFINITY};
  if (form.starts_with("div")) return relative(x / y, -22);
  if (form.starts_with("sqrt")) return relative(std::sqrt(x), -23);
  if (form.starts_with("rcp")) return relative(1 / x, is_coarse ? -19 : -23);
  if (form.starts_with("rsqrt")) return relative(1 / std::sqrt(x), is_coarse ? -19 : -22.9);
  if (form.starts_with("sin")) return periodic(std::sin(x));
  if (form.starts_with("cos")) return periodic(std::cos(x));
  if (form.starts_with("ex2")) return relative(std::exp2(x), is_half ? -9.9 : -22);
  if (form.starts_with("lg2")) {
    return x > 0.5 && x < 2 ? Promise{std::log2(x), 0x1p-22} : relative(std::log2(x), -22);
  }
  return is_half ? Promise{std::tanh(x), std::exp2(-10.987)} : relative(std::tanh(x), -11);
}

// Whether `result` is good enough for the approximate instruction `form` on the bits x and y.
inline bool is_within_bounds(std::string_view form, FloatFormat f, uint64_t x, uint64_t y,
                             uint64_t result) {
  const bool flushes = form.find(".ftz") != std::string_view::npos;
  const double least_normal = value_of(f, f.unit());
  const auto source = [&](uint64_t bits) {
    const double value = value_of(f, bits);
    return flushes && std::fabs(value) < least_normal ? value * 0 : value;
  };
  const auto [exact, error] = promise(form, f, source(x), source(y));
  const double found = value_of(f, result);
  if (std::isnan(exact)) return std::isnan(found);
  if (std::isinf(exact)) return found == exact;
  if (std::isinf(error)) return true;
  if (std::isinf(found)) {
    return std::fabs(exact) + error > value_of(f, f.infinity() - 1) && (found > 0) == (exact > 0);
  }
  if (found == 0 && flushes && std::fabs(exact) - error < least_normal) return true;
  // Among subnormals, errors count in their fixed last place.
  return std::fabs(found - exact) <= std::max(error, 2 * value_of(f, 1));
}
