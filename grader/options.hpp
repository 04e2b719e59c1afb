#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"
#include "system/parallel.hpp"

namespace warpbook::grader {

// The command line. What it gives overrides the settings file.
struct GradingOptions {
  fs::path input = {};  // Empty: nothing new was handed in.
  fs::path out = {};
  std::vector<std::string> labs = {};
  fs::path settings_file = {};
  std::optional<uint32_t> seed = {};
  std::string student = {};    // If set, `input` is this student's one submission.
  fs::path results_file = {};  // If set, one more place for that student's results.json.
  fs::path gradescope = {};    // If set, Gradescope's metadata for that submission.
  bool is_class = false;       // If set, each entry of `input` is a student's.
  fs::path worksheet = {};
  std::string grade_column = "Grade";
  fs::path roster = {};
  std::vector<fs::path> marks = {};
  std::vector<fs::path> earlier = {};
  std::vector<std::string> forget = {};
  bool undo = false;
  std::string backend = "auto";
  std::string isolation = "auto";
  bool use_slurm = false;
  unsigned jobs = core_count();
};

}  // namespace warpbook::grader
