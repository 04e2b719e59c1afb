// What late work costs. docs/term.md has the rules.
#pragma once

#include <functional>
#include <string>

#include "ledger.hpp"
#include "settings.hpp"

namespace warpbook::grader {

struct Lateness {
  bool is_late = false;
  double penalty = 0;       // The share of the lab's marks that is taken off.
  std::string note = {};    // Sentences on the time, where it is from, and what it cost.
  std::string doubt = {};   // A sentence, if the cost cannot be told.
  bool lacks_time = false;  // There is a deadline, but nothing says whether it was met.
};

// Whether a name in the settings stands for the student in question.
using IsStudent = std::function<bool(const std::string&)>;

// The lab's deadline in seconds from 1970 in UTC, or 0 if it has none.
int64_t deadline_of(const Settings& settings, const std::string& lab);

// `spent_days` counts the term's free days that the student has used.
Lateness lateness_of(const Record& record, const Settings& settings, const IsStudent& is_student,
                     int& spent_days);

}  // namespace warpbook::grader
