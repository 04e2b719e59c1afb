// Opens a results folder of the first release, which has no ledger. Its marks are in each student's
// results.json, and its ids in gradebook.csv.
#pragma once

#include "ledger.hpp"

namespace warpbook::grader {

// The ledger that gives the folder's marks again. It is empty for a new folder.
Ledger ledger_from_results(const fs::path& folder, const Syllabus& syllabus, const TextStore& store,
                           Warnings& warnings);

}  // namespace warpbook::grader
