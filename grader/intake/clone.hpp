// What Git says of a student's clone. Where Git is missing or cannot read it, it says nothing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader {

struct HandInTime {
  std::string source = {};  // Such as "the Git commit". Empty if the time is not known.
  int64_t seconds = 0;
  bool is_utc = false;          // If not, it is on the course's clock.
  std::string unreadable = {};  // The source's text, if that is no time that we know.
  bool may_be_earlier = false;  // The clone is shallow, and its history ends there.
  bool may_be_later = false;    // A file has changes that no commit holds.
};

// When the last commit that changed one of `files` was made.
HandInTime commit_time(const fs::path& clone, const std::vector<fs::path>& files);

// The paths of the files that some branch has in a version that the checked-out one never had.
std::vector<fs::path> files_on_other_branches(const fs::path& clone);

}  // namespace warpbook::grader
