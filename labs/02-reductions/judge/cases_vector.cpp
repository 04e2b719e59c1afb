// The cases of exercises 1 and 2, whose outputs are arrays.
#include <algorithm>
#include <cmath>

#include "baseline.hpp"
#include "cases.hpp"
#include "reductions.hpp"

namespace reductions {
namespace {

using namespace warpbook;
using Binary = Function<decltype(vector_add)>;

void check_binary(Trial& trial, Binary function, float sign) {
  const std::vector<float> x = trial.floats();
  const size_t n = trial.n;
  const std::vector<float> y = trial.random.uniform(n, -1, 1);
  std::vector<float> expected(n);
  const auto on_cpu = [&] { baseline::combine(expected, 1, x, sign, y); };
  on_cpu();

  Device& device = trial.device;
  const auto out = device.output<float>("out", n);
  const auto on_x = device.input("x", x);
  const auto on_y = device.input("y", y);
  device.call(function, out, on_x, on_y, n, device.stream());
  expect_equal("out", device.read(out), expected);
  trial.time({.label = "add", .reads = 8 * n, .writes = 4 * n, .baseline = on_cpu}, function, out,
             on_x, on_y, n, device.stream());
}

void check_scale(Trial& trial) {
  const size_t n = trial.n;
  const std::vector<float> x = trial.floats();
  const std::vector<float> factors = trial.random.uniform(2, 2, 3);
  std::vector<float> expected(n);
  Device& device = trial.device;
  const auto on_x = device.input("x", x, 1);

  const auto out = device.output<float>("out", n, 3);
  device.call(FUNCTION(vector_scale), out, on_x, factors[0], n, device.stream());
  baseline::scale(expected, x, factors[0]);
  expect_equal("vector_scale's out", device.read(out), expected);

  const auto other_out = device.output<float>("out", n);
  const auto factor = device.input("factor", std::vector{factors[1]});
  device.call(FUNCTION(vector_scale_indirect), other_out, on_x, factor, n, device.stream());
  baseline::scale(expected, x, factors[1]);
  expect_equal("vector_scale_indirect's out", device.read(other_out), expected);
}

// An element that is handled twice goes unseen unless the output is also an input.
void check_in_place(Trial& trial) {
  const size_t n = trial.n;
  Device& device = trial.device;
  const std::vector<float> other = trial.floats();
  std::vector<float> before = trial.floats();
  const auto on_other = device.input("other", other);
  const auto v = device.in_out("v", before);
  const auto expect_after = [&](const std::string& call, float a, float b) {
    std::vector<float> expected(n);
    baseline::combine(expected, a, before, b, other);
    expect_equal("after " + call + ", v", device.read(v), expected, &before);
    before = expected;
  };

  device.call(FUNCTION(vector_add), v, v, on_other, n, device.stream());
  expect_after("vector_add(v, v, other)", 1, 1);
  device.call(FUNCTION(vector_subtract), v, on_other, v, n, device.stream());
  expect_after("vector_subtract(v, other, v)", -1, 1);
  device.call(FUNCTION(vector_scale), v, v, 3, n, device.stream());
  expect_after("vector_scale(v, v, 3)", 3, 0);
  const auto factor = device.input("factor", std::vector{-5.0F});
  device.call(FUNCTION(vector_scale_indirect), v, v, factor, n, device.stream());
  expect_after("vector_scale_indirect(v, v, factor)", -5, 0);
}

void probe_vector(Trial& trial) {
  Device& device = trial.device;
  const auto out = device.output<float>("out", trial.n);
  const auto x = device.output<float>("x", trial.n);
  const auto factor = device.input("factor", std::vector{2.0F});
  trial.probe(x, FUNCTION(vector_add), out, x, out, trial.n, device.stream());
  trial.probe(x, FUNCTION(vector_subtract), out, x, out, trial.n, device.stream());
  trial.probe(x, FUNCTION(vector_scale), out, x, 2, trial.n, device.stream());
  trial.probe(x, FUNCTION(vector_scale_indirect), out, x, factor, trial.n, device.stream());
}

// Lets the student's code allocate the vector, fills it, and checks its padding.
float* create_padded(Device& device, const std::vector<float>& values, size_t pad) {
  float* const v = device.call(FUNCTION(padded_create), values.size(), pad, device.stream());
  if (v == nullptr) throw Failure("padded_create returned a null pointer");
  std::vector<float> before;
  std::vector<float> after;
  try {
    device.write(v, values);
    before = device.read(Remote<float>{v - pad, pad});
    after = device.read(Remote<float>{v + values.size(), pad});
  } catch (const Failure&) {
    throw Failure(
        "v[-pad] to v[n + pad - 1] are not all inside the allocation\n"
        "padded_create must allocate n + 2 * pad floats, and return a pointer to the first value, "
        "after the padding.");
  }
  in_context({.after = "Clear both pads. cudaMemsetAsync counts bytes, not floats."}, [&] {
    expect_equal("the padding before v", before, std::vector<float>(pad));
    expect_equal("the padding after v", after, std::vector<float>(pad));
  });
  return v;
}

void check_window(Trial& trial, int radius, size_t pad) {
  const std::vector<float> values = trial.floats();
  const size_t n = trial.n;
  std::vector<float> padded(n + 2 * radius);
  std::copy(values.begin(), values.end(), padded.begin() + radius);
  std::vector<float> expected(n);
  const auto on_cpu = [&] { baseline::window_sum(expected, padded, radius); };
  on_cpu();

  Device& device = trial.device;
  float* const v = create_padded(device, values, pad);
  const auto out = device.output<float>("out", n);
  device.call(FUNCTION(padded_window_sum), out, v, n, radius, device.stream());

  // Room for any order of summation, and for a running sum that slides along a tile.
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  const double tolerance = 0x1p-16 * (2 * radius + 1) * largest;
  expect_close("out", device.read(out), expected, [&](size_t) { return tolerance; });
  trial.time({.reads = 4 * n, .writes = 4 * n, .baseline = on_cpu}, FUNCTION(padded_window_sum),
             out, v, n, radius, device.stream());
  device.call(FUNCTION(padded_destroy), v, pad, device.stream());
}

void probe_window(Trial& trial) {
  Device& device = trial.device;
  const auto out = device.output<float>("out", trial.n);
  const auto padded = device.output<float>("v", trial.n + 128);
  trial.probe(out, FUNCTION(padded_window_sum), out, padded.pointer + 64, trial.n, 1,
              device.stream());
}

}  // namespace

std::vector<Case> vector_cases() {
  return {{.name = "add",
           .run = [](Trial& trial) { check_binary(trial, FUNCTION(vector_add), 1); },
           .sizes = edge_sizes(),
           .technique_size = kManyRounds,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "subtract",
           .run = [](Trial& trial) { check_binary(trial, FUNCTION(vector_subtract), -1); },
           .sizes = edge_sizes(),
           .technique_size = kTechniqueSize},
          {.name = "scale",
           .run = check_scale,
           .sizes = edge_sizes(),
           .technique_size = kTechniqueSize},
          {.name = "in-place", .run = check_in_place, .sizes = {1, 33, 1025, kTechniqueSize}},
          index_probe(probe_vector)};
}

std::vector<Case> padded_cases() {
  return {{.name = "narrow",
           .run = [](Trial& trial) { check_window(trial, 3, 3); },
           .sizes = edge_sizes(),
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "wide",
           .run = [](Trial& trial) { check_window(trial, 64, 301); },
           .sizes = {1, 65, 1025}},
          {.name = "single",
           .run = [](Trial& trial) { check_window(trial, 0, 1); },
           .sizes = {5, kManyRounds}},
          index_probe(probe_window)};
}

}  // namespace reductions
