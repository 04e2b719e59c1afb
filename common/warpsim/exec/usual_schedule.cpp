// A block runs to its end before the next begins, which keeps little in memory and makes the counts
// free of waiting. Later blocks start early only while the running ones are stuck, or if the kernel
// draws its work from a counter.
#include "warpsim/exec/schedule.hpp"

namespace warpsim::exec {
namespace {

class UsualSchedule {
 public:
  UsualSchedule(Machine& machine, RunningBlocks& running)
      : machine_(machine),
        config_(machine.config),
        running_(running),
        block_count_(config_.only_blocks.empty() ? config_.grid.count()
                                                 : config_.only_blocks.size()) {}

  void run() {
    while (started_ < block_count_ || running_.size() != 0) take_turns();
  }

 private:
  void take_turns() {
    if (running_.size() == 0) start_block();
    const uint64_t progress = machine_.progress;
    for (size_t i = 0; i < running_.size();) {
      if (run_block(running_[i]) == TurnEnd::kFinished) {
        retire(running_[i]);
      } else {
        ++i;
      }
    }
    const bool stuck = machine_.progress == progress;
    if (!stuck) last_progress_step_ = machine_.steps;
    while (machine_.draws_work && started_ < block_count_ &&
           running_.size() < config_.multiprocessors)
      start_block();
    if (running_.size() == 0 || (!stuck && ++turns_ < kPatientTurns)) return;
    if (started_ < block_count_ && running_.size() < max_resident_blocks(config_)) {
      start_block();
    } else if (machine_.steps - last_progress_step_ > kDeadlockSteps) {
      halt_in_deadlock(running_[0], started_ < block_count_);
    }
  }

  void start_block() {
    running_.start(config_.only_blocks.empty() ? started_ : config_.only_blocks[started_]);
    ++started_;
    turns_ = 0;
  }

  void retire(const BlockState& block) {
    running_.retire(block);
    if (config_.max_steps_is_per_block) machine_.forgiven_steps = machine_.steps;
    turns_ = 0;
  }

  Machine& machine_;
  const LaunchConfig& config_;
  RunningBlocks& running_;
  const uint64_t block_count_;
  uint64_t started_ = 0;
  uint32_t turns_ = 0;  // Since a block last started or finished.
  uint64_t last_progress_step_ = 0;
};

}  // namespace

void run_usual_schedule(Machine& machine, RunningBlocks& running) {
  UsualSchedule(machine, running).run();
}

}  // namespace warpsim::exec
