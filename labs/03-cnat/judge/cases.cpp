// The cases of lab 3. statistics.hpp says how seldom those of exercises 3 and 4 fail a right
// answer; a new case must keep within its count of tests.
#include <fmt/format.h>

#include <array>
#include <limits>

#include "baseline.hpp"
#include "codec.hpp"
#include "data/floats.hpp"
#include "exercise/exercise.hpp"
#include "expect.hpp"
#include "statistics.hpp"

namespace {

using namespace cnat;
using namespace warpbook;
using Floats = std::vector<float>;

constexpr size_t kFullSize = size_t{1} << 28;
constexpr size_t kSpecialSize = 4099;
const UsualSizes usual(70003, kFullSize);

// The fewest for which "always up" is implausible, with a little to spare.
constexpr int kManySeeds = 44;

// The INPUT= file's values, finite or not, or else normal ones.
Floats usual_values(Trial& trial, size_t count) {
  return trial.input.empty() ? trial.random.normal(count) : read_floats(trial.input).values;
}

// Zeros, infinities, NaNs, denormals and both ends of the codes' range, among random bit patterns.
Floats special_values(Trial& trial, size_t count) {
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
  return trial.random.generate(count, [](uint64_t bits) {
    const auto pattern = std::bit_cast<float>(static_cast<uint32_t>(bits));
    const size_t pick = (bits >> 32) % (2 * kSpecial.size());
    return pick < kSpecial.size() ? std::copysign(kSpecial[pick], pattern) : pattern;
  });
}

Bytes usual_codes(Trial& trial, size_t count) {
  Bytes made = trial.random.bytes(count);
  if (!trial.input.empty()) baseline::encode(made, usual_values(trial, count), trial.random.next());
  return made;
}

// Each code at each place in a group of four: the count slips by one in every round of 256.
Bytes every_code(Trial&, size_t count) {
  Bytes made(count);
  for (size_t i = 0; i < count; ++i) made[i] = i + i / 256;
  return made;
}

const Dimension n("n");
const auto out = output<float>("out", n);
const auto given = input<uint8_t>("codes", n).from(usual_codes);
const auto codes = output<uint8_t>("codes", n);
const auto x = input<float>("x", n).from(usual_values);
const auto noise = input<uint8_t>("random", n);
const auto seed = scalar<uint64_t>("seed");
const auto coins = x.filled(kCoin);

const auto decoder =
    arguments(out, given, n, kStream)
        .baseline(baseline::decode)
        .check([](Run& run) { expect_decoded(run.actual(out), run.before(given)); })
        .label("decode")
        .also({"every", {131, kSpecialSize}, {given.from(every_code)}});

// The random bytes lie on and beside the point at which the rounding turns, and at both ends.
void check_turning_points(Run& run) {
  Bytes bytes;
  for (const float value : run.before(x)) {
    const int top = baseline::top_of_mantissa(value);
    bytes.push_back(std::array{top - 1, top, top + 1, 0, 255}[run.trial().random.below(5)]);
  }
  run.call_again({noise.holding(bytes)});
}

void refuse(const Fault& fault, const std::string& advice = "", const std::string& summary = "") {
  if (fault) throw Failure(summary + *fault + "\n" + advice);
}

// A few values in a tail would vanish in a count over the array, so count each over many seeds.
void check_tail(Run& run) {
  // Junk that is used as a random byte may look random, but it cannot give the same code twice.
  run.expect_repeatable(
      "So the same seed gave different codes. Start from the seed on every call: a generator that "
      "is kept needs its seed and its offset set again.",
      "So that value got no random byte. Are they made before the kernel runs? Is the number of "
      "words rounded up, for the tail?");
  std::vector<int> ups(run.size(n));
  for (int k = 0; k < kManySeeds; ++k) {
    run.call_again({seed.filled(run.before(seed)[0] + 1)});
    for (size_t i = 0; i < ups.size(); ++i) ups[i] += run.actual(codes)[i] == kHeads;
  }
  for (size_t i = 0; i < ups.size(); ++i) {
    if (plausible(ups[i], kManySeeds, 0.5)) continue;
    throw Failure(
        fmt::format("the rounding of x[{}] does not depend on the seed\nIt is {}, and rounded up "
                    "under {} of {} "
                    "seeds, where about half is right. {}",
                    i, kCoin, ups[i], kManySeeds,
                    i == 0 ? "Is the seed ignored?" : "Does the tail get random numbers?"));
  }
}

void check_seeds(Run& run) {
  const Bytes first = run.actual(codes);
  const auto correlation = [&, start = run.before(seed)[0]](uint64_t distance) {
    run.call_again({seed.filled(start + distance)});
    return find_correlation(first, run.actual(codes));
  };
  refuse(correlation(1),
         "Pass the seed as it is. Adding an index to it, or using it as an offset, gives the next "
         "seed the same numbers.",
         "seeds that differ by 1 give related codes\n");
  refuse(correlation(uint64_t{1} << 32), "All 64 bits of the seed count.",
         "seeds that differ by 2^32 give related codes\n");
}

// The value is so close to 1 that about 32 of n should round up, and its mantissa is all ones. With
// too few random bits none does: n = 2^13 shows up 8 bits, 2^21 shows up 16, and 2^28 even 22.
Floats just_above_one(Trial&, size_t count) {
  const uint32_t mantissa = std::clamp<size_t>(kFullSize / (count + 1), 1, kMantissaMask);
  return Floats(count, std::bit_cast<float>(std::bit_cast<uint32_t>(1.0F) | mantissa));
}

void check_fine(Run& run) {
  refuse(find_bias(run.before(x), run.actual(codes), kMantissaBits),
         "Every x was just above 1. Are there too few random bits? Use all 23 of the mantissa.");
}

auto random_encoder(const decltype(codes)& output, int random_bits, const char* if_shared) {
  const auto independent = [=](Run& run) { refuse(find_dependence(run.actual(codes)), if_shared); };
  return arguments(output, x, n, seed, kStream)
      .baseline([](auto made, auto values, uint64_t from) { baseline::encode(made, values, from); })
      .check([=](Run& run) {
        const Floats& values = run.before(x);
        expect_neighbours(run.actual(codes), values);
        // The cases that give every x one value can say more about a bias in it.
        if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) return;
        refuse(find_bias(values, run.actual(codes), random_bits));
      })
      .label("encode")
      .also({"special", {kSpecialSize}, {x.from(special_values)}})
      .also({"tail", {39}, {coins}, check_tail})
      // The larger size is past one round of a grid-stride loop on warpsim.
      .also({"independent", {200, 140001}, {coins}, independent})
      // Misaligned arrays often take a path of their own, which must be as random as the main one.
      .also({"misaligned", {1057}, {coins.offset(1), codes.offset(8)}, independent})
      .also({"seeds", {kSpecialSize}, {coins}, check_seeds});
}

EXERCISE("1_decode", cnat_decode).like(decoder);

EXERCISE("2_encode", cnat_encode)
    .arguments(codes, x, noise, n, kStream)
    .baseline([](auto... spans) { baseline::encode(spans...); })
    .check([](Run& run) { expect_encoded(run.actual(codes), run.before(x), run.before(noise)); })
    .also({"special", {kSpecialSize}, {x.from(special_values)}, check_turning_points});

EXERCISE("3_curand", cnat_encode_curand)
    .like(random_encoder(codes.with_room((n + 3) / 4 * 4).aligned(4), 8,
                         "Each value needs a random byte of its own."));

EXERCISE("4_fast", cnat_encode_fast)
    .like(random_encoder(
        codes, kMantissaBits,
        "Give each thread its own subsequence in curand_init, and each value its own random word."))
    .also({"fine", {1 << 13, 1 << 21}, {x.from(just_above_one)}, check_fine, kFullSize});
EXERCISE("4_fast", cnat_decode_fast).like(decoder);

}  // namespace

LabCases warpbook::lab_cases() {
  return {.compress = cnat::compress, .decompress = cnat::decompress};
}
