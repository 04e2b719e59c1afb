#include "warpsim/checks/unset.hpp"

#include <cstring>

#include "warpsim/report/text.hpp"

namespace warpsim {
namespace {

const uint8_t* first_unset_in_use(const Access& access, const uint8_t* flags) {
  if (access.unused_elements == 0) {
    return static_cast<const uint8_t*>(std::memchr(flags, 1, access.size));
  }
  for (uint32_t offset = 0; offset < access.size; ++offset) {
    if (access.uses(offset) && flags[offset] != 0) return flags + offset;
  }
  return nullptr;
}

std::string_view usual_cause(const Access& access) {
  if (access.space == Space::kShared) {
    return "Shared memory starts with junk. Usually threads past the end stored nothing where "
           "they should store a neutral value, or a __syncthreads() is missing before the read.";
  }
  if (access.kind == AccessKind::kAtomic) {
    return "An atomic builds on what is there, and fresh memory holds junk. Clear it first, with "
           "cudaMemsetAsync on the same stream.";
  }
  return "Fresh memory holds junk, not zeros. Usually a copy or memset is missing or too short, "
         "or an earlier kernel left these bytes out.";
}

}  // namespace

void UnsetChecker::begin_block(const Block& block) {
  if (shared_.size() <= block.slot) shared_.resize(block.slot + 1);
  shared_[block.slot].assign(launch().shared_bytes, 1);
}

inline uint8_t* UnsetChecker::flags_of(const Access& access, int lane) {
  const uint64_t address = access.addresses[lane];
  if (access.space == Space::kShared) return &shared_[access.site.block->slot][address];
  Allocation& allocation = allocation_of(access, lane);
  return allocation.unset.empty() ? nullptr : &allocation.unset[address - allocation.base];
}

std::span<const uint8_t> UnsetChecker::whole_buffer(const Access& access, int lane) const {
  if (access.space != Space::kShared) return allocation_of(access, lane).unset;
  const SharedVariable& variable = *shared_variable(access.addresses[lane]);
  return std::span(shared_[access.site.block->slot]).subspan(variable.offset, variable.size);
}

void UnsetChecker::access(const Access& access) {
  if (access.space != Space::kShared && access.space != Space::kGlobal) return;
  if (access.is_speculative) return;
  const bool reads = access.kind != AccessKind::kStore && !access.is_exchange;
  if (access.run_bytes != 0) {
    uint8_t* flags = flags_of(access, std::countr_zero(access.site.lanes));
    if (flags != nullptr && !reads) std::memset(flags, 0, access.run_bytes);
    if (flags == nullptr || !reads || std::memchr(flags, 1, access.run_bytes) == nullptr) return;
  }
  for (const int lane : EachLane{access.site.lanes}) {
    uint8_t* flags = flags_of(access, lane);
    if (flags == nullptr) continue;
    const uint8_t* unset = first_unset_in_use(access, flags);
    if (unset == nullptr) continue;
    if (reads && !known_.contains(access.site.location) && !is_harmless(access, lane, unset)) {
      known_.insert(access.site.location);
      report({kind::kUninitialized,
              concat(describe_byte(access.space, access.addresses[lane] + (unset - flags)),
                     " is read, but nothing has written it"),
              witness(access.site, past_tense(access.kind), lane), usual_cause(access)});
    }
    if (access.kind != AccessKind::kLoad) std::memset(flags, 0, access.size);
  }
}

bool UnsetChecker::is_harmless(const Access& access, int lane, const uint8_t* unset) {
  const std::span<const uint8_t> buffer = whole_buffer(access, lane);
  if (access.site.location->in_library) {
    if (access.space == Space::kShared || partly_set_.contains(buffer.data())) return true;
    if (std::memchr(buffer.data(), 0, buffer.size()) == nullptr) return false;
    partly_set_.insert(buffer.data());
    return true;
  }
  // Lanes that copy adjacent structs each take a whole one, which starts with a field.
  const bool is_whole_element = access.run_bytes > access.size && unset == flags_of(access, lane);
  return access.only_copied && !access.is_float && !is_whole_element &&
         is_padding(buffer, unset - buffer.data());
}

}  // namespace warpsim
