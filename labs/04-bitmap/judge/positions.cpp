#include "positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "system/files.hpp"
#include "system/text.hpp"
#include "wah.hpp"

namespace wah {
namespace {

using warpbook::InputError;

constexpr std::string_view kSeparators = ",;| \t";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kMostHeadings = 3;
constexpr size_t kMostListed = size_t{1} << 28;

// The start of some text, safe to print on a terminal.
std::string excerpt(std::string_view text) {
  constexpr size_t kShown = 40;
  std::string shown(text.substr(0, kShown));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > kShown ? shown + "..." : shown;
}

// Removes the first line from `text`, whether LF, CRLF or CR ends it.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

// Removes the first field that is not empty from `line`. The result is empty if there is none.
std::string_view take_field(std::string_view& line) {
  std::string_view field;
  while (field.empty() && !line.empty()) {
    line.remove_prefix(std::min(line.find_first_not_of(kSeparators), line.size()));
    const size_t closing = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
    const bool quoted = closing != std::string_view::npos;
    field = quoted ? line.substr(1, closing - 1) : line.substr(0, line.find_first_of(kSeparators));
    line.remove_prefix(field.size() + (quoted ? 2 : 0));
  }
  return field;
}

// A heading starts with a letter, of any alphabet. "-5", "1.5" and "NaN" are faulty positions
// instead, and so are full-width digits, whose UTF-8 starts with 0xEF.
bool is_heading(std::string_view field) {
  for (const std::string_view gap : {"nan", "na", "n/a", "null", "none", "inf", "infinity"}) {
    if (warpbook::lower_case(field) == gap) return false;
  }
  const auto first = static_cast<unsigned char>(field.front());
  return std::isalpha(first) != 0 || (first >= 0xC3 && first != 0xEF);
}

// The plain digits of a whole number that was saved as a float: pandas writes 40.0, R 1e+05, and
// NumPy 4.000000000000000000e+01. A spreadsheet's 1.23457E+10 has lost digits, and stays as it is.
std::string plain_digits(std::string_view field) {
  if (field.ends_with(".0")) return std::string(field.substr(0, field.size() - 2));
  const size_t e = field.find_first_of("eE");
  if (e == std::string_view::npos || field.size() != e + 4 || field[e + 1] != '+') {
    return std::string(field);
  }
  size_t exponent = 0;
  if (std::from_chars(&field[e + 2], field.end(), exponent).ptr == field.end()) {
    if (e == 1) return field[0] + std::string(exponent, '0');
    const size_t end = 2 + exponent;  // of the whole part's digits
    if (field[1] == '.' && field.find_first_not_of('0', end) == e) {
      return field[0] + std::string(field.substr(2, exponent));
    }
  }
  return std::string(field);
}

uint64_t parse_position(std::string_view field, size_t line_number) {
  const std::string plain = plain_digits(field);
  const std::string_view digits = plain;
  uint64_t position = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), position);
  if (error == std::errc::invalid_argument || stop != digits.end()) {
    throw InputError(
        fmt::format("line {}: \"{}\" is not a position. Write whole numbers from 0 up, "
                    "in plain digits",
                    line_number, excerpt(field)));
  }
  if (error == std::errc::result_out_of_range || position >= kMaxBits) {
    throw InputError(fmt::format("line {}: position {} is too large. The limit is {}", line_number,
                                 excerpt(field), kMaxBits - 1));
  }
  return position;
}

void sort_and_merge(PositionList& list) {
  std::sort(list.positions.begin(), list.positions.end());
  const auto stop = std::unique(list.positions.begin(), list.positions.end());
  list.repeats = list.positions.end() - stop;
  list.positions.erase(stop, list.positions.end());
}

}  // namespace

void check_listable(size_t count) {
  if (count <= kMostListed) return;
  throw InputError(
      fmt::format("{} positions are too many for a list. The limit is {}", count, kMostListed));
}

PositionList parse_positions(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("this is binary data or UTF-16, not plain text. Save the list as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());

  PositionList list;
  size_t rows = 0;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    std::string_view rest = line;
    std::string_view field = take_field(rest);
    if (field.empty() || field == "#") continue;  // A spreadsheet's #N/A is no comment.
    if (rows == 0 && list.headings.size() < kMostHeadings && is_heading(field)) {
      list.headings.push_back(excerpt(line));
      continue;
    }
    for (; !field.empty(); field = take_field(rest)) {
      list.positions.push_back(parse_position(field, number));
    }
    ++rows;
    if (rows > 1 && list.positions.size() > rows) {
      throw InputError(fmt::format(
          "line {}: the numbers form both rows and columns. Put them all on one line, or one on "
          "each line, with no separators between thousands",
          number));
    }
  }
  if (rows == 0 && !list.headings.empty()) {
    throw InputError(
        fmt::format("no line starts with a position; the first is \"{}\"", list.headings.front()));
  }
  sort_and_merge(list);
  check_listable(list.positions.size());
  return list;
}

Bitmap bitmap_of_positions(const std::vector<uint64_t>& positions) {
  Bitmap bitmap = constant_bitmap(positions.empty() ? 0 : positions.back() + 1, false);
  for (const uint64_t position : positions) bitmap.words[position / 32] |= 1u << position % 32;
  return bitmap;
}

std::string format_positions(const Bitmap& bitmap) {
  std::string text;
  for (size_t w = 0; w < bitmap.words.size(); ++w) {
    for (uint32_t rest = bitmap.words[w]; rest != 0; rest &= rest - 1) {
      text += std::to_string(w * 32 + std::countr_zero(rest));
      text += '\n';
    }
  }
  return text;
}

}  // namespace wah
