// Runs exercises under NVIDIA's own tools.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "examine/full_size.hpp"
#include "judge/commands.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

std::vector<Step> gpu_steps(const Invocation& invocation, const Exercise& exercise) {
  return plan_steps(invocation.cases.of(exercise), invocation.options, true);
}

// True if every step passed and the tool had no complaint.
bool run_under(const std::vector<std::string>& tool, const Invocation& invocation,
               const Exercise& exercise, const std::vector<Step>& steps) {
  fmt::print("{} under {} {}\n", exercise.name, tool[0], tool[1]);
  std::fflush(stdout);
  Worker worker(build_program(invocation.lab, exercise, invocation.options),
                {.on_gpu = true, .tool = tool});
  bool passed = true;
  for (Step step : steps) {
    const StepResult result = run_fitted_step(worker, step, invocation.options);
    if (!result.failure) continue;
    fmt::print("CASE={} N={}:\n{}", step.of->name, result.n, indented(*result.failure));
    passed = result.unstarted;
    break;
  }
  return worker.close().succeeded() && passed;
}

}  // namespace

void require_gpu(const Invocation& invocation, const char* instead) {
  const Backend& backend = invocation.options.backend;
  if (backend.has_gpu()) return;
  throw InputError(
      fmt::format("this needs a GPU, but the backend is {}.\n{}", backend.description, instead));
}

int sanitize_command(const Invocation& invocation, const std::string& check) {
  require_gpu(invocation, "`make run` makes the same checks on warpsim.");
  std::vector<std::string> checks{"memcheck", "racecheck", "initcheck", "synccheck"};
  if (!check.empty()) checks = {check};
  bool clean = true;
  for (const Exercise* exercise : invocation.chosen()) {
    std::vector<Case> cases = invocation.cases.of(*exercise);
    // The plain solutions have kernels that only the parts launch. An answer need not keep those.
    const Options& options = invocation.options;
    if (options.solution && !options.tuned && options.case_name.empty()) {
      for (const Part& part : invocation.cases.parts_of(*exercise)) cases.push_back(part.check);
    }
    if (options.case_name.empty()) {
      std::erase_if(cases, [](const Case& of) { return of.provokes_errors; });
    }
    for (const std::string& each : checks) {
      std::vector<Step> steps = plan_steps(cases, invocation.options, true);
      // The other three would take many minutes over the full size.
      if (each != "memcheck" && !invocation.options.n) {
        std::erase_if(steps, [](const Step& step) { return step.role == Step::Role::kFullSize; });
      }
      clean &= run_under(
          {"compute-sanitizer", "--tool=" + each, "--error-exitcode=1", "--print-limit=5"},
          invocation, *exercise, steps);
    }
  }
  fmt::print("{}\n", clean ? "Clean." : "Not clean: see above.");
  return clean ? 0 : 1;
}

int ncu_command(const Invocation& invocation) {
  require_gpu(invocation, "`make profile` counts the same things on warpsim.");
  const Exercise& exercise = invocation.current();
  std::vector<Step> steps = gpu_steps(invocation, exercise);
  const auto shown = std::find_if(steps.begin(), steps.end(),
                                  [](const Step& step) { return step.is_showpiece(); });
  if (shown != steps.end()) steps = {*shown};
  // Locking the clocks would disturb everyone else on a shared machine.
  const std::vector<std::string> ncu{"ncu", "--set=basic", "--section=MemoryWorkloadAnalysis",
                                     "--clock-control=none"};
  return run_under(ncu, invocation, exercise, steps) ? 0 : 1;
}

int gdb_command(const Invocation& invocation) {
  require_gpu(invocation,
              "`make run` names the faulty line on warpsim, and printf works in kernels.");
  Invocation debugging = invocation;
  const Exercise& exercise = invocation.current();
  debugging.options.debug = true;
  debugging.options.work = work_folder(invocation.lab, exercise, invocation.options) / "debug";
  const std::vector<std::string> gdb{
      "cuda-gdb", "--quiet", "-ex", "set cuda break_on_launch application", "-ex", "run", "--args"};
  return run_under(gdb, debugging, exercise, gpu_steps(invocation, exercise)) ? 0 : 1;
}

}  // namespace warpbook
