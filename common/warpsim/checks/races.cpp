#include "warpsim/checks/races.hpp"

#include <algorithm>
#include <cstring>

#include "warpsim/report/text.hpp"

namespace warpsim {
namespace {

constexpr unsigned both(Table first) {
  return 3U << first;
}
constexpr unsigned kReadTables = both(kPlainRead) | both(kStrongRead);

constexpr unsigned conflicting_tables(Table own) {
  const unsigned plain_write = 1U << kPlainWrite;
  if (own == kPlainWrite) return (1U << kTables) - 1;
  if (own == kPlainRead) return plain_write | both(kStrongWrite);
  return own == kStrongWrite ? plain_write | both(kPlainRead) : plain_write;
}

// By RaceChecker::Distance.
constexpr std::array<std::string_view, 3> kRivals = {"two lanes of one warp",
                                                     "two warps of one block", "two blocks"};
constexpr std::array<std::string_view, 3> kCauses = {
    "The lanes of a warp need not run in lockstep. Put __syncwarp() or __syncthreads() between "
    "the two accesses, pass the value with a shuffle, or use an atomic if both update it.",
    "Usually a __syncthreads() is missing between the two accesses; a loop also needs one before "
    "it overwrites what others still read. If both threads update the value, use an atomic.",
    "If each element should have one owner, check the index and the loop's step. Otherwise: "
    "blocks run in any order, and __syncthreads() does not reach across them. Use atomics for "
    "both accesses, do the first in an earlier kernel or memset, or publish it with "
    "__threadfence() and an atomic."};
constexpr std::string_view kNarrowScopeCause =
    "An atomic with block scope, such as atomicAdd_block, is atomic only among the threads of one "
    "block. Use the plain form where several blocks take part.";

// Records a plain access to `bytes` bytes by threads from `self.thread` on, 2^`shift` bytes each,
// if the horizon shows that all of it is in order. Otherwise changes nothing, and returns false.
template <Table kOwn>
bool record_if_in_order(History& history, Horizon horizon, PastAccess self, uint64_t address,
                        uint32_t bytes, unsigned shift) {
  HistoryPage& page = history.page(address, shift);
  const uint64_t offset = address % HistoryPage::kBytes;
  if (offset + bytes > HistoryPage::kBytes) return false;
  const size_t entry = offset >> page.shift();
  const uint32_t count = bytes >> page.shift();
  const unsigned per_thread = shift - page.shift();
  const unsigned others = page.tables() & conflicting_tables(kOwn) & ~(1U << kOwn);
  PastAccess* const own = &page.at(kOwn, entry);
  bool in_order = true;
  for (const unsigned table : EachBit{others | 1U << kOwn}) {
    const PastAccess* const past = page.from(table, entry);
    for (uint32_t i = 0; i < count; ++i) {
      in_order &= horizon.is_after(self.thread + (i >> per_thread), past[i].epoch, past[i].thread);
    }
  }
  if (!in_order) return false;
  for (const unsigned table : EachBit{kOwn == kPlainWrite ? others : 0}) {
    std::fill_n(page.from(table, entry), count, PastAccess{});
  }
  for (uint32_t i = 0; i < count; ++i) {
    own[i] = {self.epoch, self.thread + (i >> per_thread), self.instruction};
  }
  return true;
}

}  // namespace

inline bool RaceChecker::Touch::is_after(PastAccess past, unsigned table) const {
  return past.epoch == 0 ||
         order.is_after(self.thread, past.epoch, past.thread, (kReadTables >> table & 1) != 0,
                        access.space == Space::kShared);
}

bool RaceChecker::Touch::rewrites_value_of(PastAccess past) const {
  const int lane = self.thread % kWarpSize;
  const int past_lane = past.thread % kWarpSize;
  const uint64_t offset = address - access.addresses[lane];
  // The lower lanes of this very store have not written yet.
  const bool same_store = past.epoch == self.epoch && past.instruction == self.instruction &&
                          past.thread / kWarpSize == access.site.warp && past_lane < lane &&
                          (access.site.lanes >> past_lane & 1) != 0 &&
                          access.addresses[past_lane] == access.addresses[lane];
  const std::byte* before =
      same_store ? access.stored + past_lane * access.size : access.memory[lane];
  return before != nullptr && std::memcmp(access.stored + lane * access.size + offset,
                                          before + offset, size_t{1} << page.shift()) == 0;
}

void RaceChecker::begin_block(const Block& block) {
  while (slots_.size() <= block.slot) slots_.push_back(std::make_unique<Slot>());
  slots_[block.slot]->order.emplace(timeline_, block.index, launch().config.block.count());
}

uint32_t RaceChecker::instruction_of(const Access& access) {
  const bool is_block_scoped = access.scope == Scope::kBlock && access.space == Space::kGlobal;
  const auto [entry, is_new] = instruction_numbers_.try_emplace(
      {access.site.location, access.kind, is_block_scoped}, instructions_.size());
  if (is_new) instructions_.push_back({access.site.location, access.kind, is_block_scoped});
  has_block_scopes_ |= is_block_scoped;
  return entry->second;
}

void RaceChecker::note_guess(const Access& access, uint32_t instruction) {
  LastLoad& last = slots_[access.site.block->slot]->last_loads[access.site.warp];
  const uint64_t address = access.addresses[std::countr_zero(access.site.lanes)];
  if (access.checks_old && last.address == address) {
    instructions_[last.instruction].is_guess = true;
  }
  last = access.kind == AccessKind::kLoad ? LastLoad{instruction, address} : LastLoad{};
}

void RaceChecker::access(const Access& access) {
  if (access.space != Space::kShared && access.space != Space::kGlobal) return;
  if (access.is_speculative) return;
  const uint32_t instruction = instruction_of(access);
  note_guess(access, instruction);
  if (access.ordering == Ordering::kRelease || access.ordering == Ordering::kAcquireRelease) {
    fence(access.site, access.scope);
  }
  const bool is_load = access.kind == AccessKind::kLoad;
  if (access.ordering == Ordering::kWeak) {
    is_load ? check_lanes<kPlainRead>(access, instruction)
            : check_lanes<kPlainWrite>(access, instruction);
  } else {
    is_load ? check_lanes<kStrongRead>(access, instruction)
            : check_lanes<kStrongWrite>(access, instruction);
  }
}

template <Table kOwn>
void RaceChecker::check_lanes(const Access& access, uint32_t instruction) {
  Slot& slot = *slots_[access.site.block->slot];
  BlockOrder& order = *slot.order;
  History& history = access.space == Space::kShared ? slot.shared : global_;
  const bool is_whole = access.unused_elements == 0;
  const unsigned shift = std::countr_zero(is_whole ? access.size : access.element_size);
  const bool acquires = kOwn == kStrongRead || (kOwn == kStrongWrite && access.returns_old &&
                                                access.kind == AccessKind::kAtomic);
  const Epoch epoch = order.stamp();
  constexpr bool kIsPlain = kOwn == kPlainRead || kOwn == kPlainWrite;
  if (kIsPlain && is_whole && access.run_bytes != 0) {
    const int lane = std::countr_zero(access.site.lanes);
    if (record_if_in_order<kOwn>(history, order.horizon(access.space == Space::kShared),
                                 {epoch, access.site.warp * kWarpSize + lane, instruction},
                                 access.addresses[lane], access.run_bytes, shift)) {
      return;
    }
  }

  for (const int lane : EachLane{access.site.lanes}) {
    const uint64_t address = access.addresses[lane];
    const uint32_t thread = access.site.warp * kWarpSize + lane;
    if (acquires) order.acquire(thread, access.space, address);
    const bool publishes = kOwn == kStrongWrite && order.publish(thread, access.space, address);

    HistoryPage& page = history.page(address, shift);
    const PastAccess self{epoch, thread, instruction};
    for (uint64_t byte = address; byte < address + access.size; byte += 1U << page.shift()) {
      if (!access.uses(byte - address)) continue;
      const size_t entry = byte % HistoryPage::kBytes >> page.shift();
      // Taking a ticket comes after all earlier tickets, so the last taker may reset the counter.
      if (acquires && publishes) {
        page.at(kStrongWrite, entry) = page.at(kSecondStrongWrite, entry) = {};
      }
      check<kOwn>({access, order, self, page, entry, byte});
    }
  }
}

template <Table kOwn>
inline void RaceChecker::check(const Touch& touch) {
  for (const unsigned table : EachBit{touch.page.tables() & conflicting_tables(kOwn)}) {
    PastAccess& past = touch.page.at(table, touch.entry);
    if (!touch.is_after(past, table) &&
        !(kOwn == kPlainWrite && table == kPlainWrite && touch.rewrites_value_of(past))) {
      note_race(past, touch);
    }
    // Whatever is ordered after this write is ordered after those too.
    if (kOwn == kPlainWrite) past = {};
  }
  if (kOwn >= kStrongWrite && has_block_scopes_) {
    check_scopes(touch, both(kStrongWrite) | (kOwn == kStrongWrite ? both(kStrongRead) : 0));
  }
  PastAccess& first = touch.page.at(kOwn, touch.entry);
  if (kOwn == kPlainWrite || touch.is_after(first, kOwn)) {
    first = touch.self;
  } else {
    keep_among_two(touch, kOwn);
  }
}

void RaceChecker::check_scopes(const Touch& touch, unsigned tables) {
  for (const unsigned table : EachBit{touch.page.tables() & tables}) {
    const PastAccess past = touch.page.at(table, touch.entry);
    if (!touch.is_after(past, table) && is_scope_too_narrow(past, touch.self)) {
      note_race(past, touch);
    }
  }
}

void RaceChecker::keep_among_two(const Touch& touch, unsigned table) const {
  const PastAccess first = touch.page.at(table, touch.entry);
  PastAccess& second = touch.page.at(table + 1, touch.entry);
  if (touch.is_after(second, table) || distance(first, touch.self) >= distance(first, second)) {
    second = touch.self;
  }
}

void RaceChecker::note_race(PastAccess past, const Touch& touch) {
  races_.try_emplace({uint32_t{past.instruction}, uint32_t{touch.self.instruction}},
                     Race{past, touch.self, touch.access.space, touch.address});
}

RaceChecker::Distance RaceChecker::distance(PastAccess a, PastAccess b) const {
  if (timeline_.owners[a.epoch] != timeline_.owners[b.epoch]) return kBetweenBlocks;
  return a.thread / kWarpSize == b.thread / kWarpSize ? kWithinWarp : kWithinBlock;
}

bool RaceChecker::is_scope_too_narrow(PastAccess a, PastAccess b) const {
  return distance(a, b) == kBetweenBlocks && (instructions_[a.instruction].is_block_scoped ||
                                              instructions_[b.instruction].is_block_scoped);
}

// A guess is known only from what follows it, so races wait for the end of the launch.
void RaceChecker::end_launch(std::span<const InstructionCount> /*counts*/) {
  for (const auto& [instructions, race] : races_) {
    if (!is_excused(race)) report(explain(race));
  }
}

bool RaceChecker::is_excused(const Race& race) const {
  const Instruction& a = instructions_[race.earlier.instruction];
  const Instruction& b = instructions_[race.later.instruction];
  const auto is_library = [](const Instruction& instruction) {
    return instruction.location->in_library && !instruction.location->user_line;
  };
  return (is_library(a) && is_library(b)) || (a.is_guess && b.kind == AccessKind::kAtomic) ||
         (b.is_guess && a.kind == AccessKind::kAtomic);
}

Finding RaceChecker::explain(const Race& race) const {
  const auto witness_of = [&](PastAccess access) {
    const Instruction& instruction = instructions_[access.instruction];
    return witness(*instruction.location, past_tense(instruction.kind),
                   timeline_.blocks[timeline_.owners[access.epoch]], access.thread);
  };
  const Distance apart = distance(race.earlier, race.later);
  return {kind::kRace,
          concat(kRivals[apart], " touch ", describe_byte(race.space, race.address),
                 " in no fixed order"),
          witness_of(race.later),
          is_scope_too_narrow(race.earlier, race.later) ? kNarrowScopeCause : kCauses[apart],
          witness_of(race.earlier)};
}

}  // namespace warpsim
