// Which rows of a routine are computed from which, whatever the order of the instructions. nvcc
// writes most registers in only one place, so little is lost by ignoring that order.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "warpsim/exec/routine.hpp"

namespace warpsim::exec {

using RowSet = std::vector<bool>;

class DataFlow {
 public:
  // Whether a value passes through this instruction. None passes through memory.
  using Filter = std::function<bool(const Instruction&)>;

  explicit DataFlow(const Routine& routine);

  RowSet no_rows() const { return RowSet(routine_.row_count); }

  // `rows` and all that are computed from them, or all that they are computed from.
  RowSet results_of(RowSet rows, const Filter& passes = {}) const;
  RowSet sources_of(RowSet rows, const Filter& passes = {}) const;

 private:
  using Index = std::vector<std::vector<const Instruction*>>;  // By row.

  const Routine& routine_;
  Index readers_;
  Index writers_;
};

}  // namespace warpsim::exec
