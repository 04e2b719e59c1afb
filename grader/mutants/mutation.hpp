// A mutant is a plain solution with one small change. One that still gets full marks shows either a
// gap in the cases and budgets, or a change that makes no difference.
#pragma once

#include <string>
#include <vector>

namespace warpbook::grader {

struct Mutant {
  enum class Kind { kBarrier, kCheck, kStatement, kBound, kOperator };

  Kind kind = Kind::kStatement;
  int line = 0;
  // The lines that it changes, before and after, on one line and without comments. With
  // `occurrence`, which counts equal changes from 1, these name it even after other lines are
  // edited.
  std::string was;
  std::string becomes;
  int occurrence = 1;
  std::string source = {};  // the whole file
};

// Every mutant of the code between BEGIN SOLUTION and END SOLUTION, in the order of the text. It
// must be formatted by clang-format, whose spaces tell `a < b` from `vector<b>`. Some do not
// compile.
std::vector<Mutant> mutants_of(const std::string& solution);

// All that drop a barrier, a fence or a check, and `most` of each other kind. The choice depends on
// each mutant's own text, so an edit elsewhere hardly changes it.
std::vector<Mutant> sample_of(std::vector<Mutant> mutants, size_t most);

}  // namespace warpbook::grader
