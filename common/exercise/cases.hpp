// What a lab's cases.cpp provides. The same cases serve `make run`, the tests and the grader.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/bytes.hpp"
#include "exercise/compare.hpp"
#include "exercise/context.hpp"
#include "exercise/trial.hpp"
#include "exercise/workbench.hpp"

namespace warpbook {

// A product's work grows in two ways: its grid gets wider, and each block's sums get longer. So its
// estimate compares the technique size with one that has shorter sums, and these ratios then lead
// from the technique size to the full size.
struct ProductGrowth {
  size_t shallow_size = 0;
  double depth = 0;  // of the dimension that is summed over
  double input_bytes = 0;
};

struct Case {
  std::string name;  // one word, for CASE=
  std::function<void(Trial&)> run;
  std::vector<size_t> sizes = {};  // run on warpsim, and on the GPU if there is one
  size_t technique_size = 0;       // if set, one more size, at which the budgets are counted
  size_t full_size = 0;            // if set, the size that is checked and timed on a GPU only
  bool takes_input = false;        // INPUT= can stand in for its random data
  // The function that it marks, where an exercise has several. Each has its own share. The first
  // case of each must be one that no empty or constant answer passes at its largest size.
  std::string function = {};
  double weight = 1;  // on a function's first case: its share, against 1 for a usual function
  double full_operations = 0;  // floating-point ones, at full size
  std::optional<ProductGrowth> growth = {};
  bool provokes_errors = false;  // It makes a CUDA call fail, so `make sanitize` leaves it out.

  bool is_probe() const { return sizes == std::vector{kProbeSize}; }
};

// A case that catches 32-bit indices on warpsim. `run` allocates outputs of trial.n elements, which
// are address space only, and calls trial.probe().
inline Case index_probe(std::function<void(Trial&)> run) {
  return {.name = "huge", .run = std::move(run), .sizes = {kProbeSize}};
}

// A piece of a hard exercise that `make run` confirms by itself, for no marks. Its case calls a
// function that only the skeleton asks for, so an answer that lacks the function loses nothing.
struct Part {
  std::string title;  // such as "count each block's words"
  Case check;
};

// What `make compress`, `make decompress` or `make plots` made. The runner writes it.
struct Converted {
  Bytes bytes;
  std::string summary;  // sizes, the ratio and so on, to print
};

// Throws InputError for a faulty file. `output` is given for its name only.
using Converter =
    std::function<Converted(Workbench& bench, const fs::path& input, const fs::path& output)>;

// Makes a chart from real runs of the exercises, for `make plots`.
using Plotter = std::function<Converted(Workbench& bench)>;

struct LabCases {
  std::string lab = {};                                     // the folder's name
  std::map<std::string, std::vector<Case>> exercises = {};  // by the names in lab.toml
  Converter compress = {};
  Converter decompress = {};
  std::map<std::string, Plotter> plots = {};            // by the name of the file
  Converter convert = {};                               // for a command of the lab's own Makefile
  std::map<std::string, std::vector<Part>> parts = {};  // by exercise, in the order to do them
  // By exercise, further shapes that only `make bench` runs, at full size. They count for no mark.
  std::map<std::string, std::vector<Case>> benchmarks = {};

  // Throws InputError if the exercise has none.
  const std::vector<Case>& of(const Exercise& exercise) const;
  std::vector<Part> parts_of(const Exercise& exercise) const;
};

// A lab defines this if it has cases that no EXERCISE states, a codec or plots.
LabCases lab_cases();

// Those, with the cases that follow from each EXERCISE.
LabCases all_cases();

}  // namespace warpbook
