// Writes a term's files, and tells the instructor what is in them.
#pragma once

#include <string>

#include "storage/output_folder.hpp"
#include "term/term.hpp"

namespace warpbook::grader {

// The column in Canvas.
std::string name_of(const Assignment& assignment);

// Saves the ledger, writes every file from it, and removes those of earlier runs that no longer
// apply. `conditions` is a sentence on how the class was graded. Returns what to print.
std::string publish(const Syllabus& syllabus, Ledger& ledger, const Term& term,
                    const TextStore& store, const OutputFolder& out, const std::string& conditions,
                    Warnings warnings);

}  // namespace warpbook::grader
