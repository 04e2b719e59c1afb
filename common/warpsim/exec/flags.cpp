// Tells a volatile load of a flag from a volatile load of data.
//
// `volatile` orders nothing. A thread may still read a flag or a status word while another writes
// it, because it then tests what it got. A thread that just computes with the value assumes that
// the write came first, as the last warp of the textbook's reduction does, and that is a race.
//
// A value counts as tested if it decides whether a loop around its load goes on, or if it or some
// of its bits are compared with something that no volatile load gave.
#include <algorithm>
#include <set>

#include "warpsim/exec/data_flow.hpp"

namespace warpsim::exec {
namespace {

bool is_volatile_load(const Instruction& instruction) {
  return instruction.access == AccessKind::kLoad && instruction.ordering == Ordering::kVolatile;
}

bool gives_any(const Instruction& load, const RowSet& rows) {
  return std::ranges::any_of(load.results, [&](RowIndex row) -> bool { return rows[row]; });
}

class FlagFinder {
 public:
  explicit FlagFinder(const Routine& routine) : routine_(routine), flow_(routine) {
    RowSet loaded = flow_.no_rows();
    for (const Instruction& instruction : routine.code) {
      if (!is_volatile_load(instruction)) continue;
      for (const RowIndex row : instruction.results) loaded[row] = true;
    }
    from_volatile_ = flow_.results_of(loaded);
    constants_.insert(kZeroRow);
    for (const auto& [row, value] : routine.constants) constants_.insert(row);

    find_tested(false);
    // One thread may read a flag for its block, and leave it in shared memory for all to test.
    const auto tests_shared = [&](const Instruction& instruction) {
      return instruction.access == AccessKind::kLoad && instruction.space == Space::kShared &&
             gives_any(instruction, tested_);
    };
    if (std::ranges::any_of(routine.code, tests_shared)) find_tested(true);
  }

  bool is_flag(uint32_t at) const {
    const Instruction& load = routine_.code[at];
    return gives_any(load, tested_) ||
           (load.space != Space::kShared && gives_any(load, relayed_)) ||
           gives_any(load, deciding_loops_around(at));
  }

 private:
  // Whether the result says something about one value, and is not a new one made of several.
  bool only_inspects(const Instruction& instruction) const {
    if (instruction.dependence == Dependence::kArithmetic) return false;
    if (instruction.dependence != Dependence::kAll) return true;
    std::set<RowIndex> variables;
    for (const RowIndex row : instruction.sources) {
      if (!constants_.contains(row)) variables.insert(row);
    }
    const auto loaded =
        std::ranges::count_if(variables, [&](RowIndex row) -> bool { return from_volatile_[row]; });
    return variables.size() <= 1 || (instruction.compares && loaded <= 1);
  }

  void find_tested(bool through_shared) {
    RowSet rows = flow_.no_rows();
    for (const Instruction& instruction : routine_.code) {
      if (instruction.access == AccessKind::kStore) {
        // What a function passes on or returns may well be tested there.
        const bool counts = through_shared ? instruction.space == Space::kShared
                                           : instruction.space == Space::kParameter ||
                                                 instruction.space == Space::kLocal;
        for (size_t i = 1; counts && i <= instruction.elements; ++i) {
          rows[instruction.sources[i]] = true;
        }
      } else if (!through_shared && (instruction.flow == Flow::kIndexedBranch ||
                                     (instruction.compares && only_inspects(instruction)))) {
        for (const RowIndex row : instruction.sources) rows[row] = true;
      }
    }
    (through_shared ? relayed_ : tested_) = flow_.sources_of(
        rows, [&](const Instruction& instruction) { return only_inspects(instruction); });
  }

  // A loop is contiguous, and its last instruction leads back to its first.
  RowSet deciding_loops_around(uint32_t at) const {
    const std::vector<Instruction>& code = routine_.code;
    RowSet guards = flow_.no_rows();
    for (uint32_t end = at; end < code.size(); ++end) {
      if (code[end].flow != Flow::kLoopEnd || code[end].next > at) continue;
      for (uint32_t i = code[end].next; i < end; ++i) {
        const bool leaves = code[i].flow == Flow::kBranch
                                ? std::max(code[i].target, code[i].next) > end
                                : code[i].flow == Flow::kReturn || code[i].flow == Flow::kExit;
        if (leaves) guards[code[i].guard] = true;
      }
    }
    return flow_.sources_of(guards);
  }

  const Routine& routine_;
  DataFlow flow_;
  std::set<RowIndex> constants_;
  RowSet from_volatile_;
  RowSet tested_;
  RowSet relayed_ = flow_.no_rows();
};

}  // namespace

void note_flags(Routine& routine) {
  const auto is_candidate = [](const Instruction& instruction) {
    return is_volatile_load(instruction) && !instruction.location->in_toolkit;
  };
  if (std::ranges::none_of(routine.code, is_candidate)) return;
  const FlagFinder finder(routine);
  for (uint32_t at = 0; at < routine.code.size(); ++at) {
    routine.code[at].is_volatile_data = is_candidate(routine.code[at]) && !finder.is_flag(at);
  }
}

}  // namespace warpsim::exec
