// Which work of the term must be marked, and what its verdicts mean for that work.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ledger.hpp"

namespace warpbook::grader {

// The result of a job, or nothing if there is none yet.
using Recall = std::function<std::optional<Result>(const Job&)>;

// One warpsim job for each distinct file that has no settled result. Skeletons need none.
std::vector<Job> open_jobs(const Ledger& ledger);

// A GPU job for each of those that earned anything on warpsim, exercise by exercise.
std::vector<Job> gpu_jobs(const std::vector<Job>& jobs, const Recall& recall);

// Gives the open work the results that there are. With a GPU, no correct answer has one until it
// has run there.
void take_results(Ledger& ledger, const Recall& recall, bool has_gpu, const TextStore& store);

// The result that counts for an exercise. `record` is null if nothing was handed in.
Result result_of(const Record* record, const std::string& exercise, const TextStore& store);

}  // namespace warpbook::grader
