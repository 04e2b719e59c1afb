// Which instructions of a routine may follow which.
#pragma once

#include <cstdint>
#include <vector>

#include "warpsim/exec/routine.hpp"

namespace warpsim::exec {

// Calls `visit` on each field that names an instruction which may follow this one.
template <typename Visit>
void for_each_successor(Routine& routine, Instruction& instruction, const Visit& visit) {
  const Flow flow = instruction.flow;
  const bool leaves = flow == Flow::kBranch || flow == Flow::kIndexedBranch ||
                      flow == Flow::kReturn || flow == Flow::kExit;
  if (flow == Flow::kBranch) visit(instruction.target);
  if (flow == Flow::kIndexedBranch) {
    for (uint32_t& target : routine.branch_tables[instruction.target]) visit(target);
  }
  if (!leaves || instruction.guard != kZeroRow) visit(instruction.next);
}

struct BasicBlock {
  uint32_t first = 0;
  uint32_t end = 0;
  std::vector<uint32_t> successors;
  std::vector<uint32_t> predecessors;
};

std::vector<BasicBlock> find_blocks(Routine& routine);

struct PathRules {
  bool may_loop = true;  // False needs the code to be laid out.
  uint32_t avoided = UINT32_MAX;
};

// Whether a thread that has run instruction `from` may later run `to`.
bool leads_to(Routine& routine, uint32_t from, uint32_t to, PathRules rules = {});

}  // namespace warpsim::exec
