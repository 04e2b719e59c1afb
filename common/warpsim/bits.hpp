// Lane masks and small integer helpers, for every part of the simulator.
#pragma once

#include <bit>
#include <cstdint>

namespace warpsim {

constexpr int kWarpSize = 32;
using LaneMask = uint32_t;  // Bit i stands for lane i.
constexpr LaneMask kAllLanes = ~LaneMask{0};

// The positions of a mask's ones in ascending order, for a range-based for.
struct EachBit {
  uint32_t rest;

  EachBit begin() const { return *this; }
  EachBit end() const { return {0}; }
  int operator*() const { return std::countr_zero(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const EachBit&) const = default;
};
using EachLane = EachBit;

constexpr LaneMask lane_bit(int lane) {
  return LaneMask{1} << lane;
}

constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

constexpr uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

// Turns a counter into bits that look random. The constants are SplitMix64's.
constexpr uint64_t scramble(uint64_t value) {
  value *= 0x9E3779B97F4A7C15;
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
  value = (value ^ value >> 27) * 0x94D049BB133111EB;
  return value ^ value >> 31;
}

}  // namespace warpsim
