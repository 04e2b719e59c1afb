#include "worksheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "system/text.hpp"
#include "text/clock.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {

MoodleWorksheet::MoodleWorksheet(Sheet sheet, const std::string& grade_header)
    : sheet_(std::move(sheet)) {
  if (sheet_.rows.size() < 2) throw InputError("The worksheet has no rows below its header.");
  const std::optional<size_t> found = sheet_.column({grade_header});
  if (!found) {
    throw InputError(
        fmt::format("The worksheet has no column \"{}\". Name the grade's column with "
                    "--grade-column. Its columns are: {}",
                    grade_header, fmt::join(sheet_.rows.front(), ", ")));
  }
  grade_column_ = *found;
  id_column_ = sheet_.column({"Identifier"}).value_or(0);
  maximum_column_ = sheet_.column({"Maximum Grade"}).value_or(grade_column_ + 1);
  name_column_ = sheet_.column({"Full name"});
  time_column_ = sheet_.column({"Last modified (submission)"});
  if (const auto group = sheet_.column({"Group"})) group_columns_ = {*group};
  if (!sheet_.column({"Maximum Grade"})) {
    if (!name_column_ && grade_column_ > 1 && !is_blind()) name_column_ = 1;
    if (!time_column_) time_column_ = maximum_column_ + 2;
    for (size_t column = name_column_ ? 2 : 1; column < grade_column_; ++column)
      group_columns_.push_back(column);
  }
  for (size_t row = 1; row < sheet_.rows.size(); ++row) {
    const bool has_maximum = number_in(cell(row, maximum_column_)).value_or(0) > 0;
    if (id_in(row).empty() || (has_maximum && grade_column_ < sheet_.rows[row].size())) continue;
    throw InputError(
        fmt::format("Row {} of the worksheet has no number in column {}, the maximum grade. The "
                    "assignment must be graded in points.",
                    row + 1, maximum_column_ + 1));
  }
}

template <typename Test>
std::vector<size_t> MoodleWorksheet::rows_where(Test test) const {
  std::vector<size_t> rows;
  for (size_t row = 1; row < sheet_.rows.size(); ++row) {
    if (!id_in(row).empty() && test(row)) rows.push_back(row);
  }
  return rows;
}

// With blind marking there are no names and no addresses, and the second column is the status.
bool MoodleWorksheet::is_blind() const {
  std::set<std::string> cells;
  const auto rows = rows_where([&](size_t row) { return email_in(row).empty(); });
  for (const size_t row : rows) cells.insert(cell(row, 1));
  return rows.size() > cells.size() + 1 || (rows.size() > 1 && cells.size() == 1);
}

// A folder is then named with the site's own word for a participant.
bool MoodleWorksheet::is_anonymous(size_t row, const std::string& name) const {
  return name == "Participant " + id_in(row) ||
         bare_name(name + id_in(row)) == bare_name(cell(row, id_column_));
}

bool MoodleWorksheet::shares_participant_with(const MoodleWorksheet& other) const {
  return !rows_where([&](size_t row) { return other.row_of(student_in(row)).has_value(); }).empty();
}

void MoodleWorksheet::identify(Record& record) const {
  if (record.student.platform != Platform::kMoodle) return;
  const std::vector<size_t> rows = rows_of_group(record.student.name);
  if (!rows.empty()) {
    record.members.clear();
    for (const size_t row : rows) record.members.push_back(student_in(row));
  } else if (const auto row = row_of(record.student)) {
    record.student.email = email_in(*row);
    if (is_anonymous(*row, record.student.name)) record.student.name = student_in(*row).name;
  }
}

HandInTime MoodleWorksheet::time_of(const Record& record) const {
  if (record.student.platform != Platform::kMoodle) return {};
  HandInTime latest;
  for (const Student& student :
       record.members.empty() ? std::vector{record.student} : record.members) {
    const auto row = row_of(student);
    const std::string text = row ? cell(*row, time_column_) : "";
    if (text.size() <= 1) continue;
    const std::optional<ClockTime> time = read_clock_time(text);
    if (!time) return {.source = "Moodle's worksheet", .unreadable = text};
    if (time->seconds > latest.seconds) latest = {"Moodle's worksheet", time->seconds};
  }
  return latest;
}

