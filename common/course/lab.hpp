// What a lab's lab.toml says. docs/writing-a-lab.md describes the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"
#include "system/toolkit.hpp"

namespace warpbook {

// A limit on one of warpsim's counters, which is how technique is marked.
struct Budget {
  std::vector<std::string> counters;  // added up
  std::vector<std::string> per;       // "element", "call", or counters to add up
  std::optional<double> min;
  std::optional<double> max;
  std::string function;   // count only the calls of this function, if set
  std::string case_name;  // count only this case, if set
  bool required = false;  // missing it costs all the marks, not only those for technique
  bool linked = false;    // count the kernels of linked exercises too
  std::string say;        // the feedback, with {value}, {limit} and {where} filled in
};

inline constexpr double kMostPoints = 1000;  // for one exercise

struct Exercise {
  std::string name;  // the file's name without .cu, such as "3_tree"
  std::string title;
  double points = 0;
  std::vector<std::string> hints;
  std::vector<Budget> budgets;
  std::vector<std::string> links = {};  // earlier exercises that it may call: see links.hpp

  std::string file() const { return name + ".cu"; }
  std::string number() const { return name.substr(0, name.find('_')); }
};

struct Lab {
  std::string name;  // the folder's name, such as "02-reductions"
  std::string title;
  std::vector<Exercise> exercises;
  std::vector<std::string> builds_on = {};  // the earlier labs whose headers or exercises it uses

  // The exercise called "3", "tree", "3_tree" or "3_tree.cu". Throws InputError, listing them all.
  const Exercise& exercise(const std::string& choice) const;
};

// The folder that holds labs/, found from the running program's place under build/.
const fs::path& top_folder();

// The CUDA Toolkit that make found.
const Toolkit& toolkit();

// The folder of a lab's cases and baseline: judge/, or the lab's own in the flat layout.
fs::path judge_folder(const fs::path& root, const std::string& lab);

// The headers that a lab's exercises may include: its contracts, and those in given/.
std::vector<fs::path> exercise_headers(const fs::path& root, const std::string& lab);

// The fastest reference solution: the one in tuned/ if there is one, and otherwise the plain one.
fs::path fastest_solution(const fs::path& root, const std::string& lab, const std::string& file);

// The program that examines a lab's exercises, as a path from the top folder.
inline fs::path judge_of(const std::string& lab) {
  return fs::path("build/labs") / lab / "judge";
}

// The exercise as a student gets it. Make cuts these from the solutions, because the file under
// labs/ may hold somebody's answer.
fs::path skeleton_file(const fs::path& root, const Lab& lab, const Exercise& exercise);

// Both throw InputError for a faulty lab.toml. The labs come sorted by name.
Lab load_lab(const fs::path& root, const std::string& name);
std::vector<Lab> find_labs(const fs::path& root);

}  // namespace warpbook
