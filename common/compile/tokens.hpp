// Splits C++ into tokens, as far as telling code from comments and strings needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbook {

struct Token {
  std::string text;   // a string keeps its quotes
  size_t offset = 0;  // of its first byte in the source
  size_t end = 0;
  int line = 1;
  bool starts_directive = false;  // it is the # of a preprocessor line
  bool is_in_directive = false;   // that # included

  bool is_word() const;
  bool is_string() const { return text.ends_with('"'); }
};

// Comments are left out, and a backslash at the end of a line joins it with the next.
std::vector<Token> tokens_of(std::string_view source);

struct Include {
  std::string name;   // between the quotes or the angle brackets. Empty if a macro gives it.
  size_t offset = 0;  // of the opening one in the source
  size_t end = 0;     // past the closing one
  int line = 1;
};

// Every #include, whether or not an #if leaves it out.
std::vector<Include> includes_of(std::string_view source);

}  // namespace warpbook
