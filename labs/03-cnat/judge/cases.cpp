#include "cases.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "codec.hpp"
#include "data/floats.hpp"

namespace cnat {

std::vector<float> usual_values(warpbook::Trial& trial) {
  if (trial.input.empty()) return trial.random.normal(trial.n);
  std::vector<float> values = warpbook::read_floats(trial.input).values;
  trial.n = values.size();
  return values;
}

std::vector<float> special_values(warpbook::Trial& trial) {
  using Limits = std::numeric_limits<float>;
  // The last has every bit set, so that rounding it up by addition carries into the sign.
  static constexpr std::array kSpecial{0.0F,
                                       Limits::infinity(),
                                       Limits::quiet_NaN(),
                                       Limits::max(),
                                       Limits::min(),
                                       Limits::denorm_min(),
                                       0x1.FFFFFEp-111F,
                                       0x1p-110F,
                                       0x1.8p-110F,
                                       0x1p-109F,
                                       1.0F,
                                       0x1.FFFFFEp0F,
                                       0x1.FFFFFEp16F,
                                       0x1p17F,
                                       0x1.FFFFFEp17F,
                                       std::bit_cast<float>(0x7FFFFFFFU)};
  return trial.random.generate(trial.n, [](uint64_t bits) {
    const auto pattern = std::bit_cast<float>(static_cast<uint32_t>(bits));
    const size_t pick = (bits >> 32) % (2 * kSpecial.size());
    return pick < kSpecial.size() ? std::copysign(kSpecial[pick], pattern) : pattern;
  });
}

}  // namespace cnat

warpbook::LabCases warpbook::lab_cases() {
  std::vector<Case> fast = cnat::fast_encode_cases();
  for (Case& decoding : cnat::fast_decode_cases()) fast.push_back(std::move(decoding));
  return {.lab = "03-cnat",
          .exercises = {{"1_decode", cnat::decode_cases()},
                        {"2_encode", cnat::encode_cases()},
                        {"3_curand", cnat::curand_cases()},
                        {"4_fast", fast}},
          .compress = cnat::compress,
          .decompress = cnat::decompress};
}
