#include "warpsim/checks/races.hpp"

#include <algorithm>
#include <cstring>

#include "warpsim/wide_vectors.hpp"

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

constexpr unsigned kWriteTables = conflicting_tables(kPlainRead);

// Records a plain access to `bytes` bytes by threads from `self.thread()` on, 2^`shift` bytes each,
// if the horizon shows that all of it is in order. Otherwise changes nothing, and returns false.
template <Table kOwn>
bool record_if_in_order(History& history, Horizon horizon, PastAccess self, uint64_t address,
                        uint32_t bytes, unsigned shift, bool is_read_only) {
  HistoryPage& page = history.page(address, shift);
  if (is_read_only && (page.tables() & kWriteTables) != 0) return false;
  const uint64_t offset = address % HistoryPage::kBytes;
  if (offset + bytes > HistoryPage::kBytes) return false;
  const size_t entry = offset >> page.shift();
  const uint32_t count = bytes >> page.shift();
  const unsigned per_thread = shift - page.shift();
  const unsigned others = page.tables() & conflicting_tables(kOwn) & ~(1U << kOwn);
  PastAccess* const own = &page.at(kOwn, entry);
  // With a constant for the shift, the usual case is compiled to vector instructions.
  const auto for_each_entry = [&](const auto& visit) {
    if (per_thread == 0) {
      for (uint32_t i = 0; i < count; ++i) visit(i, self.thread() + i);
    } else {
      for (uint32_t i = 0; i < count; ++i) visit(i, self.thread() + (i >> per_thread));
    }
  };
  uint32_t out_of_order = 0;
  for (const unsigned table : EachBit{others | 1U << kOwn}) {
    const PastAccess* const past = page.from(table, entry);
    for_each_entry([&](uint32_t i, uint32_t thread) {
      out_of_order |= horizon.is_after(thread, past[i].epoch, past[i].thread()) ? 0 : 1;
    });
  }
  if (out_of_order != 0) return false;
  for (const unsigned table : EachBit{kOwn == kPlainWrite ? others : 0}) {
    std::fill_n(page.from(table, entry), count, PastAccess{});
  }
  for_each_entry([&](uint32_t i, uint32_t thread) {
    own[i] = {self.epoch, thread, self.instruction()};
  });
  return true;
}

}  // namespace

inline bool RaceChecker::Touch::is_after(PastAccess past, unsigned table) const {
  return past.epoch == 0 ||
         order.is_after(self.thread(), past.epoch, past.thread(), (kReadTables >> table & 1) != 0,
                        access.space == Space::kShared);
}

bool RaceChecker::Touch::is_same_store(PastAccess past) const {
  const int lane = self.thread() % kWarpSize;
  const int past_lane = past.thread() % kWarpSize;
  return past.epoch == self.epoch && past.instruction() == self.instruction() &&
         past.thread() / kWarpSize == access.site.warp && past_lane < lane &&
         (access.site.lanes >> past_lane & 1) != 0 &&
         access.addresses[past_lane] == access.addresses[lane];
}

// What an earlier write left in the bytes that this lane is about to write. May be null.
const std::byte* RaceChecker::Touch::written_by(PastAccess past) const {
  // The lower lanes of this very store have not written yet.
  return is_same_store(past) ? access.stored + past.thread() % kWarpSize * access.size
                             : access.memory[self.thread() % kWarpSize];
}

bool RaceChecker::Touch::rewrites_value_of(PastAccess past) const {
  const int lane = self.thread() % kWarpSize;
  const uint64_t offset = address - access.addresses[lane];
  const std::byte* before = written_by(past);
  return before != nullptr && std::memcmp(access.stored + lane * access.size + offset,
                                          before + offset, size_t{1} << page.shift()) == 0;
}

std::optional<RaceFacts::Values> RaceChecker::Touch::values(PastAccess past) const {
  const int lane = self.thread() % kWarpSize;
  const std::byte* before = written_by(past);
  const size_t size = access.element_size;
  const uint64_t offset = (address - access.addresses[lane]) / size * size;
  if (before == nullptr) return std::nullopt;
  RaceFacts::Values values{.is_float = access.is_float};
  std::memcpy(&values.earlier, before + offset, size);
  std::memcpy(&values.later, access.stored + lane * access.size + offset, size);
  return values.earlier == values.later ? std::nullopt : std::optional(values);
}

