#include "warpsim/counters/footprint.hpp"

#include <algorithm>
#include <bit>

namespace warpsim {

std::uint64_t& Footprint::word_of(std::uint64_t address) {
  if (last_page_ == nullptr || address / kPageBytes != last_number_) {
    last_number_ = address / kPageBytes;
    last_page_ = &pages_[last_number_];
  }
  return (*last_page_)[address % kPageBytes / 64];
}

void Footprint::add(const Request& request) {
  const auto add_range = [this](std::uint64_t address, std::uint64_t bytes) {
    while (bytes > 0) {
      const std::uint64_t in_word = std::min(bytes, 64 - address % 64);
      word_of(address) |= ~std::uint64_t{0} >> (64 - in_word) << address % 64;
      address += in_word;
      bytes -= in_word;
    }
  };
  if (const auto run = as_run(request)) return add_range(run->address, run->bytes);
  for (const int lane : EachLane{request.lanes}) add_range(request.addresses[lane], request.size);
}

std::uint64_t Footprint::bytes() const {
  std::uint64_t count = 0;
  for (const auto& page : pages_) {
    for (const std::uint64_t word : page.second) count += std::popcount(word);
  }
  return count;
}

}  // namespace warpsim
