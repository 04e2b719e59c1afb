// The class's marks as sheets. A student who has work that needs review gets no total in any of
// them: importing a sheet must never turn our own failure into a low grade.
#pragma once

#include <string>
#include <vector>

#include "term/grades.hpp"
#include "term/worksheet.hpp"

namespace warpbook::grader {

// A row for each student and a column for each exercise. `grades` must not be empty.
Sheet gradebook(const std::vector<StudentGrade>& grades);

// These two take the grades of one assignment, and leave out who handed in nothing for it.
Sheet canvas_import(const std::vector<StudentGrade>& grades, const std::string& assignment,
                    Warnings& warnings);
Sheet moodle_import(const std::vector<StudentGrade>& grades, const MoodleWorksheet& worksheet,
                    Warnings& warnings);

Sheet changes_sheet(const std::vector<Change>& changes);

}  // namespace warpbook::grader