void RaceChecker::begin_launch(const Launch& launch) {
  Checker::begin_launch(launch);
  if (!launch.store_origins) return;
  std::vector<const void*> written;
  for (const std::vector<uint64_t>& origins : *launch.store_origins) {
    const size_t before = written.size();
    for (const uint64_t origin : origins) {
      if (const Allocation* allocation = memory().nearest(origin)) written.push_back(allocation);
    }
    if (written.size() == before) return;  // None of them is a pointer.
  }
  written_ = std::move(written);
}

inline bool RaceChecker::may_be_written(const Access& access) {
  if (!written_ || access.span == nullptr) return true;
  if (std::ranges::count(*written_, access.span->owner) != 0) return true;
  // Only an index that has run into another buffer writes there.
  if (access.kind != AccessKind::kLoad) written_.reset();
  return !written_;
}

void RaceChecker::begin_block(const Block& block) {
  while (slots_.size() <= block.slot) slots_.push_back(std::make_unique<Slot>());
  slots_[block.slot]->order.emplace(timeline_, block.index, launch().config.block.count());
  slots_[block.slot]->deferred.begin_block(launch().shared_bytes);
  for (Guesses& guesses : slots_[block.slot]->guesses) {
    guesses.last_address = UINT64_MAX;
    if (!guesses.unstored.empty()) guesses.unstored.clear();
  }
}

void RaceChecker::barrier(const Barrier& barrier) {
  Slot& slot = *slots_[barrier.block->slot];
  barrier.whole_block ? slot.deferred.barrier() : catch_up(*barrier.block);
  slot.order->barrier(barrier);
}

void RaceChecker::fence(const Site& site, Scope scope) {
  catch_up(*site.block);
  slots_[site.block->slot]->order->fence(site, scope);
}

void RaceChecker::warp_sync(const Site& site, bool orders_memory) {
  BlockOrder& order = *slots_[site.block->slot]->order;
  if (site.lanes != kAllLanes || !order.has_only_barriers()) catch_up(*site.block);
  order.warp_sync(site, orders_memory);
}

// Returns whether the access is a read that can wait.
inline bool RaceChecker::defer(Slot& slot, const Access& access, uint32_t instruction) {
  DeferredReads& deferred = slot.deferred;
  const DeferredReads::Parts parts = deferred.parts_of(access);
  if (access.kind == AccessKind::kLoad && access.ordering == Ordering::kWeak &&
      access.pattern != nullptr && access.unused_elements == 0 && deferred.can_wait(parts)) {
    deferred.add({access.pattern, static_cast<uint32_t>(access.first_address()), access.site.warp,
                  instruction, slot.order->stamp(), slot.order->last_meeting(access.site.warp)},
                 parts);
    return true;
  }
  if (deferred.has_read(parts)) catch_up(*access.site.block);
  if (access.kind != AccessKind::kLoad) deferred.write(parts);
  for (const int lane : EachLane{access.is_async ? access.site.lanes : 0}) {
    deferred.count_copy(access.addresses[lane], 1);
  }
  return false;
}

void RaceChecker::catch_up(const Block& block) {
  Slot& slot = *slots_[block.slot];
  for (const DeferredReads::Read& read : slot.deferred.reads()) {
    std::array<uint64_t, kWarpSize> addresses;
    for (int lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] = read.address + read.pattern->offsets[lane];
    const Access access{.site = {&block, read.warp, read.pattern->lanes},
                        .space = Space::kShared,
                        .size = read.pattern->size,
                        .addresses = addresses.data(),
                        .pattern = read.pattern};
    const Epoch last_meeting = slot.order->exchange_last_meeting(read.warp, read.warp_met);
    check_access<kPlainRead>(access, read.instruction, read.epoch);
    slot.order->exchange_last_meeting(read.warp, last_meeting);
  }
  slot.deferred.forget();
}

inline uint32_t RaceChecker::number_of(const Instruction& instruction) {
  const uint64_t hash = address_of(instruction.location) + 3 * address_of(instruction.updates) +
                        static_cast<int>(instruction.kind);
  return recent_numbers_.get(instruction, hash, [&] {
    const auto [entry, is_new] =
        instruction_numbers_.try_emplace(instruction, instructions_.size());
    if (is_new) instructions_.push_back(instruction);
    return entry->second;
  });
}

inline uint32_t RaceChecker::instruction_of(const Access& access) {
  const bool is_block_scoped = access.scope == Scope::kBlock && access.space == Space::kGlobal;
  const bool is_copy = access.is_async && access.kind == AccessKind::kStore;
  has_block_scopes_ |= is_block_scoped;
  has_copies_ |= is_copy;
  return number_of({access.site.location, is_copy ? nullptr : access.updates, access.kind,
                    is_block_scoped, access.ordering == Ordering::kVolatile,
                    is_copy ? Copy::kInFlight : Copy::kNone});
}

