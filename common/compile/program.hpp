// Turns one exercise file into a worker program.
//
// Make does not do this, because a file that fails to compile must not stop the others.
#pragma once

#include <string>
#include <vector>

#include "compile/own_files.hpp"
#include "course/lab.hpp"
#include "course/options.hpp"

namespace warpbook {

struct Program {
  fs::path source;
  fs::path folder;  // holds the executable, and is where it runs
  fs::path executable;
  fs::path peers;  // the folder of the lab's libraries of vendor code to time beside it
  std::string warnings;
  std::vector<std::string> linked_sources;  // parts of the paths of the exercises that it calls
  std::vector<std::string> own_links;       // those that are the student's, as "05-ans/6_fast.cu"

  std::vector<OwnFile> own_files;
  int architecture = 0;                  // the compute capability of its PTX, such as 75
  std::vector<int> other_architectures;  // those for which the file has other code
  bool has_native_code = false;          // for the backend's GPU, which may be too old for it
  std::vector<std::string> doubts;       // sentences on why the checks may not hold for it
};

// Whether a faster reference solution stands beside the plain one.
bool has_tuned_solution(const Lab& lab, const Exercise& exercise);

// The file that answers the exercise: the student's, the reference, or the one in the options.
fs::path source_file(const Lab& lab, const Exercise& exercise, const Options& options);

// The folder where an exercise is built with these options.
fs::path work_folder(const Lab& lab, const Exercise& exercise, const Options& options);

// The program holds PTX for warpsim and, if the backend has a GPU, native code for that.
// Throws Failure with the compiler's words if the file does not compile or link, and
// Unstarted, listing them, if it links with files of the student's that are not ready.
Program build_program(const Lab& lab, const Exercise& exercise, const Options& options);

}  // namespace warpbook
