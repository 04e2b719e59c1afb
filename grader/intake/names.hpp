// What can be told from a file's name: whose it is, and which exercise or lab it is for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpbook::grader {

enum class Platform { kNone, kCanvas, kMoodle };

struct Student {
  std::string name;
  Platform platform = Platform::kNone;
  std::string id = {};  // Canvas's user id or Moodle's participant id.
  bool late = false;

  bool answers_to(const std::string& name_or_id) const {
    return name_or_id == name || (!id.empty() && name_or_id == id);
  }
};

struct PlatformName {
  Student student;
  std::string own_name;  // What the student called the file. Empty for Moodle's folders.
};

// Takes apart the name of an entry in a Canvas or Moodle download. Nothing for any other name.
std::optional<PlatformName> parse_platform_name(const std::string& name);

// A source file's name without its extensions and the suffix that a resubmission or a second
// download gains: "3_Tree-1.cu", "3_Tree (2).CU" and "3_Tree.cu.txt" all give "3_Tree".
// Nothing for a name that is not a CUDA source file's.
std::optional<std::string> source_stem(const std::string& name);

bool is_header(const std::string& name);

// A file's name in lower case, and without what a platform or a browser adds: "My-1.cuh" is
// "my.cuh".
std::string as_written(const std::string& name);

// "alice.tar.gz" gives "alice". A name that is not an archive's stays as it is.
std::string without_archive_suffix(const std::string& name);
bool is_archive(const std::string& name);

// Whether a folder's name points to `lab`. For "03-cnat": "03-cnat", "cnat", "lab3", "Lab 03-CNAT".
bool names_lab(std::string_view folder, std::string_view lab);

// Whether an entry was left by an operating system or a tool: ".git", "._3_tree.cu", "__MACOSX".
bool is_litter(std::string_view name);

}  // namespace warpbook::grader
