// Builds submissions for the tests: folders and archives, from a list of names and contents.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader {

using Files = std::vector<std::pair<std::string, std::string>>;

// Writes the files under `folder`, with the subfolders that their names call for.
void write_files(const fs::path& folder, const Files& files);

// The bytes of an archive that holds the files, with their names exactly as given.
std::string zip(const Files& files);
std::string tar_gz(const Files& files);

// Commits all that the folder holds, as if at that time. The folder becomes a repository if it is
// none.
void commit_all(const fs::path& folder, const std::string& time);

// `text` with its first `old` replaced. Throws if there is none.
std::string replaced(std::string text, const std::string& old, const std::string& replacement);

}  // namespace warpbook::grader
