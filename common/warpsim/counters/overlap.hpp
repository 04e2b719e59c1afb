// How many bytes of uploads, kernels and downloads could run beside work of another kind.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "warpsim/checks/stream_order.hpp"

namespace warpsim {

// Pairs the bytes of two kinds of work that are not ordered one after the other. A byte is paired
// only once, so a tiny kernel beside a large copy counts for little.
class Overlap {
 public:
  enum Side : std::uint8_t { kFirst, kSecond };

  // Returns how many of the bytes found a partner. `clock` is what the work is ordered after.
  std::uint64_t add(Side side, Turn turn, std::uint64_t bytes, const StreamClock& clock);

 private:
  struct Work {
    Turn turn;
    std::uint64_t bytes;
  };

  std::array<std::map<StreamNumber, std::vector<Work>>, 2> unpaired_;
};

}  // namespace warpsim
