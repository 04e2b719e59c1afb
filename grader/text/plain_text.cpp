#include "plain_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <optional>

#include "system/text.hpp"

namespace warpbook::grader {
namespace {

std::optional<std::string> decoded(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return unread == 0 ? std::optional(text) : std::nullopt;
}

std::string with_bad_bytes_replaced(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

std::string printable(const std::string& text) {
  std::string clean = with_bad_bytes_replaced(text);
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  std::replace_if(clean.begin(), clean.end(), is_control, '?');
  return clean;
}

std::string as_utf8(const std::string& saved) {
  const bool is_wide = saved.starts_with("\xFF\xFE") || saved.starts_with("\xFE\xFF");
  std::optional<std::string> text = decoded(saved, is_wide ? "UTF-16" : "UTF-8");
  if (!text) text = decoded(saved, "WINDOWS-1252");
  if (!text) return with_bad_bytes_replaced(saved);
  return text->starts_with(kByteOrderMark) ? text->substr(kByteOrderMark.size()) : *text;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kSpace) + 1));
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(first_line(text));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
    if (lines.back().ends_with('\r')) lines.back().pop_back();
  }
  return lines;
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 10;
  const size_t shown = std::min(names.size(), kMostNamed);
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](unsigned char letter) { return letter < 0x80 && !std::isalnum(letter); });
  return bare;
}

}  // namespace warpbook::grader
