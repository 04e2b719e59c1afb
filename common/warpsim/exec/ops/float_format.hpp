// Half, bf16, single and double precision as bits. A double holds any of their values exactly.
#pragma once

#include <cfenv>
#include <cstdint>
#include <initializer_list>

#include "warpsim/exec/instruction.hpp"

namespace warpsim::exec {

constexpr Type kFloat16{Type::Kind::kFloat, 16};
constexpr Type kFloat32{Type::Kind::kFloat, 32};

// A GPU's single-precision NaN results all have these bits.
constexpr uint32_t kSingleNan = 0x7FFFFFFF;

// A tf32 is a float whose other bits a tensor core ignores.
constexpr uint32_t kTensorFloatBits = 0xFFFFE000;

// `flush` turns a subnormal into a zero of its sign.
double unpack_float(Type type, uint64_t bits, bool flush = false);
// Rounds to options.type, then flushes and saturates as the options say.
uint64_t pack_float(const Options& options, double value);

// A double-precision NaN result is the first NaN among `sources`, made quiet, or else has fixed
// bits. Hosts differ in this, so it is not left to them. Any other `result` is returned as it is.
double propagate_nan(double result, std::initializer_list<double> sources);
// Conversions to and from double precision keep a NaN's sign and as much of its payload as fits.
uint64_t convert_nan(Type to, Type from, uint64_t bits);

// Sets the host's rounding mode while it lives. The compiler knows nothing of that, so the
// arithmetic must read and write volatile values to stay inside.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : changed_(rounding != Rounding::kNearest) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (changed_) std::fesetround(kModes[static_cast<int>(rounding)]);
  }
  ~RoundingScope() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

double round_to_integer(double value, Rounding rounding);

}  // namespace warpsim::exec
