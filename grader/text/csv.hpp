#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader {

using Row = std::vector<std::string>;

struct Sheet {
  std::vector<Row> rows;
  char separator = ',';

  // The first column whose header is one of these, whatever its case, spaces and punctuation.
  std::optional<size_t> column(std::initializer_list<std::string_view> headers) const;
};

// Without white space at its ends. A row that is too short has empty cells.
std::string cell_at(const Row& row, std::optional<size_t> column);

// A number with either decimal mark, or nothing for any other text.
std::optional<double> number_in(const std::string& cell);

// Empty for no number.
std::string number_text(std::optional<double> number);

bool is_blank(const Row& row);

// A sheet of ours as CSV. A cell that a spreadsheet would run as a formula gains an apostrophe.
std::string to_csv(Sheet sheet);

// The same with no apostrophes, for a sheet whose cells are somebody else's.
std::string to_exact_csv(const Sheet& sheet);

// Takes that apostrophe off again.
std::string without_guard(const std::string& cell);

// The bytes of a CSV file. Throws InputError if it is missing or too large.
std::string read_sheet_file(const fs::path& file);

// The separator is the first comma, semicolon or tab. Empty rows are kept, so that a row has the
// number that a spreadsheet shows. Throws InputError, naming `file`, if the text is not CSV.
Sheet parse_csv(const std::string& saved, const std::string& file);

}  // namespace warpbook::grader
