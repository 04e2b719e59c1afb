#include "examine/examination.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "examine/audit.hpp"
#include "examine/full_size.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

constexpr size_t kShownFindings = 3;
constexpr size_t kShownOutputLines = 20;

// A GPU spends processor time on starting up and on waiting, and a timing repeats the call.
constexpr double kGpuAllowance = 6;

std::string headline(const Finding& finding) {
  if (!finding.linked_file.empty()) return finding.kind + " in a call of " + finding.linked_file;
  return finding.line == 0 ? finding.kind
                           : fmt::format("{} at line {}", finding.kind, finding.line);
}

std::string list_findings(const std::vector<Finding>& findings) {
  const size_t shown = std::min(findings.size(), kShownFindings);
  std::string text;
  for (size_t i = 0; i < shown; ++i) text += indented(findings[i].text);
  if (shown < findings.size()) text += fmt::format("  (and {} more)\n", findings.size() - shown);
  return text;
}

// A kernel that was compiled to nothing launches without any error.
bool launched_in_vain(const StepResult& result) {
  if (result.calls.empty() || result.n == 0 || !result.findings.empty()) return false;
  Counters totals = result.calls.back().activity.totals;
  return totals["launches"] > 0 && totals["global_load_requests"] == 0 &&
         totals["global_store_requests"] == 0 && totals["global_atomics"] == 0;
}

}  // namespace

void Examination::run_on_warpsim() {
  guard([&] {
    program_ = build_program(lab_, exercise_, options_);
    run_side(/*on_gpu=*/false);
    if (!unstarted_ && !wrong_) check_budgets();
  });
}

void Examination::run_on_gpu() {
  if (!options_.backend.has_gpu() || unstarted_ || wrong_ || our_fault_) return;
  guard([&] { run_side(/*on_gpu=*/true); });
}

void Examination::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const Unstarted& waiting) {
    unstarted_ = waiting.what();
  } catch (const Failure& failure) {
    wrong_ = failure.what();
  } catch (const std::exception& error) {
    our_fault_ = error.what();
  }
}

void Examination::run_side(bool on_gpu) {
  std::vector<Step> steps = plan_steps(cases_, options_, on_gpu);
  Launch launch{.on_gpu = on_gpu,
                .seconds_per_call = options_.seconds_per_call * (on_gpu ? kGpuAllowance : 1),
                .sandbox = options_.sandbox};
  // The limits suit the usual cases, not a size or a file of the user's choosing.
  if (!options_.input.empty() || options_.n) launch.seconds_per_call *= 10;

  Worker worker(program_, launch);
  for (Step& step : steps) {
    // Work on the host would run out of memory in a probe, which would hide its real fault.
    if (step.is_probe()) check_budgets();
    if (wrong_) return;
    const bool timed = on_gpu && step.is_showpiece();
    StepResult result =
        run_fitted_step(worker, step, options_, timed ? Clock::kRepeated : Clock::kOff);
    if (timed && options_.audits_times && !result.failure) {
      audit_times(result, [&](uint64_t round) {
        Options fresh = options_;
        fresh.seed = random_bits(options_.seed, round);
        return run_step(worker, step, fresh, Clock::kEachCall);
      });
    }
    if (!on_gpu || printed_.empty()) printed_ = worker.output();
    record(step, result, launch);
    if (!result.failure) continue;
    if (step.is_probe()) return;

    // A crash or an endless loop is not worth sitting through twice.
    const bool may_be_stale = !result.unstarted && &step != &steps.front() &&
                              !result.calls.empty() && !step.is_showpiece() && !on_gpu;
    if (may_be_stale) {
      Worker fresh(program_, launch);
      if (!run_step(fresh, step, options_).failure) {
        *wrong_ +=
            "This case passes when it is run first, so something is left over from an earlier\n"
            "call: a table, a counter or a result that is set up only once.\n" +
            replay_command(nullptr);
        return;
      }
    }
    if (wrong_) *wrong_ += replay_command(&step);
    return;
  }
}

void Examination::record(const Step& step, const StepResult& result, const Launch& launch) {
  for (const Finding& finding : result.findings) {
    if (finding.kind == "unsupported") {
      throw std::runtime_error(fmt::format("{}\n{}", kBeyondWarpsim, finding.text));
    }
    record_finding(finding, step, describe(step, result.n, result.shape_of_findings));
  }
  // Every smaller size was right, so this is a fault that waits for larger data, as a race does.
  if (result.failure && step.is_probe() && !result.unstarted) {
    const Finding overflow{.kind = "fault past 2^31 elements", .file = "", .text = *result.failure};
    return record_finding(overflow, step, describe(step, result.n, result.shape));
  }
  if (result.failure) return record_failure(step, result, launch);

  if (step.role == Step::Role::kTechnique && !launch.on_gpu) {
    samples_.push_back({step.of->name, result.n, result.calls});
  }
  const bool stands_in =
      step.role == Step::Role::kTechnique && !options_.backend.has_gpu() && options_.input.empty();
  if (step.is_showpiece() || stands_in) figures_ += result.notes;
  timings_.insert(timings_.end(), result.timings.begin(), result.timings.end());
}

