// The cases of the encoders that make their own random numbers. statistics.hpp says how seldom
// these fail a right answer; a new case must keep within its count of tests.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "baseline.hpp"
#include "cases.hpp"
#include "cnat.hpp"
#include "device/launch.hpp"
#include "expect.hpp"
#include "statistics.hpp"

namespace cnat {
namespace {

using namespace warpbook;

// The fewest for which "always up" is implausible, with a little to spare.
constexpr int kManySeeds = 44;

struct Encoder {
  Function<decltype(cnat_encode_fast)> function;
  int random_bits;
  size_t word;  // `codes` is aligned to this many bytes, and has room for a whole number of them.
  const char* sharing_advice;

  size_t room(size_t n) const { return ceil_div(n, word) * word; }
};

constexpr Encoder kCurand{FUNCTION(cnat_encode_curand), 8, 4,
                          "Each value needs a random byte of its own."};
constexpr Encoder kFast{
    FUNCTION(cnat_encode_fast), kMantissaBits, 1,
    "Give each thread its own subsequence in curand_init, and each value its own random word."};

void refuse(const Fault& fault, const std::string& advice = "") {
  if (fault) throw Failure(*fault + "\n" + advice);
}

// An input on the device, to be encoded any number of times.
class Encoding {
 public:
  Encoding(Device& device, const Encoder& encoder, std::vector<float> values, Offsets offsets = {})
      : device_(device),
        encoder_(encoder),
        values_(std::move(values)),
        x_(device.input("x", values_, offsets.values)),
        codes_(device.output<uint8_t>("codes", encoder.room(values_.size()),
                                      offsets.codes / encoder.word * encoder.word)) {}

  // The codes, each checked to be one of its value's two neighbours.
  std::vector<uint8_t> run(uint64_t seed) {
    device_.call(encoder_.function, codes_, x_, x_.size, seed, device_.stream());
    std::vector<uint8_t> codes = device_.read(codes_.first(x_.size));
    expect_neighbours(codes, values_);
    return codes;
  }

  std::vector<uint8_t> run_over(uint8_t junk, uint64_t seed) {
    device_.write(codes_.pointer, std::vector<uint8_t>(codes_.size, junk));
    return run(seed);
  }

  Fault find_bias(uint64_t seed) {
    return cnat::find_bias(values_, run(seed), encoder_.random_bits);
  }

  void time(Trial& trial, uint64_t seed) {
    std::vector<uint8_t> host_codes(x_.size);
    trial.time({.label = "encode",
                .reads = 4 * x_.size,
                .writes = x_.size,
                .baseline = [&] { baseline::encode(host_codes, values_, seed); }},
               encoder_.function, codes_, x_, x_.size, seed, device_.stream());
  }

