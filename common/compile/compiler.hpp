// Runs nvcc and the linker for program.cpp. A step is reused when the contents of all that went
// into it are the same. Each function throws Failure if the student's file is at fault.
#pragma once

#include <string>
#include <vector>

#include "compile/program.hpp"

namespace warpbook {

// A compiler's or a program's message, with the files beside `source` named by their bare names.
std::string without_folder(std::string_view text, const fs::path& source);

// The text of an exercise's file, which must be UTF-8 and no larger than kLargestSource.
std::string read_source(const fs::path& source);

// Stands for a built file among the inputs of a step.
std::string version_of(const fs::path& file);

// Runs one step in the program's folder, unless it has already succeeded with the same `inputs`.
// Each attempt is made if the one before reported an error. Returns what the last printed.
std::string build_step(const std::string& step,
                       const std::vector<std::vector<std::string>>& attempts,
                       const std::string& inputs, const Program& program, const Options& options);

// Preprocesses program.source as if for that compute capability, and returns the output's path.
fs::path preprocess(const Lab& lab, const Program& program, const Options& options,
                    int architecture);

// Compiles program.source to exercise.o. Nobody else builds in its folder while the result is held.
Descriptor compile_and_lock(const Lab& lab, Program& program, const Options& options);

}  // namespace warpbook
