#include "warpsim/exec/control_flow.hpp"

namespace warpsim::exec {

std::vector<BasicBlock> find_blocks(Routine& routine) {
  std::vector<Instruction>& code = routine.code;
  std::vector<bool> starts(code.size() + 1);
  starts[0] = true;
  for (Instruction& instruction : code) {
    if (instruction.flow == Flow::kNext) continue;
    starts[instruction.next] = true;
    for_each_successor(routine, instruction, [&](uint32_t target) { starts[target] = true; });
  }
  std::vector<BasicBlock> blocks;
  std::vector<uint32_t> block_of(code.size());
  for (uint32_t i = 0; i < code.size(); ++i) {
    if (starts[i]) blocks.emplace_back().first = i;
    blocks.back().end = i + 1;
    block_of[i] = blocks.size() - 1;
  }
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    for_each_successor(routine, code[blocks[i].end - 1], [&](uint32_t target) {
      blocks[i].successors.push_back(block_of[target]);
      blocks[block_of[target]].predecessors.push_back(i);
    });
  }
  return blocks;
}

bool leads_to(Routine& routine, uint32_t from, uint32_t to, PathRules rules) {
  std::vector<bool> seen(routine.code.size());
  for (std::vector<uint32_t> open{from}; !open.empty();) {
    const uint32_t at = open.back();
    open.pop_back();
    for_each_successor(routine, routine.code[at], [&](uint32_t next) {
      if (seen[next] || next == rules.avoided || (next <= at && !rules.may_loop)) return;
      seen[next] = true;
      open.push_back(next);
    });
  }
  return seen[to];
}

}  // namespace warpsim::exec