 private:
  Device& device_;
  Encoder encoder_;
  std::vector<float> values_;
  Remote<const float> x_;
  Remote<uint8_t> codes_;
};

Encoding coins(Trial& trial, const Encoder& encoder, Offsets offsets = {}) {
  return {trial.device, encoder, std::vector<float>(trial.n, kCoin), offsets};
}

void check_normal(Trial& trial, const Encoder& encoder) {
  Encoding encoding(trial.device, encoder, usual_values(trial));
  refuse(encoding.find_bias(trial.random.next()));
  encoding.time(trial, trial.random.next());
}

void check_special(Trial& trial, const Encoder& encoder) {
  refuse(Encoding(trial.device, encoder, special_values(trial)).find_bias(trial.random.next()));
}

// Misaligned arrays often take a path of their own, which must be as random as the main one.
void check_misaligned(Trial& trial, const Encoder& encoder) {
  const Offsets offsets = offsets_for(trial.n);
  Encoding encoding(trial.device, encoder, usual_values(trial), offsets);
  refuse(encoding.find_bias(trial.random.next()));
  if (trial.n != misaligned_sizes().back()) return;
  refuse(find_dependence(coins(trial, encoder, offsets).run(trial.random.next())),
         encoder.sharing_advice);
}

void check_independent(Trial& trial, const Encoder& encoder) {
  refuse(find_dependence(coins(trial, encoder).run(trial.random.next())), encoder.sharing_advice);
}

// Junk that is used as a random byte may look random, but it cannot give the same code twice.
void expect_repeatable(Encoding& encoding, uint64_t seed) {
  const std::vector<uint8_t> first = encoding.run_over(0x00, seed);
  if (encoding.run_over(0x00, seed) != first) {
    throw Failure(
        "the same seed gave different codes\nStart from the seed on every call: a generator that "
        "is kept needs its seed and its offset set again.");
  }
  const std::vector<uint8_t> second = encoding.run_over(0xFF, seed);
  const size_t i = std::mismatch(first.begin(), first.end(), second.begin()).first - first.begin();
  if (i == first.size()) return;
  throw Failure(fmt::format(
      "codes[{0}] depends on what the output held before the call\nValue {0} of {1} got no random "
      "byte. {2}",
      i, first.size(),
      i == 0 ? "Are they made before the kernel runs?"
             : "Is the number of words rounded up, for the tail?"));
}

// A few values in a tail would vanish in a count over the array, so count each over many seeds.
void check_tail(Trial& trial, const Encoder& encoder) {
  Encoding encoding = coins(trial, encoder);
  const uint64_t seed = trial.random.next();
  expect_repeatable(encoding, seed);
  std::vector<int> ups(trial.n);
  for (int k = 0; k < kManySeeds; ++k) {
    const std::vector<uint8_t> codes = encoding.run(seed + k);
    for (size_t i = 0; i < trial.n; ++i) ups[i] += codes[i] == kHeads;
  }
  const auto is_stuck = [](int count) { return !plausible(count, kManySeeds, 0.5); };
  const auto stuck = std::find_if(ups.begin(), ups.end(), is_stuck);
  if (stuck == ups.end()) return;
  const size_t i = stuck - ups.begin();
  throw Failure(fmt::format(
      "the rounding of x[{}] does not depend on the seed\nIt is {}, and rounded up under {} of {} "
      "seeds, where about half is right. {}",
      i, kCoin, *stuck, kManySeeds,
      i == 0 ? "Is the seed ignored?" : "Does the tail get random numbers?"));
}

void check_seeds(Trial& trial, const Encoder& encoder) {
  Encoding encoding = coins(trial, encoder);
  const uint64_t seed = trial.random.next();
  const std::vector<uint8_t> first = encoding.run(seed);
  if (const Fault fault = find_correlation(first, encoding.run(seed + 1))) {
    throw Failure(
        "seeds that differ by 1 give related codes\n" + *fault +
        "\nPass the seed as it is. Adding an index to it, or using it as an offset, gives "
        "the next seed the same numbers.");
  }
  if (const Fault fault = find_correlation(first, encoding.run(seed + (uint64_t{1} << 32)))) {
    throw Failure("seeds that differ by 2^32 give related codes\n" + *fault +
                  "\nAll 64 bits of the seed count.");
  }
}

// The value is so close to 1 that about 32 of n should round up, and its mantissa is all ones. With
// too few random bits none does: n = 2^13 shows up 8 bits, 2^21 shows up 16, and 2^28 even 22.
void check_fine(Trial& trial, const Encoder& encoder) {
  const uint32_t mantissa = std::clamp<size_t>(kFullSize / (trial.n + 1), 1, kMantissaMask);
  const auto value = std::bit_cast<float>(std::bit_cast<uint32_t>(1.0F) | mantissa);
  Encoding encoding(trial.device, encoder, std::vector<float>(trial.n, value));
  refuse(encoding.find_bias(trial.random.next()),
         fmt::format("Every x was {}. Are there too few random bits? Use all 23 of the mantissa.",
                     value));
}

void probe(Trial& trial, const Encoder& encoder) {
  Device& device = trial.device;
  const auto x = device.output<float>("x", trial.n);
  const auto codes = device.output<uint8_t>("codes", trial.n);
  trial.probe(codes, encoder.function, codes, x, trial.n, trial.random.next(), device.stream());
}

std::vector<Case> encoder_cases(const Encoder& encoder) {
  const auto with = [=](void (*check)(Trial&, const Encoder&)) {
    return [=](Trial& trial) { check(trial, encoder); };
  };
  return {{.name = "normal",
           .run = with(check_normal),
           .sizes = edge_sizes(),
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "special", .run = with(check_special), .sizes = {kSpecialSize}},
          {.name = "misaligned", .run = with(check_misaligned), .sizes = misaligned_sizes()},
          {.name = "tail", .run = with(check_tail), .sizes = {39}},
          // The larger size is past one round of a grid-stride loop on warpsim.
          {.name = "independent", .run = with(check_independent), .sizes = {200, 140001}},
          {.name = "seeds", .run = with(check_seeds), .sizes = {kSpecialSize}},
          index_probe(with(probe))};
}

}  // namespace

std::vector<Case> curand_cases() {
  return encoder_cases(kCurand);
}

std::vector<Case> fast_encode_cases() {
  std::vector<Case> cases = encoder_cases(kFast);
  cases.push_back({.name = "fine",
                   .run = [](Trial& trial) { check_fine(trial, kFast); },
                   .sizes = {1 << 13, 1 << 21},
                   .full_size = kFullSize});
  return cases;
}

}  // namespace cnat
