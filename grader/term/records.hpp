// One submission as a record, and one record laid over an earlier one.
#pragma once

#include <string>
#include <vector>

#include "ledger.hpp"

namespace warpbook::grader {

// Whether the submission has a file for the lab, and whether that is more than a skeleton.
bool has_file_for(const Submission& submission, const std::string& lab);
bool has_work_for(const Submission& submission, const std::string& lab);

// The submission's part for `lab`, which is one of the `labs` that it was handed in for.
Record record_of(const Submission& submission, const std::string& lab,
                 const std::vector<std::string>& labs);

// `later`, with what it lacks taken from `earlier`.
Record laid_over(const Record& earlier, Record later);

// Gives a member's regrade what it lacks from `team`, and takes away what an earlier team gave it.
void follow_team(Record& member, const Record* team);

std::string version_of(const Work& work);

// What stands in the versions of a record from the first release.
inline std::string first_release_version(const Record& record) {
  return "first release " + record.key;
}

// A key for the record that none of `others` has.
std::string new_key(const Record& record, const std::vector<Record>& others);

}  // namespace warpbook::grader
