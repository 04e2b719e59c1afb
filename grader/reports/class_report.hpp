#pragma once

#include <string>
#include <vector>

#include "similar/leads.hpp"

namespace warpbook::grader {

// What a run has to say besides the marks.
struct RunNews {
  std::string title;
  std::string conditions;  // A sentence on how the class was graded.
  Warnings warnings = {};
  std::vector<Change> changes = {};
  std::vector<Lead> leads = {};
};

// One HTML page: what needs a look, and for each lab the distribution of marks, pass rates, the
// commonest mistakes and the leaderboards if a GPU ran. `grades` must not be empty.
std::string class_report(const std::vector<StudentGrade>& grades, const RunNews& news);

}  // namespace warpbook::grader
