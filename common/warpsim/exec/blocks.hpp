// What every schedule does with a block: start it, give it a turn, and end it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "warpsim/exec/state.hpp"

namespace warpsim::exec {

// Spinning for this many instructions while nothing changes counts as a deadlock.
constexpr uint64_t kDeadlockSteps = 2'000'000;
// Blocks that keep busy while they wait still let another start after this many turns each.
constexpr uint32_t kPatientTurns = 256;

// As many as any GPU of that size could hold, which is 32 on each multiprocessor.
inline size_t max_resident_blocks(const LaunchConfig& config) {
  return std::max<size_t>(256, size_t{32} * config.multiprocessors);
}

enum class TurnEnd : uint8_t {
  kFinished,
  kWaiting,  // For memory to change.
  kStalled,  // Only in a hostile schedule.
};

TurnEnd run_block(BlockState& block);

// Owns the blocks that have started, and tells the observers about them.
class RunningBlocks {
 public:
  explicit RunningBlocks(Machine& machine) : machine_(machine) {}

  size_t size() const { return running_.size(); }
  BlockState& operator[](size_t position) const { return *running_[position]; }  // Oldest first.

  BlockState& start(uint64_t index);
  void retire(const BlockState& block);

  // For a launch that ends early.
  void abandon() const;

 private:
  std::unique_ptr<BlockState> take_block();
  void announce_end(const BlockState& block) const;

  Machine& machine_;
  std::vector<std::unique_ptr<BlockState>> running_;
  std::vector<std::unique_ptr<BlockState>> spare_;
};

// Ends the launch at a loop in which `block` waits.
void halt_in_deadlock(const BlockState& block, bool has_unstarted_blocks);

}  // namespace warpsim::exec
