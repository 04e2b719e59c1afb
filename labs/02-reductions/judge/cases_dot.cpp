// The cases of exercises 3 to 6, whose output is one number.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "baseline.hpp"
#include "cases.hpp"
#include "peers.hpp"
#include "reductions.hpp"

namespace reductions {
namespace {

using namespace warpbook;
using Dot = Function<decltype(dot_tree)>;

constexpr int kRepeats = 4;
// Among more products than this, one would match the error by chance.
constexpr size_t kMostToGuess = 300;

// What an output holds on entry. It is hundreds of millions, far from any sum here.
constexpr float kJunk = std::bit_cast<float>(0x01010101U * protocol::kJunkByte);

enum class Data { kWhole, kReal };

struct Problem {
  std::vector<float> x;
  std::vector<float> y;
  double expected = 0;
  double tolerance = 0;
};

Problem make_problem(Trial& trial, Data data) {
  const bool from_file = !trial.input.empty();
  const auto generate = data == Data::kWhole ? whole_values : real_values;
  Problem problem;
  problem.x = from_file ? trial.floats() : generate(trial.random, trial.n);
  problem.y = from_file ? problem.x : generate(trial.random, trial.n);
  problem.expected = baseline::dot(problem.x, problem.y);
  if (from_file || data == Data::kReal) {
    problem.tolerance = baseline::dot_tolerance(problem.x, problem.y);
  }
  if (from_file) trial.note(fmt::format("x . x = {:.7g}", problem.expected));
  return problem;
}

// A sum has no wrong element to point at, but it may be the right sum of the wrong elements.
std::string guess_cause(const Problem& problem, float actual) {
  if (is_close(actual, kJunk, 0.1 * std::abs(kJunk))) {
    return "It still holds the junk that it held on entry, or that plus your sum. Clear it, or "
           "overwrite it.";
  }
  if (!(std::abs(actual) < std::abs(kJunk))) {
    return "Such a value usually comes from memory that nothing wrote.";
  }
  if (actual == 0) {
    return "Nothing was added to it, or it was cleared afterwards, or the sum is kept in an int.";
  }
  // Whole numbers would match a wrong guess by chance.
  if (problem.tolerance == 0) return "";
  const double close = 1e-6 * std::sqrt(problem.x.size());
  double head = 0;
  for (size_t i = 0; i < problem.x.size(); ++i) {
    const double product = double{problem.x[i]} * problem.y[i];
    if (i > 0 && i % 4 == 0 && is_close(actual, head, close)) {
      return fmt::format("That is the sum of the first {} products only.", i);
    }
    if (problem.x.size() <= kMostToGuess && is_close(actual, problem.expected - product, close)) {
      return fmt::format(
          "That is the sum without product {}. Does the loop reach it? Does the tree, which needs\n"
          "a width that is a power of two?",
          i);
    }
    head += product;
  }
  return "";
}

std::string describe_tolerance(const Problem& problem) {
  if (problem.x.empty()) return "The sum of no products is 0.";
  if (problem.tolerance == 0) {
    return "These products are small whole numbers, so the sum is exact in any order.";
  }
  return fmt::format("Rounding explains a difference of up to {:.2g}.", problem.tolerance);
}

void expect_sum(const Problem& problem, float actual) {
  if (is_close(actual, problem.expected, problem.tolerance)) return;
  throw Failure(fmt::format("the result is {}, expected {}\n{}\n{}", actual,
                            static_cast<float>(problem.expected), describe_tolerance(problem),
                            guess_cause(problem, actual)));
}

Workload dot_workload(const Problem& problem) {
  return {.reads = 8 * problem.x.size(), .writes = 4, .baseline = [&] {
            baseline::dot(problem.x, problem.y);
          }};
}

struct Variant {
  Data data = Data::kReal;
  bool misaligned = false;
  bool against_peers = false;
};

void check_dot(Trial& trial, Dot dot, Variant variant) {
  const Problem problem = make_problem(trial, variant.data);
  const size_t n = trial.n;
  Device& device = trial.device;
  const auto x = device.input("x", problem.x, variant.misaligned ? n % 4 : 0);
  const auto y = device.input("y", problem.y, variant.misaligned ? n / 4 % 4 : 0);
  const auto result = device.output<float>("result", 1);
  device.call(dot, result, x, y, n, device.stream());
  expect_sum(problem, device.read(result)[0]);

  trial.time(dot_workload(problem), dot, result, x, y, n, device.stream());
  if (!trial.is_timed()) return;
  expect_sum(problem, device.read(result)[0]);
  const auto time_peer = [&](const char* library, const char* name, Dot peer) {
    if (!variant.against_peers || !trial.load_peer(library)) return;
    const auto theirs = device.output<float>("the peer's result", 1);
    trial.time_peer(name, peer, theirs, x, y, n, device.stream());
    expect_sum(problem, device.read(theirs)[0]);
  };
  time_peer("cublas", "cublasSdot", FUNCTION(dot_cublas));
  time_peer("cub", "CUB TransformReduce", FUNCTION(dot_cub));
}

// Only a GPU can fail this. warpsim runs blocks in one order, so there a budget stands in for it.
void check_repeatable(Trial& trial) {
  const Problem problem = make_problem(trial, Data::kReal);
  Device& device = trial.device;
  const auto x = device.input("x", problem.x);
  const auto y = device.input("y", problem.y);
  std::vector<float> results;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto result = device.output<float>("result", 1);
    device.call(FUNCTION(dot_fast), result, x, y, trial.n, device.stream());
    expect_sum(problem, results.emplace_back(device.read(result)[0]));
    if (results.back() == results.front()) continue;
    throw Failure(
        fmt::format("the same call gave {} and then {}\nThe order of the additions must not "
                    "depend on which block finishes first.",
                    results.front(), results.back()));
  }
}

void probe_dot(Trial& trial, Dot dot) {
  Device& device = trial.device;
  const auto x = device.output<float>("x", trial.n);
  const auto y = device.output<float>("y", trial.n);
  trial.probe(x, dot, device.output<float>("result", 1), x, y, trial.n, device.stream());
}

std::vector<size_t> real_sizes() {
  std::vector<size_t> sizes = edge_sizes();
  sizes.push_back(kLargestRealSize);
  return sizes;
}

std::vector<Case> dot_cases(Dot dot, bool against_peers = false) {
  const auto checking = [=](Variant variant) {
    return [=](Trial& trial) { check_dot(trial, dot, variant); };
  };
  return {{.name = "whole",
           .run = checking({.data = Data::kWhole, .against_peers = against_peers}),
           .sizes = {kManyRounds},
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "real", .run = checking({}), .sizes = real_sizes()},
          // The size picks the offsets of x and y: alike, unlike, and one of them aligned.
          {.name = "misaligned",
           .run = checking({.misaligned = true}),
           .sizes = {5, 1025, 1028, 1034, 1035, 1039}},
          index_probe([=](Trial& trial) { probe_dot(trial, dot); })};
}

void check_thrust(Trial& trial, Data data) {
  const Problem problem = make_problem(trial, data);
  const size_t n = trial.n;
  Device& device = trial.device;
  const auto x = device.input("x", problem.x, data == Data::kReal ? n % 4 : 0);
  const auto y = device.input("y", problem.y);
  expect_sum(problem, device.call(FUNCTION(dot_thrust), x, y, n, device.stream()));
  trial.time(dot_workload(problem), FUNCTION(dot_thrust), x, y, n, device.stream());

  const double norm = std::sqrt(baseline::dot(problem.x, problem.x));
  const double tolerance = norm == 0 ? 0 : baseline::dot_tolerance(problem.x, problem.x) / norm;
  const float actual = device.call(FUNCTION(norm_thrust), x, n, device.stream());
  if (is_close(actual, norm, tolerance)) return;
  const bool is_square = is_close(std::sqrt(actual), norm, tolerance);
  throw Failure(
      fmt::format("the norm is {}, expected {}\n{}", actual, static_cast<float>(norm),
                  is_square ? "That is the sum of the squares: take its square root." : ""));
}

void probe_thrust(Trial& trial) {
  Device& device = trial.device;
  const auto x = device.output<float>("x", trial.n);
  trial.probe(x, FUNCTION(dot_thrust), x, x, trial.n, device.stream());
  trial.probe(x, FUNCTION(norm_thrust), x, trial.n, device.stream());
}

}  // namespace

std::vector<Case> tree_cases() {
  return dot_cases(FUNCTION(dot_tree));
}

std::vector<Case> warp_cases() {
  return dot_cases(FUNCTION(dot_warp));
}

std::vector<Case> thrust_cases() {
  return {{.name = "whole",
           .run = [](Trial& trial) { check_thrust(trial, Data::kWhole); },
           .technique_size = kTechniqueSize,
           .full_size = kFullSize,
           .takes_input = true},
          {.name = "real",
           .run = [](Trial& trial) { check_thrust(trial, Data::kReal); },
           .sizes = real_sizes()},
          index_probe(probe_thrust)};
}

std::vector<Case> fast_cases() {
  std::vector<Case> cases = dot_cases(FUNCTION(dot_fast), /*against_peers=*/true);
  cases.push_back({.name = "repeatable",
                   .run = check_repeatable,
                   .sizes = {kTechniqueSize},
                   .full_size = 1 << 22});
  return cases;
}

}  // namespace reductions
