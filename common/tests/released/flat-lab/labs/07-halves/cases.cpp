#include "runner/cases.hpp"

#include "baseline.hpp"
#include "halves.hpp"
#include "runner/compare.hpp"
#include "runner/device.hpp"
#include "runner/trial.hpp"

using namespace warpbook;

void check_halve(Trial& trial) {
  const size_t n = trial.n;
  const std::vector<uint8_t> h_codes = trial.random.bytes(n);
  Device& device = trial.device;
  const auto codes = device.input("codes", h_codes);
  const auto out = device.output<float>("out", n);
  device.call(FUNCTION(halve), out, codes, n, device.stream());

  std::vector<float> expected(n);
  const auto baseline = [&] { baseline::halve(expected, h_codes); };
  baseline();
  expect_equal("out", device.read(out), expected);
  trial.time({.reads = n, .writes = 4 * n, .baseline = baseline}, FUNCTION(halve), out, codes, n,
             device.stream());
}

LabCases warpbook::lab_cases() {
  const Case plain{.name = "plain",
                   .run = check_halve,
                   .sizes = {0, 1, wah::kGroupBits, 33},
                   .technique_size = 70001,
                   .full_size = 1 << 28};
  return {.lab = "07-halves", .exercises = {{"1_halve", {plain}}}};
}
