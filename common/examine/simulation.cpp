#include "examine/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <utility>

#include "examine/replay.hpp"
#include "examine/step_text.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

// Runs the steps of one function, smallest first. A failure ends only its own case.
class FunctionRun {
 public:
  FunctionRun(const Program& program, const Exercise& exercise, const Options& options, Goal goal,
              FunctionResult& function, Simulated& whole)
      : program_(program),
        exercise_(exercise),
        options_(options),
        goal_(goal),
        function_(function),
        whole_(whole) {}

  // `main_step` must pass for the other cases to count.
  void run(const std::vector<Step>& steps, const Step* main_step) {
    main_step_ = main_step;
    for (const Step& step : steps) {
      // Work on the host would run out of memory in a probe, which would hide its real fault.
      if (step.is_probe()) check_budgets();
      if (is_over()) break;
      const bool has_run = &step == main_step_ && has_run_main_step_;
      if (!has_run && !failed_cases_.contains(step.of)) take(step);
    }
    check_budgets();
    end_worker();
  }

 private:
  bool is_over() const {
    return function_.unstarted || function_.earns_nothing ||
           (options_.stops_at_first_loss && !function_.is_flawless());
  }

  // Only on a large device does a grid that is sized to it differ from a small, fixed one.
  bool is_probe_with_budget(const Step& step) const {
    return step.is_probe() && std::ranges::any_of(exercise_.budgets, [&](const Budget& budget) {
             return budget.case_name == step.of->name;
           });
  }

  void take(const Step& step) {
    const bool needs_large_gpu = step.is_on_large_gpu || is_probe_with_budget(step);
    // Code may remember the device's size, and a sandbox lets only one process use its folder.
    if (std::exchange(is_on_large_gpu_, needs_large_gpu) != needs_large_gpu) end_worker();
    is_first_of_worker_ = !worker_;
    if (!worker_) {
      worker_ = start_worker(needs_large_gpu);
      steps_of_worker_.clear();
    }
    if (!step.is_probe()) steps_of_worker_.push_back(step);
    const StepResult result = run_step(*worker_, step, options_);
    has_run_main_step_ |= &step == main_step_;
    record_findings(step, result);
    if (!result.failure) return record_success(step, result);
    function_.is_missing |= result.lacks_function;
    if (result.unstarted) {
      function_.unstarted = result.failure;
    } else if (step.is_probe()) {
      // Every smaller size was right, so this is a fault that waits for larger data, as a race
      // does.
      record_finding({.kind = "fault past 2^31 elements", .file = "", .text = *result.failure},
                     step, describe(step, result.n, result.shape, options_));
      end_worker();
    } else {
      record_failure(step, result);
    }
  }

  std::unique_ptr<Worker> start_worker(bool on_large_gpu) const {
    return std::make_unique<Worker>(program_, launch_on_warpsim(options_, on_large_gpu));
  }

  void record_success(const Step& step, const StepResult& result) {
    const bool is_technique = step.role == Step::Role::kTechnique;
    if (is_technique || step.is_probe()) {
      function_.samples.push_back({step.of->name, result.n, result.calls, step.is_probe()});
    }
    const bool stands_in = is_technique && !options_.backend.has_gpu() && options_.input.empty();
    if (step.is_showpiece() || stands_in) whole_.figures += result.notes;
  }

  void record_findings(const Step& step, const StepResult& result) {
    if (!result.findings.empty() && !step.is_probe() && whole_.unsafe_steps.empty()) {
      whole_.unsafe_steps = {step};
      whole_.unsafe_result = result;
    }
    for (const Finding& finding : result.findings) {
      if (finding.kind == "unsupported") {
        throw LastingDoubt("warpsim cannot run this\n" + finding.text);
      }
      record_finding(finding, step, describe(step, result.n, result.shape_of_findings, options_));
    }
  }

  void record_finding(const Finding& finding, const Step& step, const std::string& where) {
    std::vector<Finding>& findings = function_.findings;
    const auto is_same = [&](const Finding& known) { return known.is_same_fault(finding); };
    if (std::any_of(findings.begin(), findings.end(), is_same)) return;
    if (findings.empty()) function_.findings_replay = replay_command(exercise_, &step, options_);
    findings.push_back(finding);
    findings.back().text = fmt::format("{}{}\n", indented(finding.text, 0), where);
  }

  void record_failure(const Step& step, const StepResult& result) {
    end_worker();
    const bool is_first_failure = failed_cases_.empty();
    if (failed_cases_.insert(step.of).second) {
      function_.wrong.push_back({step.of->name, describe_failure(step, result, options_)});
    }
    if (is_first_failure) function_.wrong[0].text += look_for_cause(step, result);
    decide_on_other_cases(step);
  }

  // What running the step again shows, and then the command that replays it.
  std::string look_for_cause(const Step& step, const StepResult& result) {
    // A crash or an endless loop is not worth sitting through again.
    const bool is_worth_it = !result.calls.empty() && !options_.stops_at_first_loss;
    const bool is_compared = is_worth_it && !step.is_showpiece();
    const bool needs_earlier = is_compared && !is_first_of_worker_ && passes_alone(step);
    const std::vector<Step> steps = needs_earlier ? steps_of_worker_ : std::vector{step};
    if (whole_.failing_steps.empty()) {
      whole_.failing_steps = steps;
      whole_.failing_result = result;
    }
    const std::string writers = is_worth_it && options_.names_writers
                                    ? name_last_writers(program_, steps, options_, result)
                                    : "";
    if (needs_earlier) {
      function_.earns_nothing = "";
      return writers +
             "This case passes when it is run first, so something is left over from an earlier\n"
             "call: a table, a counter or a result that is set up only once.\n" +
             replay_command(exercise_, nullptr, options_);
    }
    return writers + (is_compared && step.is_hostile() ? compare_schedules(step) : "") +
           replay_command(exercise_, &step, options_);
  }

