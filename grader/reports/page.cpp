#include "page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "system/markup.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader::html {
namespace {

constexpr size_t kMostListedLines = 3000;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  :root { color-scheme: light dark; }
  body { font: 15px/1.45 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
  body:has(.wide) { max-width: 120rem; }
  h2 { margin-top: 2.4rem; font-size: 1.3rem; }
  h3 { margin: 1.8rem 0 .5rem; font-size: 1.05rem; }
  h4 { margin: 0 0 .3rem; }
  p, li { overflow-wrap: anywhere; }
  summary { cursor: pointer; margin: .4rem 0; }
  .scroll { overflow-x: auto; }
  table { border-collapse: collapse; }
  th, td { padding: .25rem .7rem; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }
  td { overflow-wrap: break-word; max-width: 36rem; }
  td:first-child { white-space: nowrap; }
  .number { text-align: right; font-variant-numeric: tabular-nums; }
  .bar { display: flex; width: 16rem; height: 1.1rem; margin-top: .1rem; }
  .key { display: inline-block; width: .8rem; height: .8rem; margin-right: .3rem; }
  .full { background: #2a7ab0; } .partial { background: #8fc1e3; } .failed { background: #d9692e; }
  .review { background: #9a62b5; } .blank { background: #8885; }
  pre, .code { font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
  .code { border: 1px solid #8884; padding: .4rem 0; }
  .code > div { padding-left: 4em; min-height: 1.4em; position: relative; }
  .code > div::before { content: attr(data-line); position: absolute; left: 0; width: 3em; text-align: right; opacity: .55; }
  .marked { background: #e8b33a38; }
  .prose { white-space: pre-wrap; }
  .finding, .comment, .warning { border-left: 4px solid #d9692e; background: #8881; padding: .4rem .7rem; margin: .5rem 0; }
  .code .finding { margin: .2rem .7rem .4rem 4em; }
  .comment { border-color: #2a7ab0; white-space: pre-wrap; } .warning { border-color: #9a62b5; }
  .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; align-items: start; }
  .wide .code { max-height: 80vh; overflow-y: auto; }
</style>
)";

std::string escaped(std::string_view text) {
  return escape_markup(as_utf8(std::string(text)));
}

}  // namespace

std::string head(std::string_view title) {
  return kHead + element("title", title) + element("h1", title);
}

std::string element(const std::string& tag, std::string_view text, const std::string& style) {
  if (text.empty()) return "";
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : " class=" + style,
                     escaped(text));
}

std::string link(const fs::path& relative, std::string_view text) {
  std::string url;
  for (const unsigned char byte : relative.string()) {
    const bool is_plain = std::isalnum(byte) != 0 || holds("/.-_", std::string(1, byte));
    url += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return fmt::format("<a href=\"{}\">{}</a>", url, escaped(text));
}

std::string cell(std::string_view text) {
  return "<td>" + escaped(text);
}

std::string number_cell(std::optional<double> number) {
  return "<td class=number>" + (number ? fmt::format("{:g}", *number) : "review");
}

std::string section(const std::string& heading, const std::vector<std::string>& headers,
                    const std::vector<std::string>& rows, int level) {
  if (rows.empty()) return "";
  std::string markup =
      element(fmt::format("h{}", level), heading) + "<div class=scroll><table>\n<tr>";
  for (const std::string& header : headers) {
    markup += header.starts_with('#') ? "<th class=number>" + escaped(header.substr(1))
                                      : "<th>" + escaped(header);
  }
  for (const std::string& row : rows) markup += "\n<tr>" + row;
  return markup + "\n</table></div>\n";
}

std::string listing(const std::string& code, const std::vector<bool>& is_marked,
                    const std::vector<std::string>& notes) {
  const std::vector<std::string> lines = lines_of(as_utf8(code));
  std::string markup = "<div class=code>";
  for (size_t number = 1; number <= lines.size(); ++number) {
    const std::string note = number < notes.size() ? trimmed(notes[number]) : "";
    if (number > kMostListedLines && note.empty()) continue;
    const bool has_mark = number < is_marked.size() && is_marked[number];
    markup += fmt::format("<div data-line={}{}>{}</div>{}", number, has_mark ? " class=marked" : "",
                          escape_markup(lines[number - 1]), note);
  }
  markup += "</div>\n";
  if (lines.size() > kMostListedLines) {
    markup += element("p", fmt::format("Only the first {} lines are shown.", kMostListedLines));
  }
  return markup;
}

}  // namespace warpbook::grader::html
