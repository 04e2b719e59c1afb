// Runs a grid. A block normally runs to its end before the next begins, which is what CUB's scans
// need and keeps little in memory. Later blocks start early only while the running ones are stuck.
#include "warpsim/exec/program.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <utility>

#include "warpsim/exec/state.hpp"

namespace warpsim {
namespace exec {
namespace {

using State = Group::State;

// Spinning for this many instructions while nothing changes counts as a deadlock.
constexpr uint64_t kDeadlockSteps = 2'000'000;
// Blocks that keep busy while they wait still let another start after this many turns.
constexpr uint32_t kPatientTurns = 256;
constexpr size_t kMaxResidentBlocks = 256;
constexpr size_t kSpareFramesKept = 32;

void wake_yielded(Warp& warp) {
  for (const Group& group : std::exchange(warp.groups, {})) {
    const State state = group.state == State::kYielded ? State::kReady : group.state;
    warp.add({group.frame, group.pc, group.lanes, state});
  }
}

const Group* find_group(const Warp& warp, State state) {
  for (const Group& group : warp.groups) {
    if (group.state == state) return &group;
  }
  return nullptr;
}

// Ends the launch if any lane of the block is in this state.
void halt_if_any(const BlockState& block, State state, const char* detail) {
  for (const Warp& warp : block.warps) {
    if (const Group* group = find_group(warp, state)) {
      warp.halt(Outcome::kHung,
                warp.fault(FaultKind::kDeadlock, group->instruction(), group->lanes, detail));
    }
  }
}

// Runs a block until it has finished, and returns true, or until it waits for memory to change.
bool run_block(BlockState& block) {
  for (Warp& warp : block.warps) {
    if (find_group(warp, State::kYielded)) wake_yielded(warp);
  }
  for (;;) {
    bool moved = false;
    for (Warp& warp : block.warps) moved |= run_warp(warp);
    if (open_barriers(block) || moved) continue;
    for (const Warp& warp : block.warps) {
      if (find_group(warp, State::kYielded)) return false;
    }
    for (Warp& warp : block.warps) moved |= break_warp_syncs(warp);
    if (moved) continue;
    halt_if_any(block, State::kAtBarrier, "threads wait at a barrier that the others cannot reach");
    return true;
  }
}

class GridRunner {
 public:
  explicit GridRunner(Machine& machine)
      : machine_(machine),
        config_(machine.config),
        block_count_(config_.only_blocks.empty() ? config_.grid.count()
                                                 : config_.only_blocks.size()) {}

  Outcome run() {
    try {
      while (started_ < block_count_ || !running_.empty()) take_turns();
      return Outcome::kFinished;
    } catch (const Halt& halt) {
      for (const auto& block : running_) announce_end(*block);
      return halt.outcome;
    }
  }

 private:
  void take_turns() {
    if (running_.empty()) start_block();
    const uint64_t progress = machine_.progress;
    for (size_t i = 0; i < running_.size();) {
      if (run_block(*running_[i])) {
        retire(i);
      } else {
        ++i;
      }
    }
    const bool stuck = machine_.progress == progress;
    if (!stuck) last_progress_step_ = machine_.steps;
    if (running_.empty() || (!stuck && ++turns_ < kPatientTurns)) return;
    if (started_ < block_count_ && running_.size() < kMaxResidentBlocks) {
      start_block();
    } else if (machine_.steps - last_progress_step_ > kDeadlockSteps) {
      halt_if_any(*running_[0], State::kYielded,
                  started_ < block_count_
                      ? "this loop waits for a change that no running block makes, and the device "
                        "has no room to start the remaining blocks"
                      : "this loop waits for a change that no thread makes");
    }
  }

  std::unique_ptr<BlockState> take_block() {
    if (!spare_.empty()) {
      std::unique_ptr<BlockState> block = std::move(spare_.back());
      spare_.pop_back();
      return block;
    }
    auto block = std::make_unique<BlockState>();
    block->id.slot = running_.size();
    for (uint32_t first = 0; first < config_.block.count(); first += kWarpSize) {
      const bool runs = first == 0 || !config_.only_first_warp;
      const auto lanes = static_cast<LaneMask>(low_bits(config_.block.count() - first));
      block->warps.push_back({machine_, *block, first / kWarpSize, runs ? lanes : 0});
    }
    return block;
  }