// The write may have come as late as the wait. An mbarrier has already published it as it was.
void RaceChecker::copy_completed(const AsyncCopy& copy, bool by_its_threads) {
  Slot& slot = *slots_[copy.site.block->slot];
  const uint32_t completed =
      number_of({copy.site.location, nullptr, AccessKind::kStore, false, false, Copy::kCompleted});
  for (const int lane : EachLane{copy.site.lanes}) {
    const uint64_t address = copy.addresses[lane];
    slot.deferred.count_copy(address, -1);
    HistoryPage& page = slot.shared.page(address, std::countr_zero(copy.size));
    for (uint64_t byte = address; byte < address + copy.size; byte += 1U << page.shift()) {
      PastAccess& write = page.at(kPlainWrite, byte % HistoryPage::kBytes >> page.shift());
      if (instructions_[write.instruction()].copy != Copy::kInFlight) continue;
      write = {by_its_threads ? slot.order->stamp() : write.epoch, write.thread(), completed};
    }
  }
}

// A load is a guess if an atomic checks the same address, either at once or, if the load's value
// is never stored, at any later time.
inline void RaceChecker::note_guess(const Access& access, uint32_t instruction) {
  Guesses& guesses = slots_[access.site.block->slot]->guesses[access.site.warp];
  const uint64_t address = access.addresses[std::countr_zero(access.site.lanes)];
  if (access.checks_old) {
    if (guesses.last_address == address) instructions_[guesses.last_instruction].is_guess = true;
    for (const auto& [load, guess] : guesses.unstored) {
      for (const int lane : EachLane{guess.lanes & access.site.lanes}) {
        instructions_[load].is_guess |= guess.addresses[lane] == access.addresses[lane];
      }
    }
  }
  guesses.last_instruction = instruction;
  guesses.last_address = access.kind == AccessKind::kLoad ? address : UINT64_MAX;
  if (access.may_be_guess && !instructions_[instruction].is_guess) {
    Guess& guess = guesses.unstored[instruction];
    guess.lanes = access.site.lanes;
    for (const int lane : EachLane{guess.lanes}) guess.addresses[lane] = access.addresses[lane];
  }
}

void RaceChecker::access(const Access& access) {
  if (access.space != Space::kShared && access.space != Space::kGlobal) return;
  if (access.is_speculative) return;
  const uint32_t instruction = instruction_of(access);
  note_guess(access, instruction);
  Slot& slot = *slots_[access.site.block->slot];
  const bool is_weak = access.ordering == Ordering::kWeak;
  if (access.space == Space::kShared ? defer(slot, access, instruction)
                                     : !may_be_written(access) && is_weak) {
    return;
  }
  if (access.ordering == Ordering::kRelease || access.ordering == Ordering::kAcquireRelease) {
    fence(access.site, access.scope);
  }
  const Epoch epoch = slot.order->stamp();
  const bool is_load = access.kind == AccessKind::kLoad;
  if (is_weak || access.is_volatile_data) {
    is_load ? check_access<kPlainRead>(access, instruction, epoch)
            : check_access<kPlainWrite>(access, instruction, epoch);
  } else {
    catch_up(*access.site.block);  // It may learn something from another thread.
    is_load ? check_lanes<kStrongRead>(access, access.site.lanes, instruction, epoch)
            : check_lanes<kStrongWrite>(access, access.site.lanes, instruction, epoch);
  }
}

// Takes whole stretches of lanes at once, where those are long and plainly in order.
template <Table kOwn>
void RaceChecker::check_access(const Access& access, uint32_t instruction, Epoch epoch) {
  constexpr size_t kMostStretches = 8;
  const bool is_shared = access.space == Space::kShared;
  if (access.pattern == nullptr || access.pattern->stretches.size() > kMostStretches ||
      access.unused_elements != 0 || (has_copies_ && is_shared)) {
    return check_lanes<kOwn>(access, access.site.lanes, instruction, epoch);
  }
  Slot& slot = *slots_[access.site.block->slot];
  for (const LaneMask lanes : access.pattern->stretches) {
    const int first = std::countr_zero(lanes);
    if (!fastest<record_if_in_order<kOwn>>()(
            is_shared ? slot.shared : global_, slot.order->horizon(is_shared),
            {epoch, access.site.warp * kWarpSize + first, instruction}, access.addresses[first],
            access.size * std::countr_one(lanes >> first), std::countr_zero(access.size),
            access.is_read_only)) {
      check_lanes<kOwn>(access, lanes, instruction, epoch);
    }
  }
}

