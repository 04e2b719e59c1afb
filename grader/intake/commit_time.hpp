#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader {

// When the last commit that changed one of `files` was made, in seconds from 1970 in UTC. Nothing
// if Git is missing, cannot read the clone, or has no such commit.
std::optional<int64_t> commit_time(const fs::path& clone, const std::vector<fs::path>& files);

}  // namespace warpbook::grader