  void start_block() {
    BlockState& block = *running_.emplace_back(take_block());
    block.id.index = config_.only_blocks.empty() ? started_ : config_.only_blocks[started_];
    block.position = config_.grid.position(block.id.index);
    block.shared.assign(machine_.shared.bytes, kJunk);
    block.thread_instructions.assign(config_.block.count(), 0);
    ++started_;
    turns_ = 0;
    machine_.notify(&Observer::begin_block, block.id);
    for (Warp& warp : block.warps) {
      warp.alive = warp.launched;
      warp.spin = {};
      warp.steps_since_yield = 0;
      if (warp.alive != 0) start_kernel(warp);
    }
  }

  void announce_end(const BlockState& block) const {
    machine_.notify(&Observer::end_block, block.id, std::span(block.thread_instructions));
  }

  void retire(size_t position) {
    announce_end(*running_[position]);
    if (config_.max_steps_is_per_block) machine_.forgiven_steps = machine_.steps;
    spare_.push_back(std::move(running_[position]));
    running_.erase(running_.begin() + static_cast<ptrdiff_t>(position));
    turns_ = 0;
  }

  Machine& machine_;
  const LaunchConfig& config_;
  const uint64_t block_count_;
  uint64_t started_ = 0;
  uint32_t turns_ = 0;  // Since a block last started or finished.
  uint64_t last_progress_step_ = 0;
  std::vector<std::unique_ptr<BlockState>> running_;
  std::vector<std::unique_ptr<BlockState>> spare_;
};

// Collects the launch's counts, and readies the routines for the next one.
std::vector<InstructionCount> finish(const std::vector<Routine*>& routines) {
  std::vector<InstructionCount> counts;
  for (Routine* routine : routines) {
    for (InstructionCount& count : routine->counts) {
      if (count.warps != 0) {
        counts.push_back(std::exchange(count, {count.location, count.category}));
      }
    }
    routine->spare_frames.resize(std::min(routine->spare_frames.size(), kSpareFramesKept));
  }
  return counts;
}

// The host program may have changed the rounding mode, or asked for traps or flushing to zero.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace
}  // namespace exec

Program::Program(ptx::Module module, const Placer& place)
    : linker_(std::make_unique<exec::Linker>(std::move(module))) {
  for (const ptx::Variable& variable : linker_->module().variables) {
    if (variable.space != Space::kShared) linker_->define(variable.name, place(variable));
  }
}

Program::~Program() = default;

const ptx::Module& Program::module() const {
  return linker_->module();
}

std::vector<std::byte> Program::initial_bytes(const ptx::Variable& variable) const {
  std::vector<std::byte> bytes = variable.initializer;
  bytes.resize(variable.size);
  for (const ptx::Relocation& relocation : variable.relocations) {
    const uint64_t address = linker_->address_of(relocation.symbol).value_or(0) + relocation.addend;
    std::memcpy(&bytes[relocation.offset], &address,
                std::min(sizeof address, bytes.size() - relocation.offset));
  }
  return bytes;
}

size_t Program::static_shared_bytes(const ptx::Function& kernel) {
  return linker_->lay_out_shared(kernel, 0).declared_bytes;
}

Outcome Program::launch(const ptx::Function& kernel, const LaunchConfig& config,
                        GlobalMemory& memory, std::span<Observer* const> observers) {
  const exec::DefaultFloatEnvironment environment;
  exec::Machine machine{*linker_,  linker_->routine(kernel),
                        config,    memory,
                        observers, linker_->lay_out_shared(kernel, config.dynamic_shared_bytes)};
  const Launch launch{kernel, config, machine.shared.variables, machine.shared.bytes};
  machine.notify(&Observer::begin_launch, launch);
  const Outcome outcome = exec::GridRunner(machine).run();
  const std::vector<InstructionCount> counts = exec::finish(linker_->reachable(kernel));
  machine.notify(&Observer::end_launch, std::span(counts));
  return outcome;
}

}  // namespace warpsim
