#include "gradebooks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

bool has_marks(const StudentGrade& grade) {
  return std::any_of(grade.labs.begin(), grade.labs.end(), [](const LabGrade& lab) {
    return lab.record != nullptr ||
           std::any_of(lab.exercises.begin(), lab.exercises.end(),
                       [](const Item& exercise) { return exercise.by_hand; });
  });
}

// A student has another id in each of Moodle's assignments, and only this one's counts.
std::optional<size_t> worksheet_row(const StudentGrade& grade, const MoodleWorksheet& worksheet) {
  for (const LabGrade& lab : grade.labs) {
    if (lab.record == nullptr) continue;
    std::set<std::string> identities = {identity_of(lab.record->student)};
    for (const Student& member : lab.record->members) identities.insert(identity_of(member));
    for (const Student& alias : grade.person->known_as) {
      if (alias.platform == Platform::kMoodle && identities.contains(identity_of(alias)))
        return worksheet.row_of(alias);
    }
  }
  Student student = grade.person->student;
  if (student.platform == Platform::kMoodle) student.id.clear();
  student.platform = Platform::kNone;
  return grade.person->is_namesake && student.email.empty() ? std::nullopt
                                                            : worksheet.row_of(student);
}

}  // namespace

Sheet gradebook(const std::vector<StudentGrade>& grades) {
  std::set<std::string> labs_with_extra;
  for (const StudentGrade& grade : grades) {
    for (const LabGrade& lab : grade.labs) {
      if (lab.extra.by_hand) labs_with_extra.insert(lab.name);
    }
  }
  Sheet sheet{{Row()}};
  for (const StudentGrade& grade : grades) {
    Row header;
    Row row;
    const auto add = [&](const std::string& name, const std::string& cell) {
      header.push_back(name);
      row.push_back(cell);
    };
    add("student", grade.name());
    add("id", grade.person->student.id);
    bool is_late = false;
    for (const LabGrade& lab : grade.labs) {
      for (const Item& exercise : lab.exercises) add(exercise.name, mark_text(exercise.score()));
      if (const Item written = lab.written(); written.points > 0)
        add(written.name, mark_text(written.score()));
      if (labs_with_extra.contains(lab.name)) add(lab.extra.name, mark_text(lab.extra.score()));
      is_late |= lab.lateness.is_late;
    }
    add("total", number_text(grade.total()));
    add("out_of", number_text(grade.out_of()));
    add("percent", number_text(grade.percent()));
    add("late", is_late ? "yes" : "no");
    add("notes", fmt::to_string(fmt::join(grade.notes(), " ")));
    for (const LabGrade& lab : grade.labs) {
      if (grade.labs.size() > 1) add(lab.name, mark_text(lab.total()));
    }
    sheet.rows[0] = header;
    sheet.rows.push_back(row);
  }
  return sheet;
}

Sheet canvas_import(const std::vector<StudentGrade>& grades, const std::string& assignment,
                    Warnings& warnings) {
  Sheet sheet{{{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment},
               {"Points Possible", "", "", "", "", number_text(grades.front().out_of())}}};
  std::vector<std::string> unknown;
  for (const StudentGrade& grade : grades) {
    if (!has_marks(grade)) continue;
    const std::string id = grade.person->canvas_id();
    if (id.empty()) unknown.push_back(grade.name());
    if (!id.empty() && grade.total())
      sheet.rows.push_back({grade.name(), id, "", "", "", number_text(grade.total())});
  }
  if (!unknown.empty()) {
    warnings.push_back(
        fmt::format("These have no Canvas id, so they are not in the import for {}: {}.",
                    assignment, some_of(unknown)));
  }
  return sheet;
}

Sheet moodle_import(const std::vector<StudentGrade>& grades, const MoodleWorksheet& worksheet,
                    Warnings& warnings) {
  std::multimap<size_t, const StudentGrade*> by_row;
  std::map<size_t, std::string> missing = worksheet.handed_in();
  for (const StudentGrade& grade : grades) {
    if (!has_marks(grade)) continue;
    if (const auto row = worksheet_row(grade, worksheet)) {
      by_row.emplace(*row, &grade);
      missing.erase(*row);
    } else {
      warnings.push_back(fmt::format("The worksheet has no row for {}.", grade.name()));
    }
  }
  std::map<size_t, double> shares;
  for (const auto& [row, grade] : by_row) {
    if (by_row.count(row) > 1) {
      warnings.push_back(
          fmt::format("Row {} of the worksheet is left as it was: it may be {}'s or another's.",
                      row + 1, grade->name()));
    } else if (grade->total() && grade->out_of() > 0) {
      shares[row] = grade->earned() / grade->out_of();
    }
  }
  for (const auto& [row, name] : missing) {
    warnings.push_back(
        fmt::format("The worksheet says that {} handed in work, but no download had it.", name));
  }
  return worksheet.filled(shares);
}

Sheet changes_sheet(const std::vector<Change>& changes) {
  Sheet sheet{{{"run", "student", "item", "before", "after"}}};
  for (const Change& change : changes) {
    sheet.rows.push_back(
        {std::to_string(change.run), change.student, change.item, change.before, change.after});
  }
  return sheet;
}

}  // namespace warpbook::grader
