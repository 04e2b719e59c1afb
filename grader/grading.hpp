// One run of the grader, from what was handed in to the files under --out.
#pragma once

#include "options.hpp"

namespace warpbook::grader {

// Grades with the workbook at `root`. Bad options throw InputError before anything is marked.
void run_grader(const fs::path& root, const GradingOptions& options);

}  // namespace warpbook::grader
