// A shuffle from a lane that takes no part gives an undefined value. Sound code does that all the
// time and then ignores the result, so the shuffle alone is no fault. Instead the value is followed
// through the registers, and reported if it reaches memory, an address or a branch.
#include "warpsim/exec/state.hpp"

namespace warpsim::exec {
namespace {

// The lanes in which the instruction's result depends on an undefined value.
LaneMask undefined_inputs(const Step& step, const Instruction& instruction) {
  const auto undefined = [&](int i) { return step.frame.undefined[instruction.sources[i]]; };
  const auto truth = [&](int i) { return step.predicate(instruction.sources[i]); };
  switch (instruction.dependence) {
    case Dependence::kSelect: {
      const LaneMask first = predicate_source(step, instruction, 2);
      return undefined(2) | (undefined(0) & first) | (undefined(1) & ~first);
    }
    case Dependence::kAnd:
      return (undefined(0) & (undefined(1) | truth(1))) | (undefined(1) & truth(0));
    case Dependence::kOr:
      return (undefined(0) & (undefined(1) | ~truth(1))) | (undefined(1) & ~truth(0));
    default:
      return undefined(0) | undefined(1) | undefined(2) | undefined(3) | undefined(4);
  }
}

}  // namespace

void track_undefined(const Step& step, const Instruction& instruction, LaneMask active) {
  const bool is_shuffle = instruction.category == Category::kShuffle;  // It marks its own result.
  const LaneMask inputs = is_shuffle ? 0 : undefined_inputs(step, instruction) & step.lanes;
  const bool escapes =
      instruction.flow != Flow::kNext || instruction.dependence == Dependence::kMemory;
  const LaneMask used = (step.frame.undefined[instruction.guard] & active) | (escapes ? inputs : 0);
  if (used != 0 && !instruction.location->in_library) {
    Fault fault = step.warp.fault(FaultKind::kUndefinedShuffle, instruction, used,
                                  "it uses a value shuffled from a lane that had exited or was "
                                  "not in the mask");
    fault.other = instruction.location;
    fault.other_thread = step.warp.index * kWarpSize + std::countr_zero(used);
    fault.site.location = step.warp.undefined_shuffle;
    step.warp.report(fault);
  }
  if (is_shuffle) return;
  for (const RowIndex result : instruction.results) {
    mark_undefined(step, result, escapes ? 0 : inputs);
  }
}

void mark_undefined(const Step& step, RowIndex row, LaneMask lanes) {
  std::vector<LaneMask>& undefined = step.frame.undefined;
  if (undefined.empty() && lanes == 0) return;
  undefined.resize(step.frame.rows.size());
  undefined[row] = (undefined[row] & ~step.lanes) | lanes;
}

}  // namespace warpsim::exec
