#include "examine/parts.hpp"

#include <fmt/format.h>

#include "examine/simulation.hpp"
#include "system/text.hpp"

namespace warpbook {

PartsResult check_parts(const Program& program, const Exercise& exercise,
                        const std::vector<Part>& parts, const Options& options) {
  Exercise without_budgets = exercise;
  without_budgets.budgets.clear();
  PartsResult result;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::vector<Case> only{parts[i].check};
    const std::vector<FunctionResult> functions =
        simulate(program, without_budgets, only, options, Goal::kFirstFailure).functions;
    // A student who solves it in another way may delete what the part calls.
    if (functions.front().is_missing) continue;
    const Verdict verdict = to_verdict(functions, {});
    result.has_failure = verdict.status == Status::kFailed;
    const bool has_passed = verdict.status == Status::kPassed;
    const std::string outcome = has_passed ? "passed.\n"
                                : result.has_failure
                                    ? "does not pass yet.\n" + indented(verdict.feedback)
                                    : "not started. " + verdict.summary + ".\n";
    result.text += fmt::format("Part {}, {}: {}", i + 1, parts[i].title, outcome);
    if (has_passed || result.has_failure) result.latest = parts[i].check;
    if (!has_passed) return result;
    ++result.passed;
  }
  result.latest.reset();
  if (!result.text.empty())
    result.text += "These parts all pass. What remains is checked with the exercise as a whole.\n";
  return result;
}

}  // namespace warpbook
