// The parts of an HTML page that loads nothing and runs nothing. Each takes text, and gives markup
// in which that text stays text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader::html {

// Everything up to the page's first heading, which is `title`.
std::string head(std::string_view title);

// `text` may hold any bytes. An empty one gives no element.
std::string element(const std::string& tag, std::string_view text, const std::string& style = "");

std::string link(const fs::path& relative, std::string_view text);

std::string cell(std::string_view text);
std::string number_cell(std::optional<double> number);  // "review" for no number.

// A header that starts with '#' is over numbers. A section without rows is left out.
std::string section(const std::string& heading, const std::vector<std::string>& headers,
                    const std::vector<std::string>& rows, int level = 2);

// A source file with line numbers. `is_marked` and `notes` are indexed by line, from 0, and may be
// short. A note is markup that goes below its line.
std::string listing(const std::string& code, const std::vector<bool>& is_marked,
                    const std::vector<std::string>& notes = {});

}  // namespace warpbook::grader::html
