#include "gradebooks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "system/text.hpp"

namespace warpbook::grader {
namespace {

std::string cell(const std::optional<double>& number) {
  return number ? fmt::format("{:g}", *number) : "";
}

std::optional<double> scaled_total(const StudentGrade& grade, double maximum) {
  if (!grade.total() || grade.out_of() == 0) return std::nullopt;
  return to_hundredths(*grade.total() / grade.out_of() * maximum);
}

Row gradebook_row(const StudentGrade& grade) {
  Row row = {grade.student.name, grade.student.id};
  std::vector<std::string> notes = grade.notes;
  for (const ExerciseGrade& exercise : grade.exercises) {
    row.push_back(exercise.score ? cell(exercise.score) : "needs review");
    const std::string& cause = exercise.verdict.summary;
    if (!exercise.score && std::find(notes.begin(), notes.end(), cause) == notes.end()) {
      notes.push_back(cause);
    }
  }
  row.insert(row.end(), {cell(grade.total()), cell(grade.out_of()), cell(scaled_total(grade, 100)),
                         grade.student.late ? "yes" : "no", fmt::to_string(fmt::join(notes, " "))});
  return row;
}

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::optional<size_t> column_named(const Row& header, const std::string& name) {
  for (size_t i = 0; i < header.size(); ++i) {
    if (lower_case(trimmed(header[i])) == lower_case(name)) return i;
  }
  return std::nullopt;
}

// Moodle writes its maximum with two decimals, after the language's decimal mark.
std::optional<double> parse_maximum(const std::string& written) {
  std::string text = trimmed(written);
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ptr != text.data() + text.size() || !(value > 0) || std::isinf(value))
    return std::nullopt;
  return value;
}

}  // namespace

Sheet gradebook(const std::vector<StudentGrade>& grades) {
  Row header = {"student", "id"};
  for (const ExerciseGrade& exercise : grades.front().exercises) header.push_back(exercise.name);
  header.insert(header.end(), {"total", "out_of", "percent", "late", "notes"});
  Sheet sheet{{header}};
  for (const StudentGrade& grade : grades) sheet.rows.push_back(gradebook_row(grade));
  return sheet;
}

Sheet canvas_import(const std::vector<StudentGrade>& grades, const std::string& assignment) {
  Sheet sheet{{{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment},
               {"Points Possible", "", "", "", "", cell(grades.front().out_of())}}};
  for (const StudentGrade& grade : grades) {
    if (grade.student.platform != Platform::kCanvas || !grade.total()) continue;
    sheet.rows.push_back({grade.student.name, grade.student.id, "", "", "", cell(grade.total())});
  }
  return sheet;
}

MoodleWorksheet::MoodleWorksheet(Sheet sheet, const std::string& grade_header)
    : sheet_(std::move(sheet)) {
  if (sheet_.rows.size() < 2) {
    throw InputError("The worksheet has no rows below its header, or its lines end in CR alone.");
  }
  const Row& header = sheet_.rows.front();
  const std::optional<size_t> found = column_named(header, grade_header);
  if (!found) {
    throw InputError(
        fmt::format("The worksheet has no column \"{}\". Name the grade's column with "
                    "--grade-column. Its columns are: {}",
                    grade_header, fmt::join(header, ", ")));
  }
  grade_column_ = *found;
  id_column_ = column_named(header, "Identifier").value_or(0);
  maximum_column_ = column_named(header, "Maximum Grade").value_or(grade_column_ + 1);
  for (size_t i = 1; i < sheet_.rows.size(); ++i) {
    const Row& row = sheet_.rows[i];
    const bool is_whole = std::max(grade_column_, maximum_column_) < row.size();
    if (id_in(row).empty() || (is_whole && parse_maximum(row[maximum_column_]))) continue;
    throw InputError(
        fmt::format("Row {} of the worksheet has no number in column {}, the maximum grade. The "
                    "assignment must be graded in points.",
                    i + 1, maximum_column_ + 1));
  }
}

// "123" from "Participant 123" or "Teilnehmer/in123".
std::string MoodleWorksheet::id_in(const Row& row) const {
  const std::string identifier = id_column_ < row.size() ? row[id_column_] : "";
  const size_t start = std::min(identifier.find_first_of("0123456789"), identifier.size());
  return identifier.substr(start, identifier.find_first_not_of("0123456789", start) - start);
}

bool MoodleWorksheet::is_row_of(const Row& row, const Student& student) const {
  return student.platform == Platform::kMoodle && id_in(row) == student.id;
}

Sheet MoodleWorksheet::filled(const std::vector<StudentGrade>& grades) const {
  Sheet sheet = sheet_;
  for (const StudentGrade& grade : grades) {
    for (auto row = sheet.rows.begin() + 1; row != sheet.rows.end(); ++row) {
      if (!is_row_of(*row, grade.student)) continue;
      const std::string& maximum = (*row)[maximum_column_];
      const std::optional<double> total = scaled_total(grade, *parse_maximum(maximum));
      if (!total) continue;
      std::string& mark = (*row)[grade_column_] = fmt::format("{:.2f}", *total);
      if (maximum.find(',') != std::string::npos) std::replace(mark.begin(), mark.end(), '.', ',');
    }
  }
  return sheet;
}

bool MoodleWorksheet::lists(const Student& student) const {
  return std::any_of(sheet_.rows.begin() + 1, sheet_.rows.end(),
                     [&](const Row& row) { return is_row_of(row, student); });
}

}  // namespace warpbook::grader
