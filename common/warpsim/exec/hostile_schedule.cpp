// Many blocks are resident at once, and take turns in the order in which their stalls end. As on a
// GPU, blocks become resident in ascending order, and every resident block runs again in the end.
#include <algorithm>
#include <bitset>
#include <utility>

#include "warpsim/exec/schedule.hpp"
#include "warpsim/exec/stalls.hpp"

namespace warpsim::exec {
namespace {

// A waiting block looks again after this long, even if nothing seems to have changed for it.
constexpr Delay kPatience = 8 * Stalls::kLong;
// When no block has finished for this many steps, the busiest gets most turns. Otherwise an endless
// loop would spend the budget of every resident block before it is reported.
constexpr uint64_t kOverdueSteps = 1 << 22;

// A set of addresses that may hold more than was put in.
using AddressFilter = std::bitset<512>;

// Notes where a turn polls and signals, so that waiting blocks can sleep until there is news.
struct SignalWatcher final : Observer {
  void access(const Access& access) override {
    if (access.ordering == Ordering::kWeak || access.space != Space::kGlobal) return;
    for (const int lane : EachLane{access.site.lanes}) {
      const size_t bit = access.addresses[lane] / sizeof(uint64_t) % read.size();
      if (access.kind != AccessKind::kStore) read[bit] = true;
      if (access.kind != AccessKind::kLoad) written[bit] = true;
    }
  }

  AddressFilter read;
  AddressFilter written;
};

class HostileSchedule {
 public:
  HostileSchedule(Machine& machine, RunningBlocks& running)
      : machine_(machine),
        running_(running),
        stalls_(machine),
        given_observers_(machine.observers),
        observers_(machine.observers.begin(), machine.observers.end()) {
    observers_.push_back(&signals_);
    machine_.observers = observers_;
    machine_.stalls = &stalls_;
  }
  ~HostileSchedule() {
    machine_.observers = given_observers_;
    machine_.stalls = nullptr;
  }
  HostileSchedule(const HostileSchedule&) = delete;
  HostileSchedule& operator=(const HostileSchedule&) = delete;

  void run() {
    while (has_unadmitted() || !residents_.empty()) {
      while (has_unadmitted() && residents_.size() < stalls_.resident_blocks()) admit();
      take_turn(next_resident());
    }
  }

 private:
  struct Resident {
    uint64_t index = 0;
    Delay wakes_at = 0;
    BlockState* block = nullptr;  // Null until its first step.
    uint64_t steps = 0;
    uint64_t waited_at_progress = UINT64_MAX;
    bool is_asleep = false;
    AddressFilter polled{};
  };
  using Position = std::vector<Resident>::iterator;

  bool has_unadmitted() const { return admitted_ < machine_.config.grid.count(); }

  void admit() {
    residents_.push_back({admitted_, stalls_.now + stalls_.start_delay(admitted_)});
    ++admitted_;
    turns_ = 0;
  }

  Position next_resident() {
    if (machine_.steps - last_finish_step_ > kOverdueSteps && !stalls_.one_in(16)) {
      const auto busiest = std::ranges::max_element(residents_, {}, [](const Resident& resident) {
        return resident.is_asleep ? 0 : resident.steps;
      });
      if (!busiest->is_asleep) return busiest;
    }
    const auto earliest = std::ranges::min_element(residents_, {}, &Resident::wakes_at);
    stalls_.now = earliest->wakes_at;
    return earliest;
  }

  void take_turn(Position resident) {
    if (resident->block == nullptr) resident->block = &running_.start(resident->index);
    BlockState& block = *resident->block;
    const uint64_t first_step = machine_.steps;
    const uint64_t progress = machine_.progress;
    if (machine_.config.max_steps_is_per_block) {
      machine_.forgiven_steps = first_step - resident->steps;
    }
    signals_ = {};
    resident->is_asleep = false;
    const TurnEnd end = run_block(block);
    const uint64_t steps = machine_.steps - first_step;
    const bool changed_something = machine_.progress != progress;
    if (changed_something) wake_listeners();

    if (end == TurnEnd::kFinished) return retire(resident);
    if (end == TurnEnd::kWaiting && !changed_something) return put_to_sleep(*resident, steps);
    resident->steps += steps;
    const Delay stall = std::exchange(block.pace.stall, 0);
    resident->wakes_at = stalls_.now + (stall != 0 ? stall : stalls_.short_delay());
    if (++turns_ > kPatientTurns * residents_.size() && has_room()) admit();
  }

  void retire(Position resident) {
    running_.retire(*resident->block);
    residents_.erase(resident);
    last_finish_step_ = machine_.steps;
    turns_ = 0;
  }

  void wake_listeners() {
    stuck_steps_ = 0;
    if (signals_.written.none()) return;
    for (Resident& resident : residents_) {
      if (!resident.is_asleep || (resident.polled & signals_.written).none()) continue;
      resident.is_asleep = false;
      resident.wakes_at = stalls_.now + stalls_.short_delay();
    }
  }

  // How long a block waits is the schedule's doing, so those steps are not held against it.
  void put_to_sleep(Resident& resident, uint64_t steps) {
    machine_.forgiven_steps += steps;
    resident.is_asleep = true;
    resident.polled = signals_.read;
    resident.wakes_at = stalls_.now + kPatience;
    resident.waited_at_progress = machine_.progress;
    const bool all_wait = std::ranges::all_of(residents_, [&](const Resident& other) {
      return other.waited_at_progress == machine_.progress;
    });
    if (!all_wait) return;
    if (has_room()) return admit();
    stuck_steps_ += steps;
    if (stuck_steps_ > kDeadlockSteps) halt_in_deadlock(*resident.block, has_unadmitted());
  }

  // Blocks may wait for later ones, as in grid.sync(). They get as much room as they usually do.
  bool has_room() const {
    return has_unadmitted() && residents_.size() < max_resident_blocks(machine_.config);
  }

  Machine& machine_;
  RunningBlocks& running_;
  Stalls stalls_;
  SignalWatcher signals_;
  std::span<Observer* const> given_observers_;
  std::vector<Observer*> observers_;
  std::vector<Resident> residents_;
  uint64_t admitted_ = 0;
  uint64_t turns_ = 0;  // Since a block was last admitted or finished.
  uint64_t last_finish_step_ = 0;
  uint64_t stuck_steps_ = 0;  // Spent waiting since every block was seen to wait.
};

}  // namespace

void run_hostile_schedule(Machine& machine, RunningBlocks& running) {
  HostileSchedule(machine, running).run();
}

}  // namespace warpsim::exec
