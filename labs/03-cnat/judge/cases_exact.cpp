// The cases of the functions that have one right answer: both decoders, and exercise 2's encoder.
#include <array>

#include "baseline.hpp"
#include "cases.hpp"
#include "cnat.hpp"
#include "expect.hpp"

namespace cnat {
namespace {

using namespace warpbook;
using Decoder = Function<decltype(cnat_decode)>;

void check_decode(Trial& trial, Decoder decode, const std::vector<uint8_t>& host_codes,
                  Offsets offsets = {}) {
  const size_t n = trial.n;
  Device& device = trial.device;
  const auto codes = device.input("codes", host_codes, offsets.codes);
  const auto out = device.output<float>("out", n, offsets.values);
  device.call(decode, out, codes, n, device.stream());
  std::vector<float> values = device.read(out);
  expect_decoded(values, host_codes);
  trial.time({.label = "decode",
              .reads = n,
              .writes = 4 * n,
              .baseline = [&] { baseline::decode(values, host_codes); }},
             decode, out, codes, n, device.stream());
}

std::vector<uint8_t> usual_codes(Trial& trial) {
  if (trial.input.empty()) return trial.random.bytes(trial.n);
  const std::vector<float> x = usual_values(trial);
  std::vector<uint8_t> codes(x.size());
  baseline::encode(codes, x, trial.random.next());
  return codes;
}

// Each code at each place in a group of four: the count slips by one in every round of 256.
std::vector<uint8_t> every_code(size_t n) {
  std::vector<uint8_t> codes(n);
  for (size_t i = 0; i < n; ++i) codes[i] = i + i / 256;
  return codes;
}

std::vector<Case> decoder_cases(Decoder decode, const std::string& prefix) {
  const auto probe = [=](Trial& trial) {
    Device& device = trial.device;
    const auto out = device.output<float>("out", trial.n);
    trial.probe(out, decode, out, device.output<uint8_t>("codes", trial.n), trial.n,
                device.stream());
  };
  std::vector<Case> cases{
      {.name = "random",
       .run = [=](Trial& trial) { check_decode(trial, decode, usual_codes(trial)); },
       .sizes = edge_sizes(),
       .technique_size = kTechniqueSize,
       .full_size = kFullSize,
       .takes_input = true},
      {.name = "every",
       .run = [=](Trial& trial) { check_decode(trial, decode, every_code(trial.n)); },
       .sizes = {131, kSpecialSize}},
      {.name = "misaligned",
       .run =
           [=](Trial& trial) {
             check_decode(trial, decode, usual_codes(trial), offsets_for(trial.n));
           },
       .sizes = misaligned_sizes()},
      index_probe(probe)};
  for (Case& each : cases) each.name.insert(0, prefix);
  return cases;
}

void check_encode(Trial& trial, const std::vector<float>& host_x,
                  const std::vector<uint8_t>& host_random, Offsets offsets = {}) {
  const size_t n = trial.n;
  Device& device = trial.device;
  const auto x = device.input("x", host_x, offsets.values);
  const auto random = device.input("random", host_random, offsets.values + offsets.codes / 4);
  const auto codes = device.output<uint8_t>("codes", n, offsets.codes);
  device.call(FUNCTION(cnat_encode), codes, x, random, n, device.stream());
  std::vector<uint8_t> result = device.read(codes);
  expect_encoded(result, host_x, host_random);
  trial.time({.reads = 5 * n,
              .writes = n,
              .baseline = [&] { baseline::encode(result, host_x, host_random); }},
             FUNCTION(cnat_encode), codes, x, random, n, device.stream());
}

void check_usual(Trial& trial, Offsets offsets) {
  const std::vector<float> x = usual_values(trial);
  check_encode(trial, x, trial.random.bytes(trial.n), offsets);
}

// The random bytes lie on and beside the point at which the rounding turns, and at both ends.
void check_special(Trial& trial) {
  const std::vector<float> x = special_values(trial);
  std::vector<uint8_t> random(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    const int top = baseline::top_of_mantissa(x[i]);
    const std::array choices{top - 1, top, top + 1, 0, 255};
    random[i] = choices[trial.random.below(choices.size())];
  }
  check_encode(trial, x, random);
}

void probe_encode(Trial& trial) {
  Device& device = trial.device;
  const auto x = device.output<float>("x", trial.n);
  const auto random = device.output<uint8_t>("random", trial.n);
  const auto codes = device.output<uint8_t>("codes", trial.n);
  trial.probe(codes, FUNCTION(cnat_encode), codes, x, random, trial.n, device.stream());
}

}  // namespace

std::vector<Case> decode_cases() {
  return decoder_cases(FUNCTION(cnat_decode), "");
}

std::vector<Case> fast_decode_cases() {
  return decoder_cases(FUNCTION(cnat_decode_fast), "decode-");
}

std::vector<Case> encode_cases() {
  return {{.name = "normal",
           .run = [](Trial& trial) { check_usual(trial, {}); },
           .sizes = edge_sizes(),
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "special", .run = check_special, .sizes = {kSpecialSize}},
          {.name = "misaligned",
           .run = [](Trial& trial) { check_usual(trial, offsets_for(trial.n)); },
           .sizes = misaligned_sizes()},
          index_probe(probe_encode)};
}

}  // namespace cnat
