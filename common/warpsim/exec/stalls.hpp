// The seeded choices of a hostile schedule: when each block starts, in which order warps run, and
// where warps and blocks stall.
//
// A warp stalls for some rounds among the warps of its block. A block stalls for a delay on a clock
// that only orders the blocks' turns: running takes no time on it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpsim/exec/state.hpp"

namespace warpsim::exec {

using Delay = uint64_t;

class Stalls {
 public:
  // Long enough for the other resident blocks to pass many short stalls. No delay is over 4 times
  // this.
  static constexpr Delay kLong = 1 << 14;

  explicit Stalls(const Machine& machine);

  // How many blocks the device holds at once.
  size_t resident_blocks() const { return resident_blocks_; }

  // From when the block becomes resident to its first step.
  Delay start_delay(uint64_t block);
  Delay short_delay();
  bool one_in(uint64_t count) { return below(count) == 0; }

  std::span<const uint8_t> next_warp_order();

  // Call before each access and fence. If it returns true, the warp must stop before the
  // instruction, and its pace or its block's says for how long.
  bool stalls_before(Warp& warp, const Instruction& instruction);

  Delay now = 0;

 private:
  enum class Style : uint8_t {
    kFew,     // A handful of blocks at once, so that new ones meet half-finished ones.
    kMany,    // Dozens of blocks in any order.
    kConvoy,  // Dozens publish a value and stall, and then the last of them reads first.
  };

  uint64_t below(uint64_t limit);
  void plan_long_stall(BlockState& block);
  Delay block_stall(BlockState& block, const Instruction& instruction, bool is_next_to_strong);
  Delay convoy_stall(BlockPace& pace, const Instruction& instruction) const;
  uint32_t warp_stall(WarpPace& pace);

  uint64_t state_;
  uint64_t block_count_;
  Style style_ = Style::kFew;
  size_t resident_blocks_ = 0;
  bool reverses_ends_;  // Block 0 and a straggler start late, and the highest block hurries.
  uint64_t straggler_;
  uint64_t ranked_ = 0;
  std::vector<uint8_t> warp_order_;
};

}  // namespace warpsim::exec