std::optional<size_t> MoodleWorksheet::row_of(const Student& student) const {
  std::vector<size_t> rows;
  if (student.platform == Platform::kMoodle) {
    rows = rows_where(
        [&](size_t row) { return id_in(row) == student.id && has_name(row, student.name); });
  } else {
    const auto number_column = sheet_.column({"ID number"});
    rows = rows_where([&](size_t row) {
      const bool has_id =
          !student.id.empty() &&
          (cell(row, number_column) == student.id ||
           (id_in(row) == student.id && name_column_ && has_name(row, student.name)));
      return has_id || (!student.email.empty() && email_in(row) == student.email);
    });
    if (rows.empty() && student.email.empty()) {
      rows = rows_where(
          [&](size_t row) { return bare_name(student_in(row).name) == bare_name(student.name); });
    }
  }
  return rows.size() == 1 ? std::optional(rows[0]) : std::nullopt;
}

std::map<size_t, std::string> MoodleWorksheet::handed_in() const {
  std::map<size_t, std::string> names;
  for (const size_t row :
       rows_where([&](size_t one) { return cell(one, time_column_).size() > 1; })) {
    names[row] = student_in(row).name;
  }
  return names;
}

Sheet MoodleWorksheet::filled(const std::map<size_t, double>& shares) const {
  Sheet sheet = sheet_;
  for (const auto& [row, share] : shares) {
    const std::string maximum = cell(row, maximum_column_);
    std::string& mark = sheet.rows[row][grade_column_];
    // Moodle refuses a grade above the maximum.
    mark =
        fmt::format("{:.2f}", std::round(100 * std::min(share, 1.0) * *number_in(maximum)) / 100);
    if (holds(maximum, ",")) std::replace(mark.begin(), mark.end(), '.', ',');
  }
  std::erase_if(sheet.rows, is_blank);
  return sheet;
}

// "123" from "Participant 123" or "Teilnehmer/in123".
std::string MoodleWorksheet::id_in(size_t row) const {
  const std::string identifier = cell(row, id_column_);
  const size_t start = std::min(identifier.find_first_of("0123456789"), identifier.size());
  return identifier.substr(start, identifier.find_first_not_of("0123456789", start) - start);
}

std::string MoodleWorksheet::cell(size_t row, std::optional<size_t> column) const {
  return cell_at(sheet_.rows[row], column);
}

std::string MoodleWorksheet::email_in(size_t row) const {
  for (size_t column = 0; column < grade_column_; ++column) {
    const std::string text = cell(row, column);
    if (holds(text, "@") && !holds(text, " ")) return printable(lower_case(text));
  }
  return "";
}

Student MoodleWorksheet::student_in(size_t row) const {
  const std::string name = printable(cell(row, name_column_));
  return {.name = name.empty() ? "Participant " + id_in(row) : name,
          .platform = Platform::kMoodle,
          .id = id_in(row),
          .email = email_in(row)};
}

// One word is enough, since Moodle changes names for a folder, and a roster may spell them
// otherwise.
bool MoodleWorksheet::has_name(size_t row, const std::string& name) const {
  if (is_anonymous(row, name)) return true;
  // With no names to check, a group must not pass for the participant with its number.
  if (!name_column_) return rows_of_group(name).empty();
  const std::string own = cell(row, name_column_);
  std::istringstream words(own);
  for (std::string word; words >> word;) {
    std::istringstream others(replace_all(name, "_", " "));
    for (std::string other; others >> other;) {
      if (!bare_name(word).empty() && bare_name(other) == bare_name(word)) return true;
    }
  }
  return bare_name(own) == bare_name(name);
}

// Moodle drops some punctuation from a folder's name.
std::vector<size_t> MoodleWorksheet::rows_of_group(const std::string& name) const {
  for (const size_t column : group_columns_) {
    auto rows = rows_where([&](size_t row) { return cell(row, column) == name; });
    if (rows.empty()) {
      rows =
          rows_where([&](size_t row) { return bare_name(cell(row, column)) == bare_name(name); });
    }
    const auto is_same_group = [&](size_t row) {
      return cell(row, column) == cell(rows[0], column);
    };
    if (!rows.empty() && std::all_of(rows.begin(), rows.end(), is_same_group)) return rows;
  }
  return {};
}

}  // namespace warpbook::grader
