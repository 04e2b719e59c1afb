// The set of device bytes that a launch has touched.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "warpsim/counters/access_cost.hpp"

namespace warpsim {

// Takes one bit for each byte of the pages touched.
class Footprint {
 public:
  void add(const Request& request);

  // The number of different bytes added.
  std::uint64_t bytes() const;

 private:
  static constexpr std::uint64_t kPageBytes = 4096;
  using Page = std::array<std::uint64_t, kPageBytes / 64>;

  // The word that holds the bit for `address`.
  std::uint64_t& word_of(std::uint64_t address);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_number_ = 0;
  Page* last_page_ = nullptr;
};

}  // namespace warpsim
