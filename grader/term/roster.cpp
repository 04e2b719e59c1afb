#include "roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "system/text.hpp"
#include "text/csv.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {

Roster parse_roster(const std::string& text, const std::string& file) {
  const Sheet sheet = parse_csv(text, file);
  if (sheet.rows.size() < 2) throw InputError(file + " has no rows below its header.");
  const auto name = sheet.column({"student", "name", "full name"});
  const auto id = sheet.column({"id", "identifier"});
  const auto email = sheet.column({"email", "email address"});
  const auto clone = sheet.column({"clone", "repository", "github username"});
  const auto team = sheet.column({"team", "group"});
  if (!name && !id && !email) {
    throw InputError(
        fmt::format("{} has no column \"student\", \"id\" or \"email\". Its columns are: {}", file,
                    fmt::join(sheet.rows[0], ", ")));
  }
  Roster roster;
  std::map<std::string, std::string> name_by_id;
  for (size_t i = 1; i < sheet.rows.size(); ++i) {
    const auto cell = [&](std::optional<size_t> column) {
      std::string value = printable(without_guard(cell_at(sheet.rows[i], column)));
      // A table that took the ids for numbers writes 101 as 101.0.
      if (column == id && value.ends_with(".0")) value.resize(value.size() - 2);
      return value;
    };
    // Canvas's own export has this row.
    if (is_blank(sheet.rows[i]) || cell(name) == "Points Possible") continue;
    if ((cell(name) + cell(id) + cell(email)).empty()) {
      throw InputError(fmt::format("{}, row {}: it has no name, id or email.", file, i + 1));
    }
    const std::string& known = name_by_id.emplace(cell(id), cell(name)).first->second;
    if (!cell(id).empty() && bare_name(known) != bare_name(cell(name))) {
      throw InputError(fmt::format("{}, row {}: {} and {} have the same id, {}.", file, i + 1,
                                   known, cell(name), cell(id)));
    }
    Student student{.name = cell(name), .id = cell(id), .email = lower_case(cell(email))};
    for (const std::string& other : {cell(clone), student.email, student.id}) {
      if (student.name.empty()) student.name = other;
    }
    roster.push_back({student, cell(clone), cell(team)});
  }
  return roster;
}

std::vector<const RosterRow*> rows_behind(const std::string& name, const Roster& roster) {
  const std::string lower = lower_case(name);
  // The closest match wins: "team-1-1" is not also "team-11", nor "lab2-jo-ann" also "ann".
  std::map<size_t, std::vector<const RosterRow*>> by_closeness;
  for (const RosterRow& row : roster) {
    size_t closeness = 0;
    for (const std::string& label : {lower_case(row.clone), lower_case(row.team)}) {
      if (bare_name(label).empty()) continue;
      if (lower.ends_with("-" + label)) closeness = std::max(closeness, label.size());
      if (bare_name(label) == bare_name(name)) {
        closeness = std::max(closeness, name.size() + (label == lower ? 1 : 0));
      }
    }
    if (closeness > 0) by_closeness[closeness].push_back(&row);
  }
  return by_closeness.empty() ? std::vector<const RosterRow*>{} : by_closeness.rbegin()->second;
}

std::vector<Student> team_behind(const Student& student, const Roster& roster) {
  std::vector<Student> members;
  bool has_team_name = false;
  for (const RosterRow* row : rows_behind(student.name, roster)) {
    const bool is_named =
        !row->team.empty() && bare_name(student.name).ends_with(bare_name(row->team));
    // On a platform, a name that is like a clone's is chance.
    if (is_named || student.platform == Platform::kNone) members.push_back(row->student);
    has_team_name |= is_named;
  }
  return has_team_name || members.size() > 1 ? members : std::vector<Student>{};
}

}  // namespace warpbook::grader
