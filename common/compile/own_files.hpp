// An answer is an exercise's file and the headers of the student's own that it includes.
#pragma once

#include <string>
#include <vector>

#include "compile/tokens.hpp"
#include "system/files.hpp"

namespace warpbook {

struct OwnFile {
  fs::path path;
  std::string text;
};

// `source`, and then every file that it includes by a path from its own folder, at any depth. What
// a lab gives is left out. So is a file that cannot be read, which the compiler will name.
std::vector<OwnFile> own_files(const fs::path& source);

inline constexpr uint64_t kLargestSource = 1 << 20;

// The text of a file, or nothing if it is missing, unreadable or larger than that.
std::string text_if_readable(const fs::path& file);

// Their texts, one after the other.
std::string joined_text(const std::vector<OwnFile>& files);

// Thrust, CUB or libcu++, whose headers take ten times as long to compile as a small kernel.
bool uses_template_library(const std::string& text);

}  // namespace warpbook
