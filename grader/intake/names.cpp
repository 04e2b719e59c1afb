#include "names.hpp"

#include <regex>

#include "system/text.hpp"

namespace warpbook::grader {

std::optional<PlatformName> parse_platform_name(const std::string& name) {
  static const std::regex moodle(R"((.+)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?)");
  // An attachment id has two digits or more, which tells it from the 3 of "3_tree.cu".
  static const std::regex anonymous(R"((LATE_)?(anon_[A-Za-z0-9]+)_(?:\d\d+_)?(.+))");
  static const std::regex canvas(R"((.+?)_(LATE_)?(\d+)_\d\d+_(.+))");

  std::smatch part;
  if (std::regex_match(name, part, moodle)) {
    const std::string student = part[1] == "Participant" ? "Participant " + part.str(2) : part[1];
    return PlatformName{{student, Platform::kMoodle, part[2]}, part[3]};
  }
  if (std::regex_match(name, part, anonymous)) {
    return PlatformName{{.name = part[2], .late = part[1].matched}, part[3]};
  }
  if (std::regex_match(name, part, canvas)) {
    return PlatformName{{part[1], Platform::kCanvas, part[3], part[2].matched}, part[4]};
  }
  return std::nullopt;
}

std::optional<std::string> source_stem(const std::string& name) {
  static const std::regex source(R"((.+?)(?:-\d+| ?\(\d+\))*(?:\.cu)+(?:\.txt)?)",
                                 std::regex::icase);
  std::smatch part;
  if (!std::regex_match(name, part, source)) return std::nullopt;
  return part[1];
}

bool is_header(const std::string& name) {
  static const std::regex header(R"(.+\.(cuh|h|hh|hpp|hxx|inc|inl)(\.txt)?)", std::regex::icase);
  return std::regex_match(name, header);
}

std::string as_written(const std::string& name) {
  static const std::regex added(R"((?:-\d+| ?\(\d+\))*(\.[a-z]+)(?:\.txt)?$)");
  return std::regex_replace(lower_case(name), added, "$1");
}

std::string without_archive_suffix(const std::string& name) {
  const std::string lower = lower_case(name);
  for (const std::string_view suffix :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar"}) {
    if (lower.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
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
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" ||
         name == "desktop.ini";
}

}  // namespace warpbook::grader
