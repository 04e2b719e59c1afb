// The cases of lab 1. Every trial draws a new random table: with equal taps, a kernel that reads
// the wrong one would pass.
#include "exercise/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baseline.hpp"
#include "filter.hpp"
#include "queued.hpp"
#include "verify.hpp"

namespace filters {
namespace {

using namespace warpbook;
using Filter = Function<decltype(filter_global)>;

constexpr size_t kFullSize = size_t{1} << 27;
constexpr size_t kTechniqueSize = 100003;

// More than a grid that is sized by warpsim's multiprocessors covers in one round.
constexpr size_t kManyRounds = 300007;

constexpr size_t kAlignments = 4;  // places where a float can start within a float4
constexpr size_t kLargestChunk = size_t{1} << 21;

// Around a float4, a warp, the usual blocks, and the first two periods.
std::vector<size_t> edge_sizes() {
  return {0,   1,   2,    3,    4,    5,    31,          32,      33,          255,
          256, 257, 1023, 1024, 1025, 4096, kPeriod - 1, kPeriod, kPeriod + 1, 2 * kPeriod + 3};
}

Floats random_table(Trial& trial, size_t size) {
  return trial.random.uniform(size, -1, 1);
}

// The baseline runs in place, so this spoils y.
Workload filter_workload(Floats& y, const Floats& k) {
  return {.reads = sizeof(float) * y.size(), .writes = sizeof(float) * y.size(), .baseline = [&] {
            baseline::filter(y, k);
          }};
}

void check_filter(Trial& trial, Filter filter, size_t y_offset = 0, size_t k_offset = 0) {
  Floats h_y = trial.floats();
  const Floats h_k = random_table(trial, kPeriod);
  Device& device = trial.device;
  const auto y = device.in_out("y", h_y, y_offset);
  const auto k = device.input("k", h_k, k_offset);
  device.call(filter, y, trial.n, k, device.stream());
  expect_filtered(device.read(y), h_y, h_k);
  Workload workload = filter_workload(h_y, h_k);
  if (y_offset != 0) workload.label = "misaligned";
  trial.time(workload, filter, y, trial.n, k, device.stream());
}

// Runs `check(table, values, earlier values)` twice, with new values behind the same pointer.
template <typename Check>
void with_two_tables(Trial& trial, const std::string& name, size_t size, Check check) {
  const auto table = trial.device.output<float>(name, size);
  Floats earlier;
  for (int round = 0; round < 2; ++round) {
    const Floats values = random_table(trial, size);
    trial.device.write(table.pointer, values);
    check(table, values, earlier);
    earlier = values;
  }
}

void check_filter_twice(Trial& trial, Filter filter) {
  const Floats h_y = trial.floats();
  Device& device = trial.device;
  with_two_tables(trial, "k", kPeriod, [&](float* k, const Floats& h_k, const Floats& earlier) {
    const auto y = device.in_out("y", h_y);
    device.call(filter, y, trial.n, k, device.stream());
    expect_filtered(device.read(y), h_y, h_k, earlier);
  });
}

void probe_filter(Trial& trial, Filter filter) {
  Device& device = trial.device;
  const auto y = device.output<float>("y", trial.n);
  const auto k = device.input("k", random_table(trial, kPeriod));
  trial.probe(y, filter, y, trial.n, k, device.stream());
}

Case main_case(std::function<void(Trial&)> run, std::vector<size_t> sizes) {
  return {.name = "plain",
          .run = std::move(run),
          .sizes = std::move(sizes),
          .technique_size = kTechniqueSize,
          .full_size = kFullSize,
          .takes_input = true};
}

std::vector<Case> filter_cases(Filter filter) {
  std::vector<size_t> sizes = edge_sizes();
  sizes.push_back(kManyRounds);
  return {main_case([=](Trial& trial) { check_filter(trial, filter); }, sizes),
          {.name = "new-table",
           .run = [=](Trial& trial) { check_filter_twice(trial, filter); },
           .sizes = {33}},
          index_probe([=](Trial& trial) { probe_filter(trial, filter); })};
}

// The case "y+1,k+2" starts y one float past an aligned address, and k two.
Case offset_case(size_t y_offset, size_t k_offset) {
  Case offset{
      .name = fmt::format("y+{},k+{}", y_offset, k_offset),
      .run = [=](Trial& trial) { check_filter(trial, FUNCTION(filter_fast), y_offset, k_offset); },
      .sizes = {kPeriod + 7}};
  if (k_offset != 0) return offset;
  // Edges with no body, every length of tail, and a body that just fills its blocks after a head
  // that ends at 16 bytes or at 128.
  offset.sizes.insert(offset.sizes.end(),
                      {0, 1, 2, 3, 4, 5, 6, 7, 33, 2049, 2050, 2051, 2052, 2080});
  if (y_offset == 1) {
    offset.technique_size = kTechniqueSize;
    offset.full_size = kFullSize;
  }
  return offset;
}

std::vector<Case> fast_cases() {
  std::vector<Case> cases = filter_cases(FUNCTION(filter_fast));
  for (size_t pair = 1; pair < kAlignments * kAlignments; ++pair) {
    cases.push_back(offset_case(pair % kAlignments, pair / kAlignments));
  }
  return cases;
}

// n values, random or from the file, and then enough random ones to fill the last window.
Floats fir_signal(Trial& trial) {
  Floats x = trial.floats();
  const Floats rest = trial.random.uniform(kTaps - 1, -1, 1);
  x.insert(x.end(), rest.begin(), rest.end());
  return x;
}

void check_fir(Trial& trial) {
  const Floats h_x = fir_signal(trial);
  const Floats h_taps = random_table(trial, kTaps);
  Device& device = trial.device;
  const auto x = device.input("x", h_x);
  const auto taps = device.input("taps", h_taps);
  const auto out = device.output<float>("out", trial.n);
  device.call(FUNCTION(fir_broadcast), out, x, trial.n, taps, device.stream());
  Floats h_out = device.read(out);
  expect_fir(h_out, h_x, h_taps);
  trial.time({.reads = sizeof(float) * h_x.size(),
              .writes = sizeof(float) * trial.n,
              .baseline = [&] { baseline::fir(h_out, h_x, h_taps); }},
             FUNCTION(fir_broadcast), out, x, trial.n, taps, device.stream());
}

void check_fir_twice(Trial& trial) {
  const Floats h_x = fir_signal(trial);
  Device& device = trial.device;
  const auto x = device.input("x", h_x);
  with_two_tables(trial, "taps", kTaps,
                  [&](float* taps, const Floats& h_taps, const Floats& earlier) {
                    const auto out = device.output<float>("out", trial.n);
                    device.call(FUNCTION(fir_broadcast), out, x, trial.n, taps, device.stream());
                    expect_fir(device.read(out), h_x, h_taps, earlier);
                  });
}

void probe_fir(Trial& trial) {
  Device& device = trial.device;
  const auto x = device.output<float>("x", trial.n + kTaps - 1);
  const auto taps = device.input("taps", random_table(trial, kTaps));
  const auto out = device.output<float>("out", trial.n);
  trial.probe(x, FUNCTION(fir_broadcast), out, x, trial.n, taps, device.stream());
}

std::vector<Case> fir_cases() {
  return {main_case(check_fir, edge_sizes()),
          {.name = "new-table", .run = check_fir_twice, .sizes = {33}},
          index_probe(probe_fir)};
}

// A copy of `values` in memory from the student's allocate_host.
Remote<float> host_array(Device& device, const Floats& values) {
  float* pointer = device.call(FUNCTION(allocate_host), std::max<size_t>(values.size(), 1));
  if (pointer == nullptr) throw Failure("allocate_host returned a null pointer");
  device.write(pointer, values);
  return {pointer, values.size()};
}

void check_overlap(Trial& trial, size_t (*chunk_for)(size_t n)) {
  Floats y = trial.floats();
  const Floats k = random_table(trial, kPeriod);
  const size_t chunk = chunk_for(trial.n);
  Device& device = trial.device;
  const auto h_y = host_array(device, y);
  const auto h_k = host_array(device, k);
  device.call(FUNCTION(filter_overlap), h_y, trial.n, h_k, chunk, device.stream());
  expect_filtered(device.read(h_y), y, k);

  Workload workload = filter_workload(y, k);
  workload.on_host = true;
  trial.time(workload, FUNCTION(filter_overlap), h_y, trial.n, h_k, chunk, device.stream());
  device.call(FUNCTION(free_host), h_y);
  device.call(FUNCTION(free_host), h_k);
}

// h_y gets its values only from a copy that is still queued when filter_overlap is called.
void check_overlap_queued(Trial& trial) {
  const Floats y = trial.floats();
  const Floats k = random_table(trial, kPeriod);
  Device& device = trial.device;
  const auto h_y = host_array(device, Floats(trial.n));
  const auto h_k = host_array(device, k);
  device.call(FUNCTION(download_then_filter), h_y, device.input("y", y), trial.n, h_k,
              trial.n / 10 + 1, device.stream());
  expect_filtered(device.read(h_y), y, k);
  device.call(FUNCTION(free_host), h_y);
  device.call(FUNCTION(free_host), h_k);
}

std::vector<Case> overlap_cases() {
  const auto chunked = [](size_t (*chunk_for)(size_t)) {
    return [=](Trial& trial) { check_overlap(trial, chunk_for); };
  };
  // Ten chunks are enough for each worker to use its buffer again.
  const auto tenth = [](size_t n) { return std::min(n / 10 + 1, kLargestChunk); };
  const auto more_than_all = [](size_t n) { return n + 100; };
  return {main_case(chunked(tenth), {0, 1, 2, 7, 33, 1000, kPeriod + 1}),
          {.name = "one-chunk", .run = chunked(more_than_all), .sizes = {5, kPeriod + 1}},
          {.name = "queued", .run = check_overlap_queued, .sizes = {kPeriod + 2}}};
}

}  // namespace
}  // namespace filters

warpbook::LabCases warpbook::lab_cases() {
  return {.lab = "01-constant-filter",
          .exercises = {{"1_global", filters::filter_cases(FUNCTION(filter_global))},
                        {"2_constant", filters::filter_cases(FUNCTION(filter_constant))},
                        {"3_broadcast", filters::fir_cases()},
                        {"4_fast", filters::fast_cases()},
                        {"5_overlap", filters::overlap_cases()}}};
}
