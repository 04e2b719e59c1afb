// Marks answers of our own, such as known mistakes and mutants, which need no isolation.
#pragma once

#include <string>
#include <vector>

#include "course/lab.hpp"
#include "examine/verdict.hpp"

namespace warpbook::grader {

struct OwnAnswer {
  std::string exercise;
  std::string source;
};

struct OwnMarking {
  std::string kind;  // builds and verdicts are kept in the folder of this name under build/
  std::vector<std::string> judge_flags = {};
  std::string gpu = {};  // its description, if one is to be used as well
};

// The labs and the exercises that LAB and EX in the environment choose.
std::vector<Lab> chosen_labs();

// A verdict for each answer. JOBS in the environment says how many are marked at once.
std::vector<Verdict> mark_own(const std::vector<OwnAnswer>& answers, const std::string& lab,
                              const OwnMarking& how);

}  // namespace warpbook::grader
