// warpsim and the timer share a process with the student's code, and blame lines by the names that
// the compiler gives them. This finds what could mislead them. It proves no bad intent, so what it
// finds is for a person to review, and costs no mark.
#pragma once

#include <string>
#include <vector>

#include "compile/own_files.hpp"
#include "compile/program.hpp"

namespace warpbook {

// A sentence for each place where the text renames its lines, or hides what it includes.
std::vector<std::string> disguised_lines(const OwnFile& file);

// A sentence for each function of the harness that the compiled exercise replaces, and for each way
// to files, processes or libraries that it uses. What only its own main() uses does not count.
std::vector<std::string> reaches_for_harness(const Program& program, const fs::path& exports,
                                             const Options& options);

}  // namespace warpbook
