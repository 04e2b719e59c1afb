#include "examine/examination.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "examine/audit.hpp"
#include "examine/full_size.hpp"
#include "examine/simulation.hpp"
#include "examine/step_text.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

constexpr size_t kShownOutputLines = 20;

Verdict not_correct(const std::string& text) {
  Verdict verdict;
  verdict.summary = first_line(text);
  verdict.feedback = "Not correct: " + indented(text).substr(2);
  verdict.losses = {lost_mark(text)};
  return verdict;
}

Verdict unmarked(const std::string& cause, bool is_lasting) {
  Verdict verdict = needs_review(
      std::string(first_line(cause)),
      "Warpbook could not mark this, which may be no fault of yours:\n" + indented(cause));
  verdict.is_lasting = is_lasting;
  return verdict;
}

// What the checks showed still helps the student and whoever reviews it.
Verdict doubted(const Verdict& checked, const std::vector<std::string>& doubts) {
  Verdict verdict = needs_review(
      "the checks may not hold for this file",
      fmt::format("This file needs a review by your instructor, or a change by you:\n{}",
                  indented(fmt::format("{}", fmt::join(doubts, "\n")))));
  verdict.is_lasting = true;
  verdict.losses = checked.losses;
  verdict.feedback += checked.status == Status::kPassed
                          ? "Apart from that, the checks found no fault.\n"
                          : "Apart from that, the checks gave this.\n" + checked.feedback;
  return verdict;
}

StepResult run_timed_step(Worker& worker, Step& step, const Options& options) {
  if (!step.is_showpiece()) return run_step(worker, step, options);
  if (options.is_untimed) return run_fitted_step(worker, step, options, Clock::kOff);
  StepResult result = run_fitted_step(worker, step, options, Clock::kRepeated);
  if (!options.audits_times || result.failure) return result;
  audit_times(result, [&](uint64_t round) {
    Options fresh = options;
    fresh.seed = random_bits(options.seed, round);
    return run_step(worker, step, fresh, Clock::kEachCall);
  });
  return result;
}

}  // namespace

void Examination::run_on_warpsim() {
  guard([&] {
    program_ = build_program(lab_, exercise_, options_);
    const Simulated simulated = simulate(program_, exercise_, cases_, options_);
    printed_ = simulated.printed;
    figures_ = simulated.figures;
    verdict_ = to_verdict(simulated.functions, program_.own_links);
    mark_other_versions();
  });
  // Neither a forged report nor unchecked code can make a zero or an empty file look better.
  if (!program_.doubts.empty() && verdict_.share() > 0)
    verdict_ = doubted(verdict_, program_.doubts);
}

// The version with the lowest mark counts.
void Examination::mark_other_versions() {
  for (const int architecture : program_.other_architectures) {
    if (verdict_.share() == 0) return;
    Options options = options_;
    options.backend = {};
    options.architecture = architecture;
    options.work = program_.folder / fmt::format("compute_{}", architecture);
    Verdict other;
    try {
      const Program program = build_program(lab_, exercise_, options);
      other =
          to_verdict(simulate(program, exercise_, cases_, options).functions, program.own_links);
    } catch (const Failure& failure) {
      other = not_correct(failure.what());
    }
    if (other.share() >= verdict_.share()) continue;
    verdict_ = other;
    verdict_.feedback +=
        fmt::format("That is in the code that this file has for compute capability {}.\n",
                    capability_text(architecture));
  }
}

void Examination::run_on_gpu() {
  if (!options_.backend.has_gpu() || !verdict_.parts.correct) return;
  if (!program_.has_native_code) {
    figures_ += fmt::format(
        "It is not timed: it needs compute capability {}, and this GPU has {}.\n",
        capability_text(program_.architecture), capability_text(options_.backend.architecture));
    return;
  }
  guard([&] {
    Worker worker(program_, launch_for(options_, /*on_gpu=*/true));
    std::vector<Timing> timings;
    for (Step& step : plan_steps(cases_, options_, /*on_gpu=*/true)) {
      const StepResult result = run_timed_step(worker, step, options_);
      if (result.failure) {
        return record_gpu_failure("on the GPU, " + describe_failure(step, result, options_) +
                                  replay_command(exercise_, &step, options_));
      }
      if (step.is_showpiece()) figures_ += result.notes;
      timings.insert(timings.end(), result.timings.begin(), result.timings.end());
    }
    if (printed_.empty()) printed_ = worker.output();
    verdict_.timings = timings;
  });
}

void Examination::record_gpu_failure(const std::string& text) {
  if (options_.is_replay() || !options_.input.empty()) {
    verdict_ = not_correct(text);
  } else if (!verdict_.parts.safe) {
    verdict_.feedback += "It is not timed, because " + indented(text).substr(2);
  } else {
    verdict_ = needs_review(
        std::string(first_line(text)),
        "warpsim found this right and safe, but the GPU did not. It is most likely a fault in "
        "your\n"
        "code that warpsim cannot see. Until it is fixed, your instructor must give the mark.\n" +
            indented(text));
  }
}

void Examination::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const Unstarted& waiting) {
    verdict_ = not_started(waiting.what());
  } catch (const Failure& failure) {
    verdict_ = not_correct(failure.what());
  } catch (const LastingDoubt& doubt) {
    verdict_ = unmarked(doubt.what(), /*is_lasting=*/true);
  } catch (const std::exception& error) {
    verdict_ = unmarked(error.what(), /*is_lasting=*/false);
  }
}

Verdict Examination::verdict() const {
  Verdict verdict = verdict_;
  if (!program_.warnings.empty()) {
    verdict.notes = "The compiler warns:\n" + indented(program_.warnings);
  }
  if (!printed_.empty()) {
    verdict.notes += "It printed:\n" + indented(first_lines(printed_, kShownOutputLines));
  }
  verdict.notes += figures_;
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
