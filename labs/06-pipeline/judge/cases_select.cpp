// Exercise 1. Each function gets its inputs from the baseline.
#include <fmt/format.h>

#include "cases.hpp"
#include "expect.hpp"

namespace pipeline {
namespace {

using warpbook::Device;
using warpbook::Failure;
using warpbook::Remote;

void check_thresholds(Trial& trial, const Gradient& gradient, Remote<const float> x, float scale) {
  Device& device = trial.device;
  const Layers& layers = gradient.layers;
  const auto out = device.output<float>("thresholds", layers.count);
  device.call(FUNCTION(layer_thresholds), out, x, layers, scale, device.stream());
  expect_thresholds(device.read(out), gradient.x, layers, scale);
  trial.time({.label = "thresholds",
              .reads = 4 * trial.n,
              .baseline = [&] { baseline::thresholds(gradient.x, layers, scale); }},
             FUNCTION(layer_thresholds), out, x, layers, scale, device.stream());
}

void expect_total(const char* name, uint32_t actual, size_t expected) {
  if (actual == expected) return;
  if (warpbook::is_junk(actual)) throw Failure(fmt::format("{} was never written", name));
  throw Failure(fmt::format("{} is {}, but the mask has {} set bits", name, actual, expected));
}

void check_selection(Trial& trial, const Gradient& gradient, Remote<const float> x,
                     const Floats& thresholds) {
  Device& device = trial.device;
  const Layers& layers = gradient.layers;
  const auto given = device.input("thresholds", thresholds);
  const auto mask = device.output<uint32_t>("mask", wah::bitmap_words(trial.n));
  const auto values = device.output<float>("values", trial.n);
  const auto kept = device.output<uint32_t>("kept", 1);
  const Selection out{mask, values, kept};
  device.call(FUNCTION(select_values), out, x, layers, given, device.stream());

  const wah::Words bits = device.read(mask);
  expect_mask(bits, gradient.x, layers, thresholds);
  const size_t count = baseline::tile_starts(bits).back();
  expect_total("*kept", device.read(kept)[0], count);
  expect_gathered(device.read(values.first(count)), gradient.x, bits);
  const auto on_host = [&] {
    baseline::gather(gradient.x, baseline::mark(gradient.x, layers, thresholds));
  };
  trial.time({.label = "select",
              .reads = 4 * trial.n,
              .writes = 4 * (bits.size() + count),
              .baseline = on_host},
             FUNCTION(select_values), out, x, layers, given, device.stream());
}

template <Source kSource>
void check_both(Trial& trial) {
  const Gradient gradient = kSource(trial);
  const float scale = kSource == real_gradient ? 1 : random_scale(trial);
  const auto x = trial.device.input("x", gradient.x, offset_for(trial));
  check_thresholds(trial, gradient, x, scale);
  check_selection(trial, gradient, x, baseline::thresholds(gradient.x, gradient.layers, scale));
}

// Whole numbers, so that many values equal their thresholds.
void check_ties(Trial& trial) {
  const Gradient gradient{ragged_layers(trial.n, 5, trial.random),
                          trial.random.generate(trial.n, [](uint64_t bits) {
                            return static_cast<float>(bits % 9) - 4;
                          })};
  check_selection(trial, gradient, trial.device.input("x", gradient.x), {2, 0, 4, 1, 3});
}

// Here n counts the mask's bits, so a size that takes a scan several blocks is still quick.
void check_starts(Trial& trial) {
  Device& device = trial.device;
  const size_t n = equal_layers(trial.n, 1).n();  // Refuses an N past the limit.
  wah::Words bits = trial.random.generate(wah::bitmap_words(n), [](uint64_t random) {
    return static_cast<uint32_t>(random % 7 == 0 ? ~0U : random & random >> 32);
  });
  if (n % 32 != 0) bits.back() &= (1U << n % 32) - 1;
  const auto starts = device.output<uint32_t>("starts", tile_count(n));
  const auto total = device.output<uint32_t>("total", 1);
  device.call(FUNCTION(tile_starts), starts, total, device.input("mask", bits), n, device.stream());

  std::vector<uint32_t> expected = baseline::tile_starts(bits);
  const uint32_t count = expected.back();
  expected.pop_back();
  warpbook::expect_equal("starts", device.read(starts), expected);
  expect_total("*total", device.read(total)[0], count);
}

}  // namespace

std::vector<Case> select_cases() {
  return {{.name = "real",
           .run = check_both<real_gradient>,
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "ragged", .run = check_both<ragged_gradient>, .sizes = kEdgeSizes},
          {.name = "splintered", .run = check_both<splintered_gradient>, .sizes = {3000}},
          {.name = "ties", .run = check_ties, .sizes = {100, 5000}},
          {.name = "starts", .run = check_starts, .sizes = {2048, 262145, 1100001}}};
}

}  // namespace pipeline