  std::string compare_schedules(const Step& step) const {
    if (!passes_alone(step.in_usual_order())) {
      // The same data have just passed as the technique step, or the case would have ended.
      return step.is_on_large_gpu ? "The same call passes on a GPU with 8 multiprocessors.\n" : "";
    }
    return "It passes when the blocks run one after the other, and the warps in ascending order.\n"
           "It fails when they overlap or run in another order, as they may on a GPU.\n";
  }

  void decide_on_other_cases(const Step& failed) {
    if (function_.earns_nothing) return;
    if (main_step_ == nullptr || options_.stops_at_first_loss || goal_ == Goal::kFirstFailure) {
      function_.earns_nothing = "";
    } else if (&failed == main_step_) {
      function_.earns_nothing =
          fmt::format("For partial credit it must first pass the case \"{}\" at n = {}.\n",
                      failed.of->name, failed.n);
    } else if (!has_run_main_step_) {
      // Most wrong answers fail this too, and are then spared the other cases.
      take(*main_step_);
    }
  }

  bool passes_alone(const Step& step) const {
    return !run_step(*start_worker(step.is_on_large_gpu), step, options_).failure;
  }

  // Also after a failure, which may have ended the process or spoilt its memory.
  void end_worker() {
    if (worker_ && function_.wrong.empty() && whole_.printed.empty())
      whole_.printed = worker_->output();
    worker_.reset();
  }

  void check_budgets() {
    if (options_.is_replay() || is_over()) return;
    function_.missed_budgets.clear();
    for (const Budget& budget : exercise_.budgets) {
      if (!applies_to(budget, function_.samples)) continue;
      const std::optional<LostMark> missed = check_budget(budget, function_.samples);
      if (!missed) continue;
      if (!budget.required) {
        function_.missed_budgets.push_back(*missed);
      } else if (function_.wrong.empty()) {
        function_.wrong.push_back({"", "the output is right, but it earns nothing this way\n" +
                                           indented(missed->text, 0)});
        function_.earns_nothing = "";
        return;
      } else {
        function_.earns_nothing =
            "The other cases earn nothing this way. " + indented(missed->text, 0);
        return;
      }
    }
  }

  const Program& program_;
  const Exercise& exercise_;
  const Options& options_;
  Goal goal_;
  FunctionResult& function_;
  Simulated& whole_;
  std::unique_ptr<Worker> worker_;
  std::vector<Step> steps_of_worker_;  // those that it has run, but for probes
  bool is_first_of_worker_ = false;
  bool is_on_large_gpu_ = false;
  const Step* main_step_ = nullptr;
  bool has_run_main_step_ = false;
  std::set<const Case*> failed_cases_;
};

// The first case at its technique size, or else at its largest.
const Step* main_step_of(const std::vector<Step>& steps, const std::vector<Case>& cases) {
  const Step* chosen = nullptr;
  for (const Step& step : steps) {
    const auto first = std::find_if(cases.begin(), cases.end(), [&](const Case& each) {
      return each.function == step.of->function;
    });
    if (step.of != &*first || step.is_probe()) continue;
    if (step.role == Step::Role::kTechnique) return &step;
    chosen = &step;
  }
  return chosen;
}

// A budget that no function's calls come under could never fail, and check_budget says so.
void expect_budgets_to_apply(const Exercise& exercise, const Simulated& whole) {
  std::vector<Sample> samples;
  for (const FunctionResult& function : whole.functions) {
    if (!function.is_flawless()) return;
    samples.insert(samples.end(), function.samples.begin(), function.samples.end());
  }
  for (const Budget& budget : exercise.budgets) check_budget(budget, samples);
}

}  // namespace

Simulated simulate(const Program& program, const Exercise& exercise, const std::vector<Case>& cases,
                   const Options& options, Goal goal) {
  const std::vector<Step> plan = plan_steps(cases, options, /*on_gpu=*/false);
  Simulated whole{functions_of(cases), "", ""};
  for (FunctionResult& function : whole.functions) {
    std::vector<Step> steps = plan;
    std::erase_if(steps, [&](const Step& step) { return step.of->function != function.name; });
    if (steps.empty()) continue;
    FunctionRun(program, exercise, options, goal, function, whole)
        .run(steps, options.is_replay() ? nullptr : main_step_of(steps, cases));
    if (options.stops_at_first_loss && !function.is_flawless()) break;
    if (goal == Goal::kFirstFailure && !whole.failing_steps.empty()) return whole;
  }
  if (options.is_replay()) {
    // A function that the replay leaves out has not passed.
    const auto ran = [&](const FunctionResult& function) {
      return std::any_of(plan.begin(), plan.end(),
                         [&](const Step& step) { return step.of->function == function.name; });
    };
    if (!plan.empty()) std::erase_if(whole.functions, std::not_fn(ran));
  } else {
    expect_budgets_to_apply(exercise, whole);
  }
  return whole;
}

}  // namespace warpbook