void Examination::record_finding(const Finding& finding, const Step& step,
                                 const std::string& where) {
  const auto is_same = [&](const Finding& known) { return known.is_same_fault(finding); };
  if (std::any_of(findings_.begin(), findings_.end(), is_same)) return;
  if (findings_.empty()) findings_replay_ = replay_command(&step);
  findings_.push_back(finding);
  findings_.back().text = fmt::format("{}{}\n", indented(finding.text, 0), where);
}

void Examination::record_failure(const Step& step, const StepResult& result, const Launch& launch) {
  if (result.unstarted) {
    unstarted_ = result.failure;
    return;
  }
  const std::string_view text = *result.failure;
  const std::string_view summary = first_line(text);
  wrong_ = fmt::format("{}{}\n{}\n{}", launch.on_gpu ? "on the GPU, " : "", summary,
                       describe(step, result.n, result.shape),
                       indented(text.substr(std::min(summary.size() + 1, text.size())), 0));
  if (!launched_in_vain(result)) return;
  *wrong_ +=
      "A kernel was launched, but touched no memory. Is it empty, or does it return at once?\n"
      "Marks come from compute_75 code, so a body under #if __CUDA_ARCH__ > 750 needs an #else.\n";
}

void Examination::check_budgets() {
  if (options_.is_replay()) return;
  missed_budgets_.clear();
  for (const Budget& budget : exercise_.budgets) {
    const std::optional<std::string> feedback = check_budget(budget, samples_);
    if (!feedback) continue;
    if (budget.required) {
      wrong_ = "the output is right, but it earns nothing this way\n" + *feedback;
      missed_budgets_.clear();
      return;
    }
    missed_budgets_.push_back(*feedback);
  }
}

std::string Examination::describe(const Step& step, size_t n, const std::string& shape) const {
  const std::string size = shape.empty() ? fmt::format("n = {}", n) : shape;
  if (step.role == Step::Role::kInput) {
    return fmt::format("Seen with {}, {}.", options_.input.filename().string(), size);
  }
  return fmt::format("Smallest size that shows it: {}, in the case \"{}\".", size, step.of->name);
}

std::string Examination::replay_command(const Step* step) const {
  std::string command =
      fmt::format("Replay: make run EX={}{}", exercise_.number(), options_.whose());
  if (step != nullptr && step->role == Step::Role::kInput) {
    command += " INPUT=" + quoted_for_shell(options_.input);
  } else if (step != nullptr) {
    command += fmt::format(" CASE={} N={}", step->of->name, step->n);
  }
  return command + fmt::format(" SEED={}\n", options_.seed);
}

std::string Examination::notes() const {
  std::string text;
  if (!program_.warnings.empty()) text = "The compiler warns:\n" + indented(program_.warnings);
  if (!printed_.empty())
    text += "It printed:\n" + indented(first_lines(printed_, kShownOutputLines));
  return text + figures_;
}

std::string Examination::summary() const {
  if (wrong_) return std::string(first_line(*wrong_));
  if (!findings_.empty()) return "right output, but not safe: " + headline(findings_.front());
  return missed_budgets_.empty() ? "" : "right and safe, but the technique falls short";
}

std::string Examination::feedback() const {
  std::string text = wrong_ ? "Not correct: " + indented(*wrong_).substr(2) : "";
  if (!findings_.empty()) {
    text += wrong_ ? "warpsim also found this, which may be the cause:\n" : "Not safe:\n";
    text += list_findings(findings_);
    if (!wrong_) text += indented(findings_replay_);
  }
  if (!text.empty() && !program_.own_links.empty()) {
    text += "The fault may also lie in one of your earlier files, which it calls:\n";
    for (const std::string& file : program_.own_links) text += indented(file);
  }
  if (!wrong_ && !missed_budgets_.empty()) {
    text += "Technique:\n";
    for (const std::string& missed : missed_budgets_) text += indented(missed);
  }
  return text;
}

Verdict Examination::verdict() const {
  Verdict verdict;
  verdict.notes = notes();
  if (our_fault_) {
    verdict.status = Status::kNeedsReview;
    verdict.summary = first_line(*our_fault_);
    verdict.feedback =
        "Warpbook could not mark this, which may be no fault of yours:\n" + indented(*our_fault_);
  } else if (unstarted_) {
    verdict.status = Status::kNotStarted;
    verdict.summary = first_line(*unstarted_);
    if (verdict.summary != *unstarted_) verdict.feedback = indented(*unstarted_, 0);
  } else {
    verdict.parts = {!wrong_, !wrong_ && findings_.empty(), !wrong_ && missed_budgets_.empty()};
    const bool is_flawless = verdict.parts.safe && verdict.parts.technique;
    verdict.status = is_flawless ? Status::kPassed : Status::kFailed;
    verdict.summary = summary();
    verdict.feedback = feedback();
    if (!wrong_) verdict.timings = timings_;
  }
  return verdict;
}

Verdict examine(const Lab& lab, const Exercise& exercise, const LabCases& cases,
                const Options& options) {
  Examination examination(lab, exercise, cases.of(exercise), options);
  examination.run_on_warpsim();
  examination.run_on_gpu();
  return examination.verdict();
}

}  // namespace warpbook
