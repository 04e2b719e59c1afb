// Small pieces for wording findings.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "warpsim/report/finding.hpp"

namespace warpsim {

inline void append(std::string& text, std::string_view piece) {
  text += piece;
}
void append(std::string& text, std::integral auto number) {
  text += std::to_string(number);
}

// Strings and integers, joined.
std::string concat(const auto&... pieces) {
  std::string text;
  (append(text, pieces), ...);
  return text;
}

// "0x7f00".
std::string hex(uint64_t value);

// "1 byte", "2 bytes".
std::string bytes_text(uint64_t bytes);

// "scale.cu:12", without folders.
std::string short_place(const Place& place);

// The line's text without its indentation. Empty if the file has gone.
std::string source_line(const Place& place);

// A kernel or variable as the source names it. A name that is not mangled stays as it is.
std::string demangled(std::string_view mangled);

// The same without scopes, template arguments or parameters.
std::string short_name(std::string_view mangled);

}  // namespace warpsim
