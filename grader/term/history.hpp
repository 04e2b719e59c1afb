// How this run's marks differ from those that the instructor saw before.
#pragma once

#include <vector>

#include "grades.hpp"

namespace warpbook::grader {

// Adds each mark that differs from the last run's to the ledger's changes.
void record_changes(const std::vector<StudentGrade>& grades, Ledger& ledger);

// A warning for each mark by hand whose work or automatic mark has changed since it was given. It
// is repeated until the mark or its comment is edited.
Warnings check_hand_marks(const std::vector<StudentGrade>& grades, Ledger& ledger);

// What tells one hand mark from the next.
std::string hand_entry(double points, const std::string& comment);

}  // namespace warpbook::grader
