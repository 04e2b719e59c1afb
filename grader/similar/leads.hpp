// Looks for copying in a whole term. What it finds is a lead for a person, and changes no mark.
#pragma once

#include <string>
#include <vector>

#include "comparison.hpp"
#include "term/term.hpp"

namespace warpbook::grader {

// Less alike than this, two answers are not listed.
inline constexpr double kLeastSimilarity = 0.4;

struct LeadSide {
  std::string owner;
  std::string code = {};  // Only the first leads have this and the next.
  std::vector<bool> shared_lines = {};
};

struct Lead {
  std::string exercise;
  double similarity = 0;
  LeadSide student;
  LeadSide other;
};

// The most suspicious first. A team counts as one student.
std::vector<Lead> find_leads(const Syllabus& syllabus, const Ledger& ledger, const Term& term,
                             const TextStore& store);

// The answers in another year's download, class folder or results folder.
std::vector<EarlierAnswer> read_earlier_year(const fs::path& path, const Syllabus& syllabus,
                                             const TextStore& store, const ArchiveLimits& limits);

// The skeleton and the hints, which are nobody's own work.
std::vector<std::string> given_for(const fs::path& root, const Lab& lab, const Exercise& exercise);

// An answer with its own headers after it.
std::string whole_code(const std::string& source_id, const std::string& headers_id,
                       const TextStore& store);

}  // namespace warpbook::grader
