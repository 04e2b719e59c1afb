// The instructor's own grading worksheet from Moodle. It says who is in a group and when work was
// handed in, and it takes the marks back. Its headers are in the site's language, so without the
// English ones the columns are taken to be in Moodle's order.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ledger.hpp"
#include "text/csv.hpp"

namespace warpbook::grader {

class MoodleWorksheet {
 public:
  // Throws InputError unless the sheet has `grade_header`, and a maximum in each participant's row.
  MoodleWorksheet(Sheet sheet, const std::string& grade_header);

  // Gives a record from Moodle its group's members, or its student's email address.
  void identify(Record& record) const;
  HandInTime time_of(const Record& record) const;

  // A number alone never decides, since groups and participants are numbered apart. A student from
  // elsewhere is found by email address, by ID number, or by a name that only one row has.
  std::optional<size_t> row_of(const Student& student) const;

  bool shares_participant_with(const MoodleWorksheet& other) const;

  // The names in the rows that have a submission, by row.
  std::map<size_t, std::string> handed_in() const;

  // The worksheet with these shares of the maximum, by row. All other cells are as they were.
  Sheet filled(const std::map<size_t, double>& shares) const;

 private:
  std::string id_in(size_t row) const;
  std::string cell(size_t row, std::optional<size_t> column) const;
  std::string email_in(size_t row) const;
  Student student_in(size_t row) const;
  bool is_blind() const;
  bool is_anonymous(size_t row, const std::string& name) const;
  bool has_name(size_t row, const std::string& name) const;
  std::vector<size_t> rows_of_group(const std::string& name) const;
  template <typename Test>
  std::vector<size_t> rows_where(Test test) const;

  Sheet sheet_;
  size_t id_column_ = 0;
  size_t maximum_column_ = 0;
  size_t grade_column_ = 0;
  std::optional<size_t> name_column_;
  std::optional<size_t> time_column_;
  std::vector<size_t> group_columns_;  // The one, or those that it may be.
};

}  // namespace warpbook::grader
