// Text that people typed: names, cells and answers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbook::grader {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// `text` as one line of valid UTF-8, for names and paths, which may hold any bytes.
std::string printable(const std::string& text);

// What an editor or a spreadsheet saved, without a byte-order mark. Excel and Notepad also write
// UTF-16 with that mark, and Windows-1252.
std::string as_utf8(const std::string& saved);

// `text` without white space at either end.
std::string trimmed(std::string_view text);

// Without their line ends, which may be CRLF.
std::vector<std::string> lines_of(std::string_view text);

// The first few, and how many more there are.
std::string some_of(const std::vector<std::string>& names);

// In lower case, and without ASCII spaces and punctuation, which platforms change in names.
std::string bare_name(std::string_view name);

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
bool is_among(const Value& value, const Range& range) {
  for (const auto& item : range) {
    if (item == value) return true;
  }
  return false;
}

}  // namespace warpbook::grader
