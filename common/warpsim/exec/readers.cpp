// What becomes of the values that loads and atomics give. The checkers are kinder to a value that
// is only copied, and an atomic whose result is dropped learns nothing from other threads.
#include <algorithm>

#include "warpsim/exec/routine.hpp"

namespace warpsim::exec {

void note_readers(Routine& routine) {
  enum Use : uint8_t { kUnread, kStored, kComputedWith };
  std::vector<Use> uses(routine.row_count, kUnread);
  for (const Instruction& instruction : routine.code) {
    // A store's first source is its address.
    for (size_t i = 0; i < instruction.sources.size(); ++i) {
      Use& use = uses[instruction.sources[i]];
      use = std::max(use,
                     instruction.access == AccessKind::kStore && i > 0 ? kStored : kComputedWith);
    }
  }
  for (Instruction& instruction : routine.code) {
    auto& results = instruction.results;
    if (instruction.access == AccessKind::kAtomic && uses[results[0]] == kUnread) {
      results[0] = kSinkRow;
    }
    if (instruction.access != AccessKind::kLoad) continue;
    instruction.only_copied = std::all_of(results.begin(), results.end(),
                                          [&](RowIndex row) { return uses[row] <= kStored; });
    unsigned unused = 0;
    for (size_t i = 0; i < instruction.elements; ++i) {
      unused |= unsigned{uses[results[i]] == kUnread} << i;
    }
    // A load of which nothing is read was made on purpose.
    if (unused != low_bits(instruction.elements)) instruction.unused_elements = unused;
  }
}

}  // namespace warpsim::exec
