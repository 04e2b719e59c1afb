// How far a pointer to pageable host memory reaches, where that can be known without guessing.
#pragma once

#include <cstdint>
#include <optional>

namespace warpsim {

struct HostOverrun {
  uint64_t room = 0;            // The most bytes that can belong to the buffer from the pointer on.
  bool is_from_malloc = false;  // Otherwise the process has no memory at all after those bytes.
};

// Empty if the bytes fit, or may fit. malloc rounds sizes up, so a small overrun goes unnoticed.
std::optional<HostOverrun> find_host_overrun(uint64_t address, uint64_t bytes);

}  // namespace warpsim
