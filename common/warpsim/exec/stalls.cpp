// Only atomic, volatile and relaxed accesses ("strong" ones) let threads exchange values without a
// race. So nearly all stalls come next to those and to fences, and other code runs at full speed.
#include "warpsim/exec/stalls.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpsim::exec {
namespace {

// From this size on, a grid has blocks to spare for every kind of stall in one launch.
constexpr uint64_t kAmpleBlocks = 8;
// A look-back that reads 32 predecessors at once must go round again in a convoy this long.
constexpr uint64_t kShortestConvoy = 40;
// A grid up to this size always forms one, since a test of large tiles can afford only one launch.
constexpr uint64_t kLongestSureConvoy = 47;
constexpr uint32_t kNever = BlockPace().long_stall_point;
// Thrust's and CUB's kernels need no testing, and have so many registers that each resident block
// costs time. A few are enough to change the order of their sums.
constexpr size_t kLibraryBlocks = 3;
// What the registers of all resident blocks may take, in a convoy and otherwise.
constexpr size_t kConvoyBytes = size_t{256} << 20;
constexpr size_t kCrowdBytes = size_t{16} << 20;

// A protocol shows its faults in its first steps. Later stalls are rarer, to keep long loops quick.
uint64_t rarity(uint32_t points_passed) {
  return points_passed < 10 ? 1 : points_passed < 100 ? 8 : 64;
}

bool is_strong(const Instruction& instruction) {
  return instruction.ordering != Ordering::kWeak;
}

// Whether a strong access is there to tell other threads something, and not to learn from them.
bool publishes(const Instruction& instruction) {
  return instruction.access == AccessKind::kStore ||
         (instruction.access == AccessKind::kAtomic &&
          (instruction.is_exchange || instruction.results[0] == kSinkRow));
}

}  // namespace

Stalls::Stalls(const Machine& machine)
    : state_(scramble(machine.config.schedule)),
      block_count_(machine.config.grid.count()),
      reverses_ends_(block_count_ >= kAmpleBlocks || one_in(3)),
      straggler_(block_count_ - 2 - below(3)),
      warp_order_(round_up(machine.config.block.count(), kWarpSize) / kWarpSize) {
  std::iota(warp_order_.begin(), warp_order_.end(), 0);
  if (machine.kernel.is_library) {
    resident_blocks_ = kLibraryBlocks;
    return;
  }
  if (block_count_ >= kShortestConvoy && (block_count_ <= kLongestSureConvoy || one_in(3))) {
    style_ = Style::kConvoy;
  } else if (one_in(2)) {
    style_ = Style::kMany;
  }
  const size_t wanted = style_ == Style::kFew    ? kAmpleBlocks + below(5)
                        : style_ == Style::kMany ? 16 + below(17)
                                                 : 48 + below(17);
  const size_t block_bytes = warp_order_.size() * machine.kernel.row_count * sizeof(Row);
  const size_t fitting = (style_ == Style::kConvoy ? kConvoyBytes : kCrowdBytes) / block_bytes;
  resident_blocks_ = std::clamp<size_t>(fitting, kAmpleBlocks, wanted);
}

// The standard library's distributions differ between machines.
uint64_t Stalls::below(uint64_t limit) {
  return scramble(++state_) % limit;
}

// Each power of two is as likely as the next, so that some stalls outlast several others.
Delay Stalls::short_delay() {
  const Delay least = Delay{4} << below(7);
  return least + below(least);
}

Delay Stalls::start_delay(uint64_t block) {
  if (!reverses_ends_) return short_delay();
  if (block == straggler_) return 4 * kLong;
  return block == 0 ? 3 * kLong : short_delay();
}

// Point 0 comes before a block's first strong access, such as taking a ticket, and point 1 just
// after it. So ranks follow the tickets, and a block that stalls for long is followed by one that
// does not, and so finds it half done.
void Stalls::plan_long_stall(BlockState& block) {
  BlockPace& pace = block.pace;
  pace.rank = ranked_++ % resident_blocks_;
  if (reverses_ends_ && block.id.index + 1 == block_count_) return;
  if (style_ == Style::kConvoy) {
    pace.long_stall_point = pace.rank == 0 ? 1 : kNever;
  } else if (block_count_ < kAmpleBlocks) {
    pace.long_stall_point = pace.rank == 0 || one_in(2) ? 1 + below(3) : kNever;
  } else if (pace.rank % 2 == 0) {
    pace.long_stall_point = 1 + pace.rank / 2 % 3;
  } else if (pace.rank > 4 && one_in(2)) {
    pace.long_stall_point = 4 + below(8);
  }
}

std::span<const uint8_t> Stalls::next_warp_order() {
  for (size_t count = warp_order_.size(); count > 1; --count) {
    std::swap(warp_order_[count - 1], warp_order_[below(count)]);
  }
  return warp_order_;
}

bool Stalls::stalls_before(Warp& warp, const Instruction& instruction) {
  WarpPace& pace = warp.pace;
  if (std::exchange(pace.has_just_stalled, false)) return false;
  const bool may_be_global =
      instruction.space == Space::kGlobal || instruction.space == Space::kGeneric;
  if (!may_be_global && instruction.space != Space::kShared) return false;

  const bool strong = is_strong(instruction);
  const bool near_any = std::exchange(pace.follows_strong, strong) || strong;
  const bool near_global = may_be_global && (std::exchange(pace.follows_global, strong) || strong);
  // A loop that waits gives way by itself.
  if (warp.spin.is_repeating()) return false;
  if (may_be_global) warp.block.pace.stall = block_stall(warp.block, instruction, near_global);
  if (near_any) pace.stalled_rounds = warp_stall(pace);
  pace.has_just_stalled = warp.block.pace.stall != 0 || pace.stalled_rounds != 0;
  return pace.has_just_stalled;
}

Delay Stalls::block_stall(BlockState& block, const Instruction& instruction,
                          bool is_next_to_strong) {
  BlockPace& pace = block.pace;
  if (!is_next_to_strong) {
    // Some blocks of any kernel overlap others, between reading their input and writing.
    const bool is_first_store =
        instruction.access == AccessKind::kStore && !std::exchange(pace.has_stored, true);
    return is_first_store && one_in(block_count_ < 4 * kAmpleBlocks ? 2 : 8) ? short_delay() : 0;
  }
  const uint32_t point = pace.points++;
  if (point == 1) plan_long_stall(block);
  if (point == pace.long_stall_point) {
    pace.has_published |= is_strong(instruction) && publishes(instruction);
    return style_ == Style::kConvoy ? 3 * kLong : kLong + below(kLong);
  }
  if (style_ == Style::kConvoy) return convoy_stall(pace, instruction);
  return one_in(rarity(point)) ? short_delay() : 0;
}

// The block that started first stalls for longer still, so the others pass every value published
// and then have to wait for the one that is not.
Delay Stalls::convoy_stall(BlockPace& pace, const Instruction& instruction) const {
  if (pace.has_queued || !is_strong(instruction) || !instruction.access) return 0;
  if (publishes(instruction)) {
    pace.has_published = true;
    return 0;
  }
  if (!pace.has_published) return 0;
  pace.has_queued = true;
  return 2 * kLong - now % kLong - pace.rank;
}

uint32_t Stalls::warp_stall(WarpPace& pace) {
  if (warp_order_.size() == 1 || !one_in(2 * rarity(pace.points++))) return 0;
  return one_in(4) ? 2 + below(14) : 1;
}

}  // namespace warpsim::exec
