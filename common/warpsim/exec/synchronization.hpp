// How barriers and *.sync instructions are encoded, for their decoders and the scheduler.
#pragma once

#include <cstddef>
#include <cstdint>

#include "warpsim/exec/instruction.hpp"

namespace warpsim::exec {

// Options::mode of a barrier. Its sources are its number, its thread count, and a predicate.
enum class BarrierMode : uint8_t {
  kCount,  // These three reduce the predicate.
  kAnd,
  kOr,
  kSyncThreads,   // All threads must be at the same instruction.
  kSyncAnywhere,  // barrier.sync, which cooperative groups use, lifts that rule.
  kArrive,        // Does not wait.
};

inline BarrierMode barrier_mode(const Instruction& instruction) {
  return static_cast<BarrierMode>(instruction.options.mode);
}

// A *.sync instruction's first source is what the lane offers to the others. This is its mask.
constexpr size_t kMemberMaskSource = 4;

}  // namespace warpsim::exec
