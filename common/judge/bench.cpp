// One lab's part of `make bench`: every timed case, checked and timed at each size of a sweep.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "examine/full_size.hpp"
#include "examine/verdict.hpp"
#include "judge/commands.hpp"
#include "system/parallel.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

constexpr size_t kSmallestSwept = 1 << 10;
constexpr size_t kSweepFactor = 4;

std::vector<Timing> sweep(Worker& worker, const Case& of, const Options& options, size_t smallest) {
  std::vector<Timing> timings;
  for (size_t n = smallest;; n = std::min(n * kSweepFactor, of.full_size)) {
    Step step{&of, n, Step::Role::kFullSize};
    const StepResult result = run_fitted_step(worker, step, options, Clock::kRepeated);
    if (result.failure) {
      throw Failure(fmt::format("{}, CASE={} N={} SEED={}: {}",
                                worker.program().source.filename().string(), of.name, n,
                                options.seed, *result.failure));
    }
    if (step.n != n) fmt::print("{}", indented(result.notes));
    const bool is_new = timings.empty() || static_cast<double>(step.n) > timings.back().n;
    if (is_new) timings.insert(timings.end(), result.timings.begin(), result.timings.end());
    if (result.timings.empty() || step.n != n || n == of.full_size) return timings;
  }
}

struct Contestant {
  const Exercise* exercise;
  Options options;
  std::string version;
  Program program = {};
};

std::vector<Contestant> contestants(const Invocation& invocation) {
  std::vector<Contestant> all;
  for (const Exercise* exercise : invocation.chosen()) {
    all.push_back({exercise, invocation.options, ""});
    if (!invocation.options.solution || !has_tuned_solution(invocation.lab, *exercise)) continue;
    all.back().version = "plain";
    all.back().options.tuned = false;
    all.push_back({exercise, invocation.options, "tuned"});
    all.back().options.tuned = true;
  }
  return all;
}

}  // namespace

int bench_command(const Invocation& invocation, const fs::path& output) {
  require_gpu(invocation, "`make run` gives an estimate without one.");
  std::vector<Contestant> all = contestants(invocation);
  for_each_in_parallel(all.size(), [&](size_t i) {
    all[i].program = build_program(invocation.lab, *all[i].exercise, all[i].options);
  });

  std::vector<Measurement> rows;
  for (const auto& [exercise, options, version, program] : all) {
    fmt::print("  timing {}/{}{}\n", invocation.lab.name, version == "tuned" ? "tuned/" : "",
               exercise->name);
    std::fflush(stdout);
    Worker worker(program, {.on_gpu = true});
    const auto add_rows = [&](const Case& of, size_t smallest) {
      const std::vector<Timing> timings = sweep(worker, of, options, smallest);
      for (const Timing& timing : timings) {
        rows.push_back(
            {timing, invocation.lab.name, exercise->name, timing.n == timings.back().n, version});
      }
    };
    for (const Case& of : invocation.cases.of(*exercise)) {
      if (of.full_size != 0) add_rows(of, kSmallestSwept);
    }
    if (!invocation.cases.benchmarks.contains(exercise->name)) continue;
    for (const Case& of : invocation.cases.benchmarks.at(exercise->name))
      add_rows(of, of.full_size);
  }
  write_file(output, to_json_text(rows));
  return 0;
}

}  // namespace warpbook
