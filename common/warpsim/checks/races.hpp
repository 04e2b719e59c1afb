// Finds two accesses to one byte of shared or global memory, by different threads of a launch, that
// nothing orders (block_order.hpp) and of which at least one writes. These are let through:
//
// - atomic, volatile and relaxed accesses among themselves, if their scopes include each other;
// - two plain writes of the same value;
// - a plain read that only gives the thread's next atomic a guess to check, as in a CAS loop;
// - whatever a Thrust or CUB kernel does without any code of the user's.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "warpsim/checks/block_order.hpp"
#include "warpsim/checks/checker.hpp"
#include "warpsim/checks/history.hpp"

namespace warpsim {

class RaceChecker final : public Checker {
 public:
  using Checker::Checker;

  void begin_block(const Block& block) override;
  void end_launch(std::span<const InstructionCount> counts) override;
  void access(const Access& access) override;
  void barrier(const Barrier& barrier) override { order(*barrier.block).barrier(barrier); }
  void fence(const Site& site, Scope scope) override { order(*site.block).fence(site, scope); }
  void warp_sync(const Site& site, bool orders_memory) override {
    order(*site.block).warp_sync(site, orders_memory);
  }

 private:
  enum Distance : uint8_t { kWithinWarp, kWithinBlock, kBetweenBlocks };
  struct Instruction {
    const SourceLocation* location;
    AccessKind kind;
    bool is_block_scoped;
    bool is_guess = false;
  };
  struct Race {
    PastAccess earlier;
    PastAccess later;
    Space space;
    uint64_t address;
  };
  struct LastLoad {
    uint32_t instruction = 0;
    uint64_t address = UINT64_MAX;
  };
  struct Slot {
    std::optional<BlockOrder> order;
    History shared;
    std::array<LastLoad, kMaxBlockWarps> last_loads;  // By warp.
  };
  // One lane's access to one entry of a page.
  struct Touch {
    const Access& access;
    BlockOrder& order;
    PastAccess self;
    HistoryPage& page;
    size_t entry;
    uint64_t address;

    bool is_after(PastAccess past, unsigned table) const;
    bool rewrites_value_of(PastAccess past) const;
  };

  BlockOrder& order(const Block& block) { return *slots_[block.slot]->order; }
  uint32_t instruction_of(const Access& access);
  void note_guess(const Access& access, uint32_t instruction);
  template <Table kOwn>
  void check_lanes(const Access& access, uint32_t instruction);
  template <Table kOwn>
  void check(const Touch& touch);
  void check_scopes(const Touch& touch, unsigned tables);
  void keep_among_two(const Touch& touch, unsigned table) const;
  void note_race(PastAccess past, const Touch& touch);
  Distance distance(PastAccess a, PastAccess b) const;
  bool is_scope_too_narrow(PastAccess a, PastAccess b) const;
  bool is_excused(const Race& race) const;
  Finding explain(const Race& race) const;

  Timeline timeline_;
  bool has_block_scopes_ = false;  // In global memory.
  History global_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Instruction> instructions_;
  std::map<std::tuple<const SourceLocation*, AccessKind, bool>, uint32_t> instruction_numbers_;
  std::map<std::pair<uint32_t, uint32_t>, Race> races_;  // The first for each pair of instructions.
};

}  // namespace warpsim
