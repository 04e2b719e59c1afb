// Which of a launch's races are reported, and with which facts. races.cpp finds them.
#include <algorithm>
#include <set>

#include "warpsim/checks/races.hpp"

namespace warpsim {

// A guess is known only from what follows it, and the cure for a race only from the threads that
// are furthest apart, so races wait for the end of the launch.
void RaceChecker::end_launch(std::span<const InstructionCount> /*counts*/) {
  struct Chosen {
    std::set<std::pair<std::string_view, int>> lines;
    Hazard hazard;
    const Race* race;
  };
  std::vector<Chosen> chosen;
  for (const auto& [key, found] : races_) {
    if (std::get<Hazard>(key) == Hazard::kUpdate || is_excused(found)) continue;
    const Race* const update =
        std::get<Hazard>(key) == Hazard::kUnordered ? update_in(found) : nullptr;
    Chosen next{{}, update ? Hazard::kUpdate : std::get<Hazard>(key), update ? update : &found};
    for (const PastAccess access : {next.race->earlier, next.race->later}) {
      const SourceLocation& location = *instructions_[access.instruction()].location;
      next.lines.emplace(location.file, location.line);
    }
    const auto same = std::ranges::find(chosen, next.lines, &Chosen::lines);
    const auto rank = [](const Chosen& one) {
      return std::tuple(one.hazard, one.race->distance, one.race->values.has_value());
    };
    if (same == chosen.end()) {
      chosen.push_back(next);
    } else if (rank(next) > rank(*same)) {
      *same = next;
    }
  }
  for (const Chosen& one : chosen) {
    const Finding finding = explain(one.hazard, *one.race);
    one.hazard == Hazard::kNoAcquire ? warn(finding) : report(finding);
  }
}

// If the race is between the read and the write of something like `a[i] += x`, with which several
// threads have written one element: two such writes.
const RaceChecker::Race* RaceChecker::update_in(const Race& race) const {
  for (const auto& [write, other] :
       {std::pair(race.earlier, race.later), std::pair(race.later, race.earlier)}) {
    const uint32_t number = write.instruction();
    const auto update = races_.find({Hazard::kUpdate, number, number});
    if (update != races_.end() &&
        (other.instruction() == number ||
         instructions_[other.instruction()].location == instructions_[number].updates)) {
      return &update->second;
    }
  }
  return nullptr;
}

bool RaceChecker::is_excused(const Race& race) const {
  const Instruction& a = instructions_[race.earlier.instruction()];
  const Instruction& b = instructions_[race.later.instruction()];
  const auto is_library = [](const Instruction& instruction) {
    return instruction.location->in_library && !instruction.location->user_line;
  };
  return (is_library(a) && is_library(b)) || (a.is_guess && b.kind == AccessKind::kAtomic) ||
         (b.is_guess && a.kind == AccessKind::kAtomic);
}

Finding RaceChecker::explain(Hazard hazard, const Race& race) const {
  const Instruction& earlier = instructions_[race.earlier.instruction()];
  const Instruction& later = instructions_[race.later.instruction()];
  const auto witness_of = [&](PastAccess access, const Instruction& instruction) {
    const char* deed = hazard == Hazard::kUpdate         ? "updated"
                       : instruction.copy != Copy::kNone ? "copied asynchronously"
                                                         : past_tense(instruction.kind);
    const uint64_t block = timeline_.blocks[timeline_.owners[access.epoch]];
    return touching(witness(*instruction.location, deed, block, access.thread()), race.space,
                    race.address, race.moment);
  };
  const uint64_t start = race.space == Space::kShared
                             ? shared_variable(race.address)->offset
                             : memory().nearest(race.address)->extent().begin;
  return word_race({.hazard = hazard,
                    .distance = race.distance,
                    .earlier = witness_of(race.earlier, earlier),
                    .later = witness_of(race.later, later),
                    .byte = describe_byte(race.space, race.address),
                    .element = (race.address - start) / race.element_size,
                    .element_size = race.element_size,
                    .values = race.values,
                    .in_one_store = race.in_one_store,
                    .is_volatile = earlier.is_volatile || later.is_volatile,
                    .is_scope_too_narrow = is_scope_too_narrow(race.earlier, race.later),
                    .follows_copy = earlier.copy != Copy::kNone,
                    .has_flags = has_flags_});
}

}  // namespace warpsim
