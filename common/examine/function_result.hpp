// What the trials of one of an exercise's functions showed, and the credit that follows from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "examine/technique.hpp"
#include "examine/verdict.hpp"
#include "exercise/cases.hpp"

namespace warpbook {

struct WrongCase {
  std::string name;
  std::string text;  // its first line is a summary
};

struct FunctionResult {
  std::string name;  // empty if the cases mark the exercise as a whole
  double weight = 1;
  size_t case_count = 0;  // on warpsim, and without the index probe, which counts for Safe

  std::optional<std::string> unstarted = {};
  bool is_missing = false;            // The file lacks a function that a case called.
  std::vector<WrongCase> wrong = {};  // the first has the smallest size
  // Why the cases that it passes do not count, if they do not: an empty or a constant answer passes
  // some too. It may be an empty text, where the failure says it all.
  std::optional<std::string> earns_nothing = {};
  std::vector<Finding> findings = {};
  std::string findings_replay = {};
  std::vector<Sample> samples = {};
  std::vector<LostMark> missed_budgets = {};

  bool is_correct() const { return !unstarted && !earns_nothing && wrong.empty(); }
  bool is_flawless() const { return is_correct() && findings.empty() && missed_budgets.empty(); }
  Credit credit() const;
};

// One for each function that the cases mark, in their order, before anything has run.
std::vector<FunctionResult> functions_of(const std::vector<Case>& cases);

// The status, the credit, the summary and the feedback. `own_links` are the student's earlier files
// that the exercise calls.
Verdict to_verdict(const std::vector<FunctionResult>& functions,
                   const std::vector<std::string>& own_links);

}  // namespace warpbook
