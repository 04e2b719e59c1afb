// In a checkout the grader builds what it needs. An installed one has nothing left to build.
#pragma once

#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpbook::grader {

bool is_checkout(const fs::path& root);

// In a checkout, runs make and shows its progress. Throws InputError if that fails.
void make(const fs::path& root, const std::vector<std::string>& targets);

}  // namespace warpbook::grader
