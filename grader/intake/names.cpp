#include "names.hpp"

#include <regex>

#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// Canvas adds -1 to -7 and then a UUID. Moodle and browsers add a number in brackets.
const std::string kAdded = R"((?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+| ?\(\d+\))*)";

}  // namespace

std::optional<std::string> source_stem(const std::string& name) {
  static const std::regex source("(.+?)" + kAdded + R"((?:\.cu)+(?:(?: ?\(\d+\))?\.txt)?)",
                                 std::regex::icase);
  std::smatch part;
  if (!holds(lower_case(name), ".cu") || !std::regex_match(name, part, source)) return std::nullopt;
  return part[1];
}

bool is_header(const std::string& name) {
  static const std::regex header(R"(.+\.(cuh|h|hh|hpp|hxx|inc|inl)(\.txt)?)", std::regex::icase);
  return std::regex_match(name, header);
}

bool is_answers_file(const std::string& name) {
  const std::string lower = lower_case(name);
  const std::string extension = lower.substr(std::min(lower.rfind('.'), lower.size()));
  return holds(lower, "answer") && !source_stem(name) &&
         is_among(extension, std::initializer_list<const char*>{"", ".md", ".markdown", ".txt"});
}

bool is_build_product(const std::string& name) {
  static const std::regex product(
      R"(.*\.(o|a|so|out|exe|ptx|cubin|ncu-rep|nsys-rep|log|sh|py|mk|cmake|toml|json|svg))",
      std::regex::icase);
  return std::regex_match(name, product);
}

std::string as_written(const std::string& name) {
  static const std::regex added(kAdded + R"((\.[a-z]+)(?:\.txt)?$)");
  return std::regex_replace(lower_case(name), added, "$1");
}

std::string without_archive_suffix(const std::string& name) {
  static const std::regex suffix(R"(\.(zip|tar|tgz|7z|rar|tar( ?\(\d+\)|-\d+)*\.(gz|bz2|xz|zst))$)",
                                 std::regex::icase);
  return std::regex_replace(name, suffix, "");
}

bool is_archive(const std::string& name) {
  return without_archive_suffix(name) != name;
}

bool names_lab(std::string_view folder, std::string_view lab) {
  static const std::regex padding(R"(^(?:lab)?[-_ ]*0*|[-_ ])");
  const auto bare = [](std::string_view name) {
    return std::regex_replace(lower_case(name), padding, "");
  };
  const size_t dash = lab.find('-');
  const std::string name = bare(folder);
  // A number alone is more often a student's than a lab's.
  const bool is_lab_number =
      lower_case(folder).starts_with("lab") && name == bare(lab.substr(0, dash));
  return is_lab_number || name == bare(lab) || name == bare(lab.substr(dash + 1));
}

bool is_litter(std::string_view name) {
  for (const std::string_view litter :
       {"__MACOSX", "Thumbs.db", "desktop.ini", ".DS_Store", ".git", ".hg", ".svn", ".skeletons",
        ".ipynb_checkpoints", ".history", ".cache", ".venv", ".vs", ".vscode", ".idea"}) {
    if (name == litter) return true;
  }
  return name.starts_with("._") || name.starts_with(".Trash");
}

bool is_backup(std::string_view name) {
  return name.starts_with('.') || name.starts_with('#') || name.ends_with('~') ||
         name.ends_with(".bak") || name.ends_with(".orig") || holds(name, ".cu.saved-");
}

}  // namespace warpbook::grader
