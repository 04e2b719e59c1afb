// The instructor's list of the class, which says whose a clone or a team's submission is.
#pragma once

#include <string>
#include <vector>

#include "intake/platform_names.hpp"

namespace warpbook::grader {

struct RosterRow {
  Student student;
  std::string clone;
  std::string team;
};
using Roster = std::vector<RosterRow>;

// Reads a CSV file's text. Throws InputError, naming `file` and the row.
Roster parse_roster(const std::string& text, const std::string& file);

// The rows of those who handed in under this name: a team's, or a clone's. A clone's name may have
// the assignment's before it, as in "lab2-annroe".
std::vector<const RosterRow*> rows_behind(const std::string& name, const Roster& roster);

// The members, if this is a team or a clone that several share.
std::vector<Student> team_behind(const Student& student, const Roster& roster);

}  // namespace warpbook::grader
