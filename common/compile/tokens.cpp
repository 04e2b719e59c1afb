#include "compile/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace warpbook {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// The text as the compiler reads it, with the place that each byte had in the file.
struct JoinedLines {
  explicit JoinedLines(std::string_view source) {
    for (size_t i = source.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < source.size(); ++i) {
      if (source[i] == '\\') {
        const size_t next = source.find_first_not_of(" \t\r", i + 1);
        if (next != std::string_view::npos && source[next] == '\n') {
          i = next;
          continue;
        }
      }
      text += source[i];
      origins.push_back(i);
    }
  }

  std::string text;
  std::vector<size_t> origins;
};

size_t length_through(std::string_view text, std::string_view ending, size_t from) {
  const size_t found = text.find(ending, from);
  return found == std::string_view::npos ? text.size() : found + ending.size();
}

// One that is never closed ends with its line, like the apostrophe in an #error's text.
size_t quoted_length(std::string_view text) {
  size_t i = 1;
  for (; i < text.size() && text[i] != text[0] && text[i] != '\n'; ++i) i += text[i] == '\\';
  return std::min(text.size(), i < text.size() && text[i] == '\n' ? i : i + 1);
}

size_t word_length(std::string_view text) {
  const bool is_number = is_digit(text[0]);
  const auto goes_on = [&](size_t i) {
    if (is_word_letter(text[i])) return true;
    const bool is_separator = text[i] == '\'' && i + 1 < text.size() && is_word_letter(text[i + 1]);
    return is_number && (text[i] == '.' || is_separator);
  };
  size_t length = 1;
  while (length < text.size() && goes_on(length)) ++length;

  const std::string_view word = text.substr(0, length);
  const bool is_raw = word == "R" || word == "u8R" || word == "uR" || word == "UR" || word == "LR";
  if (!is_raw || !text.substr(length).starts_with('"')) return length;
  const size_t open = std::min(text.find('(', length), text.size());
  const std::string delimiter(text.substr(length + 1, open - length - 1));
  return length_through(text, ")" + delimiter + "\"", open);
}

size_t token_length(std::string_view text) {
  if (is_word_letter(text[0])) return word_length(text);
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  for (const std::string_view sign : {"%:%:", "<<<", ">>>", "<<=", ">>=", "##", "%:", "::", "->",
                                      "++",   "--",  "<<",  ">>",  "<=",  ">=", "==", "!=", "&&",
                                      "||",   "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^="}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 1;
}

}  // namespace

bool Token::is_word() const {
  return is_word_letter(text[0]) && !is_digit(text[0]) && !is_string();
}

std::vector<Token> tokens_of(std::string_view source) {
  const JoinedLines joined(source);
  std::vector<Token> tokens;
  bool starts_line = true;
  bool in_directive = false;
  for (size_t at = 0; at < joined.text.size();) {
    const std::string_view rest = std::string_view(joined.text).substr(at);
    if (rest.starts_with("//")) {
      at += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      at += length_through(rest, "*/", 2);
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      const bool ends_line = rest[0] == '\n' || rest[0] == '\r';
      starts_line |= ends_line;
      in_directive &= !ends_line;
      ++at;
    } else {
      const size_t length = token_length(rest);
      Token token{std::string(rest.substr(0, length)), joined.origins[at],
                  joined.origins[at + length - 1] + 1};
      if (token.text == "%:") token.text = "#";
      if (token.text == "%:%:") token.text = "##";
      const size_t counted = tokens.empty() ? 0 : tokens.back().offset;
      const std::string_view passed = source.substr(counted, token.offset - counted);
      token.line = (tokens.empty() ? 1 : tokens.back().line) +
                   static_cast<int>(std::count(passed.begin(), passed.end(), '\n'));
      token.starts_directive = starts_line && token.text == "#";
      token.is_in_directive = in_directive |= token.starts_directive;
      tokens.push_back(std::move(token));
      starts_line = false;
      at += length;
    }
  }
  return tokens;
}

std::vector<Include> includes_of(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  std::vector<Include> includes;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::string& verb = tokens[i + 1].text;
    if (!tokens[i].starts_directive || !(verb.starts_with("include") || verb == "import")) continue;
    const Token& first = tokens[i + 2];
    Include& include = includes.emplace_back(Include{"", first.offset, first.end, first.line});
    if (first.is_string()) include.name = first.text.substr(1, first.text.size() - 2);
    if (first.text != "<") continue;
    for (size_t j = i + 3; j < tokens.size() && tokens[j].is_in_directive; ++j) {
      include.end = tokens[j].end;
      if (tokens[j].text == ">") break;
      include.name += tokens[j].text;
    }
  }
  return includes;
}

}  // namespace warpbook