template <Table kOwn>
void RaceChecker::check_lanes(const Access& access, LaneMask lanes, uint32_t instruction,
                              Epoch epoch) {
  Slot& slot = *slots_[access.site.block->slot];
  BlockOrder& order = *slot.order;
  History& history = access.space == Space::kShared ? slot.shared : global_;
  const unsigned shift =
      std::countr_zero(access.unused_elements == 0 ? access.size : access.element_size);
  const bool acquires = kOwn == kStrongRead || (kOwn == kStrongWrite && access.returns_old &&
                                                access.kind == AccessKind::kAtomic);
  const bool has_acquire =
      access.ordering == Ordering::kAcquire || access.ordering == Ordering::kAcquireRelease;
  has_flags_ |= acquires;
  for (const int lane : EachLane{lanes}) {
    const uint64_t address = access.addresses[lane];
    const uint32_t thread = access.site.warp * kWarpSize + lane;
    if (acquires) {
      // CUDA's own guide takes a ticket with a fence before it and none after it.
      const bool is_ticket = kOwn == kStrongWrite && order.has_fenced(thread);
      order.acquire(thread, access.space, address, has_acquire || is_ticket);
    }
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
    if (has_copies_ && past.epoch != 0 &&
        instructions_[past.instruction()].copy == Copy::kInFlight &&
        distance(past, touch.self) != RaceFacts::kBetweenBlocks) {
      note(Hazard::kCopyInFlight, past, touch);
    } else if (touch.is_after(past, table)) {
      if (kOwn == kPlainRead && past.epoch != 0) check_staleness(past, touch);
    } else if (kOwn == kPlainWrite && table == kPlainWrite) {
      if (touch.repeats_update(past)) note(Hazard::kUpdate, past, touch);
      if (!touch.rewrites_value_of(past)) note(Hazard::kUnordered, past, touch, true);
    } else {
      note(Hazard::kUnordered, past, touch);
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
    if (kOwn == kStrongWrite && touch.repeats_update(first)) note(Hazard::kUpdate, first, touch);
    keep_among_two(touch, kOwn);
  }
}

inline void RaceChecker::check_staleness(PastAccess write, const Touch& touch) {
  const Access& access = touch.access;
  if (access.is_read_only) {
    note(Hazard::kReadOnlyCache, write, touch);
  } else if (touch.order.has_read_unfenced() && access.ordering == Ordering::kWeak &&
             touch.order.lacks_fence(touch.self.thread(), write.epoch, write.thread(),
                                     access.space == Space::kShared)) {
    note(Hazard::kNoAcquire, write, touch);
  }
}

void RaceChecker::check_scopes(const Touch& touch, unsigned tables) {
  for (const unsigned table : EachBit{touch.page.tables() & tables}) {
    const PastAccess past = touch.page.at(table, touch.entry);
    if (!touch.is_after(past, table) && is_scope_too_narrow(past, touch.self)) {
      note(Hazard::kUnordered, past, touch);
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

void RaceChecker::note(Hazard hazard, PastAccess past, const Touch& touch, bool both_write) {
  const Distance apart = distance(past, touch.self);
  const auto [entry, is_new] =
      races_.try_emplace({hazard, past.instruction(), touch.self.instruction()});
  Race& race = entry->second;
  race.in_one_store |= both_write && touch.is_same_store(past);
  if (!is_new && apart <= race.distance) return;
  race = {past,
          touch.self,
          touch.access.space,
          touch.address,
          apart,
          touch.access.element_size,
          both_write ? touch.values(past) : std::nullopt,
          race.in_one_store,
          moment()};
}

RaceChecker::Distance RaceChecker::distance(PastAccess a, PastAccess b) const {
  if (timeline_.owners[a.epoch] != timeline_.owners[b.epoch]) return RaceFacts::kBetweenBlocks;
  return a.thread() / kWarpSize == b.thread() / kWarpSize ? RaceFacts::kWithinWarp
                                                          : RaceFacts::kWithinBlock;
}

bool RaceChecker::is_scope_too_narrow(PastAccess a, PastAccess b) const {
  return distance(a, b) == RaceFacts::kBetweenBlocks &&
         (instructions_[a.instruction()].is_block_scoped ||
          instructions_[b.instruction()].is_block_scoped);
}

}  // namespace warpsim
