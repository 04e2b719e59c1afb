#include "compile/own_files.hpp"

#include <algorithm>

#include "course/lab.hpp"

namespace warpbook {
namespace {

bool is_given(const fs::path& file) {
  const fs::path inside = file.lexically_relative(top_folder());
  const bool is_in_lab = *inside.begin() == "labs";
  return *inside.begin() == "common" ||
         (is_in_lab && std::find(inside.begin(), inside.end(), "given") != inside.end());
}

void add_with_includes(const fs::path& path, std::vector<OwnFile>& files) {
  std::error_code unreadable;
  const auto is_same = [&](const OwnFile& known) {
    return fs::equivalent(known.path, path, unreadable);
  };
  if (std::any_of(files.begin(), files.end(), is_same)) return;
  const std::string text = text_if_readable(path);
  if (text.empty()) return;
  files.push_back({path, text});
  for (const Include& include : includes_of(text)) {
    // Such a file is on this machine alone, and is no part of what is handed in.
    if (include.name.starts_with('/')) continue;
    // The lab's folder is searched too, and that is where a student's file lies.
    for (const fs::path& folder : {path.parent_path(), files.front().path.parent_path()}) {
      const fs::path header = (folder / include.name).lexically_normal();
      if (!fs::is_regular_file(header, unreadable)) continue;
      if (!is_given(header)) add_with_includes(header, files);
      break;
    }
  }
}

}  // namespace

std::string text_if_readable(const fs::path& file) try {
  return read_text(file, kLargestSource);
} catch (const InputError&) {
  return "";
}

std::vector<OwnFile> own_files(const fs::path& source) {
  std::vector<OwnFile> files;
  add_with_includes(source, files);
  return files;
}

std::string joined_text(const std::vector<OwnFile>& files) {
  std::string text;
  for (const OwnFile& file : files) text += file.text;
  return text;
}

bool uses_template_library(const std::string& text) {
  const auto includes = [&](const char* part) { return text.find(part) != std::string::npos; };
  return includes("<thrust/") || includes("<cub/") || includes("<cuda/");
}

}  // namespace warpbook
