// Finds reads of global and shared bytes that nothing has written, and explains those of a thread's
// own variables too. These are let through:
//
// - a load whose value never matters (see exec/undefined_values.hpp);
// - copying a struct's padding;
// - loads inside Thrust and CUB, which move whole tiles and ignore the unset part, unless nothing
//   at all has been written to the buffer.
#pragma once

#include <set>
#include <vector>

#include "warpsim/checks/checker.hpp"

namespace warpsim {

class UnsetChecker final : public Checker {
 public:
  using Checker::Checker;

  void begin_block(const Block& block) override;
  void access(const Access& access) override;
  void fault(const Fault& fault) override;

 private:
  // The flags for one lane's bytes, or null where they are not tracked.
  uint8_t* flags_of(const Access& access, int lane);
  std::span<const uint8_t> whole_buffer(const Block& block, Space space, uint64_t address) const;
  void check_load(const Access& access, int lane, const uint8_t* flags);
  Finding unset_memory(const Site& site, Space space, uint64_t address, AccessKind kind) const;
  Finding unset_variable(const Fault& fault) const;
  bool is_harmless(const Access& access, int lane, const uint8_t* unset);

  std::vector<std::vector<uint8_t>> shared_;  // By block slot: 1 for each byte never written.
  std::set<const SourceLocation*> known_atomics_;
  std::set<const uint8_t*> partly_set_;  // The flags of buffers that are not wholly unset.
};

}  // namespace warpsim
