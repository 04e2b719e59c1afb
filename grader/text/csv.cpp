#include "csv.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kLargestSheet = size_t{32} << 20;

// A dash alone is no formula, and neither is a number below 0.
bool is_formula(const std::string& cell) {
  const size_t start = cell.find_first_not_of(" \t\r\n");
  const bool is_negative =
      cell.starts_with('-') && cell.find_first_not_of("0123456789.", 1) == std::string::npos;
  return !is_negative && start != std::string::npos && cell.find_first_of("=+-@") == start;
}

std::string quoted_if_needed(const std::string& cell) {
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return quoted;
}

struct GrowingSheet : Sheet {
  int last_ending = 0;
};

void add_cell(void* text, size_t size, void* sheet) {
  static_cast<GrowingSheet*>(sheet)->rows.back().emplace_back(static_cast<const char*>(text), size);
}

void add_row(int ending, void* data) {
  auto& sheet = *static_cast<GrowingSheet*>(data);
  const bool ends_crlf = ending == '\n' && sheet.last_ending == '\r' && sheet.rows.back().empty();
  if (!ends_crlf) sheet.rows.emplace_back();
  sheet.last_ending = ending;
}

}  // namespace

std::optional<size_t> Sheet::column(std::initializer_list<std::string_view> headers) const {
  for (const std::string_view header : headers) {
    for (size_t i = 0; !rows.empty() && i < rows[0].size(); ++i) {
      if (bare_name(rows[0][i]) == bare_name(header)) return i;
    }
  }
  return std::nullopt;
}

std::string cell_at(const Row& row, std::optional<size_t> column) {
  return column && *column < row.size() ? trimmed(row[*column]) : "";
}

std::optional<double> number_in(const std::string& cell) {
  std::string text = trimmed(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = result.ec == std::errc() && result.ptr == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string number_text(std::optional<double> number) {
  return number ? fmt::format("{:g}", *number) : "";
}

bool is_blank(const Row& row) {
  return std::all_of(row.begin(), row.end(),
                     [](const std::string& cell) { return trimmed(cell).empty(); });
}

std::string to_csv(Sheet sheet) {
  for (Row& row : sheet.rows) {
    for (std::string& cell : row) cell.insert(0, is_formula(cell) ? "'" : "");
  }
  return to_exact_csv(sheet);
}

std::string to_exact_csv(const Sheet& sheet) {
  std::string text;
  for (const Row& row : sheet.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text.append(i > 0 ? 1 : 0, sheet.separator) += quoted_if_needed(row[i]);
    }
    text += '\n';
  }
  return text;
}

std::string without_guard(const std::string& cell) {
  return cell.starts_with('\'') && is_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

std::string read_sheet_file(const fs::path& file) {
  return read_text(file, kLargestSheet);
}

Sheet parse_csv(const std::string& saved, const std::string& file) {
  const std::string text = as_utf8(saved);
  if (text.find('\0') != std::string::npos) {
    throw InputError(file + " is not a CSV file. Save it from the spreadsheet as CSV in UTF-8.");
  }
  const size_t first = text.find_first_of(",;\t");
  GrowingSheet sheet{{{Row()}, first == std::string::npos ? ',' : text[first]}};
  csv_parser parser{};
  csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL | CSV_STRICT_FINI);
  csv_set_delim(&parser, sheet.separator);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });  // Spaces belong to the cell.
  csv_parse(&parser, text.data(), text.size(), add_cell, add_row, &sheet);
  // Only now, because a quote inside a cell that has none around it is harmless.
  csv_set_opts(&parser, csv_get_opts(&parser) | CSV_STRICT);
  const bool has_ended = csv_fini(&parser, add_cell, add_row, &sheet) == 0;
  csv_free(&parser);
  if (!has_ended) {
    throw InputError(fmt::format("{}, row {}: a quote is never closed.", file, sheet.rows.size()));
  }
  sheet.rows.pop_back();
  return {std::move(sheet.rows), sheet.separator};
}

}  // namespace warpbook::grader
