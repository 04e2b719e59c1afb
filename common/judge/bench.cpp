// One lab's part of `make bench`: every timed case, checked and timed at each size of a sweep.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "examine/plan.hpp"
#include "judge/commands.hpp"
#include "system/parallel.hpp"

namespace warpbook {
namespace {

constexpr size_t kSmallestSwept = 1 << 10;
constexpr size_t kSweepFactor = 4;

std::vector<Timing> sweep(Worker& worker, const Case& of, const Options& options) {
  std::vector<Timing> timings;
  for (size_t n = kSmallestSwept;; n = std::min(n * kSweepFactor, of.full_size)) {
    const StepResult result =
        run_step(worker, {&of, n, Step::Role::kFullSize}, options, Clock::kRepeated);
    if (result.failure) {
      throw Failure(fmt::format("{}, CASE={} N={} SEED={}: {}",
                                worker.program().source.filename().string(), of.name, n,
                                options.seed, *result.failure));
    }
    timings.insert(timings.end(), result.timings.begin(), result.timings.end());
    if (result.timings.empty() || n == of.full_size) return timings;
  }
}

}  // namespace

int bench_command(const Invocation& invocation, const fs::path& output) {
  require_gpu(invocation, "warpsim counts, and never estimates time.");
  const std::vector<const Exercise*> chosen = invocation.chosen();
  std::vector<Program> programs(chosen.size());
  for_each_in_parallel(chosen.size(), [&](size_t i) {
    programs[i] = build_program(invocation.lab, *chosen[i], invocation.options);
  });

  std::vector<Measurement> rows;
  for (size_t i = 0; i < chosen.size(); ++i) {
    fmt::print("  timing {}/{}\n", invocation.lab.name, chosen[i]->name);
    std::fflush(stdout);
    Worker worker(programs[i], {.on_gpu = true});
    for (const Case& of : invocation.cases.exercises.at(chosen[i]->name)) {
      if (of.full_size == 0) continue;
      const std::vector<Timing> timings = sweep(worker, of, invocation.options);
      for (const Timing& timing : timings) {
        rows.push_back(
            {timing, invocation.lab.name, chosen[i]->name, timing.n == timings.back().n});
      }
    }
  }
  write_file(output, to_json_text(rows));
  return 0;
}

}  // namespace warpbook
