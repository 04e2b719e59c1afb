// marks.csv, in which the instructor enters points and comments. Each row's key says whose it is
// and what its cells held when it was written. So only cells that were edited count, and an old
// copy, or a colleague's, erases nothing.
#pragma once

#include <string>
#include <vector>

#include "term.hpp"

namespace warpbook::grader {

inline constexpr const char* kMarksSheetName = "marks.csv";

// A row for each item of each submission, item by item.
std::string marks_sheet(const std::vector<StudentGrade>& grades, const Term& term);

struct SheetReading {
  bool has_own_columns = false;            // They hold more than was read.
  std::vector<std::string> outdated = {};  // Unedited rows whose entry has changed since.
};

// Enters what was edited in a saved sheet into `ledger`. Throws InputError, naming `file` and the
// row, for an entry that cannot be read or placed.
SheetReading read_marks_sheet(const std::string& saved, const std::string& file,
                              const People& people, const Syllabus& syllabus, Ledger& ledger,
                              Warnings& warnings);

}  // namespace warpbook::grader
