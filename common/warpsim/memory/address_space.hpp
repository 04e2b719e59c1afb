// The simulated device's memory.
//
// - Device addresses come from a part of the host's address space that Linux leaves unmapped, and
//   the bytes live elsewhere. So the host faults on a device pointer, as it does with a real GPU.
// - Addresses are never reused and have wide gaps between them, so that a stale or overrun pointer
//   does not land in another buffer. They are the same on every run.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <set>

#include "warpsim/exec/memory.hpp"
#include "warpsim/memory/allocation.hpp"

namespace warpsim {

inline uint64_t address_of(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}
inline void* pointer_to(uint64_t address) {
  return reinterpret_cast<void*>(address);
}

// Span::owner is the Allocation.
class AddressSpace : public GlobalMemory {
 public:
  static constexpr uint64_t kCapacity = uint64_t{4} << 30;
  static constexpr uint64_t kLargestProbedWithBytes = uint64_t{256} << 20;

  // New memory full of junk, or null if it does not fit. Allocations are never moved or destroyed.
  Allocation* allocate(MemoryKind kind, uint64_t size);

  // Makes the program's own memory reachable by kernels. Null if some of it already is.
  Allocation* adopt(void* memory, uint64_t size);

  void release(Allocation& allocation);

  // Brings a released allocation back, full of junk. False if it does not fit.
  bool give_bytes(Allocation& allocation);

  // Call it before anything reads which bytes of managed memory are unset.
  void notice_host_writes();

  // How many unused addresses lie on each side of an allocation of this size.
  static uint64_t gap_around(uint64_t size);

  // The allocation, freed or not, that holds `address`, or null.
  Allocation* holding(uint64_t address);

  // As holding(), but an address in a gap gives the allocation closest to it. Null for an address
  // that cannot have come from a device pointer.
  Allocation* nearest(uint64_t address);

  // While on, large allocations get addresses but no bytes.
  void set_probing(bool on) { probing_ = on; }

  uint64_t used_bytes() const { return used_bytes_; }
  std::map<uint64_t, Allocation>& allocations() { return allocations_; }

  Span find(uint64_t address) override;
  uint64_t heap_allocate(uint64_t bytes) override;
  bool heap_free(uint64_t address) override;

 private:
  static constexpr uint64_t kFirstAddress = 0x3000'0000'0000;
  static constexpr uint64_t kLastAddress = 0x5000'0000'0000;

  std::map<uint64_t, Allocation> allocations_;  // By base.
  std::list<Allocation> adopted_;               // Apart, because their addresses can come again.
  std::set<Allocation*> managed_;
  uint64_t next_address_ = kFirstAddress;
  uint64_t used_bytes_ = 0;
  bool probing_ = false;
};

}  // namespace warpsim
