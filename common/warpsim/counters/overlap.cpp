#include "warpsim/counters/overlap.hpp"

#include <algorithm>

namespace warpsim {

std::uint64_t Overlap::add(Side side, Turn turn, std::uint64_t bytes, const StreamClock& clock) {
  std::uint64_t left = bytes;
  for (auto& [stream, works] : unpaired_[side == kFirst ? kSecond : kFirst]) {
    // Work that comes after a stream's latest comes after all of that stream's.
    while (left > 0 && !works.empty() && !clock.is_after(works.back().turn)) {
      const std::uint64_t paired = std::min(left, works.back().bytes);
      left -= paired;
      works.back().bytes -= paired;
      if (works.back().bytes == 0) works.pop_back();
    }
  }
  if (left > 0) unpaired_[side][turn.stream].push_back({turn, left});
  return bytes - left;
}

}  // namespace warpsim
