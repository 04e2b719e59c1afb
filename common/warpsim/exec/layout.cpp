// nvcc puts basic blocks in any order: the unlikely arm of an `if` often follows the `ret`. Here
// each block is moved after all blocks that lead to it, each loop is made contiguous, and all ways
// round a loop pass through one kLoopEnd instruction at its bottom. Lanes that are ahead then
// always have the higher program counter.
#include <algorithm>
#include <utility>

#include "warpsim/exec/control_flow.hpp"

namespace warpsim::exec {
namespace {

class Layout {
 public:
  explicit Layout(Routine& routine)
      : routine_(routine),
        blocks_(find_blocks(routine)),
        new_index_(routine.code.size()),
        loop_end_(routine.code.size()) {}

  void apply() {
    emit(0, std::vector<bool>(blocks_.size(), true));
    for (uint32_t i = 0; i < code_.size(); ++i) {
      if (code_[i].flow == Flow::kLoopEnd) continue;
      for_each_successor(routine_, code_[i], [&](uint32_t& target) {
        target = new_index_[target] <= i ? loop_end_[target] : new_index_[target];
      });
    }
    routine_.code = std::move(code_);
  }

 private:
  // Lists in postorder the blocks that `edges` reach from `start` through `open` ones, and closes
  // them.
  std::vector<uint32_t> walk(uint32_t start, std::vector<uint32_t> BasicBlock::*edges,
                             std::vector<bool>& open) const {
    std::vector<uint32_t> order;
    std::vector<std::pair<uint32_t, size_t>> path{{start, 0}};
    open[start] = false;
    while (!path.empty()) {
      const auto [block, edge] = path.back();
      const std::vector<uint32_t>& neighbours = blocks_[block].*edges;
      ++path.back().second;
      if (edge == neighbours.size()) {
        order.push_back(block);
        path.pop_back();
      } else if (open[neighbours[edge]]) {
        open[neighbours[edge]] = false;
        path.emplace_back(neighbours[edge], 0);
      }
    }
    return order;
  }

  // Emits `head`, then the rest of `region` in topological order of its strongly connected
  // components (Kosaraju's algorithm). A component of several blocks is an inner loop.
  void emit(uint32_t head, std::vector<bool> region) {
    std::vector<uint32_t> order = walk(head, &BasicBlock::successors, region);
    order.pop_back();
    std::reverse(order.begin(), order.end());
    std::vector<bool> pending = as_set(order);

    const BasicBlock& first = blocks_[head];
    for (uint32_t i = first.first; i < first.end; ++i) {
      new_index_[i] = code_.size();
      code_.push_back(routine_.code[i]);
    }
    const bool is_loop = std::any_of(first.predecessors.begin(), first.predecessors.end(),
                                     [&](uint32_t from) { return from == head || pending[from]; });
    for (const uint32_t block : order) {
      if (pending[block]) emit(block, as_set(walk(block, &BasicBlock::predecessors, pending)));
    }
    if (is_loop) close_loop(first);
  }

  void close_loop(const BasicBlock& head) {
    Instruction loop_end;
    loop_end.flow = Flow::kLoopEnd;
    loop_end.next = new_index_[head.first];
    loop_end.location = code_.back().location;
    loop_end_[head.first] = code_.size();
    code_.push_back(loop_end);
  }

  std::vector<bool> as_set(const std::vector<uint32_t>& blocks) const {
    std::vector<bool> set(blocks_.size());
    for (const uint32_t block : blocks) set[block] = true;
    return set;
  }

  Routine& routine_;
  std::vector<BasicBlock> blocks_;
  std::vector<Instruction> code_;
  std::vector<uint32_t> new_index_;  // By old index, as is loop_end_.
  std::vector<uint32_t> loop_end_;
};

}  // namespace

void lay_out_for_reconvergence(Routine& routine) {
  Layout(routine).apply();
}

}  // namespace warpsim::exec
