// Seeded test data. Value i is a hash of the seed and i, so a seed gives the same data on any
// machine and with any number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/vectorize.hpp"

namespace warpbook {

// SplitMix64's output for the given position (Steele, Lea and Flood, 2014).
constexpr uint64_t random_bits(uint64_t seed, uint64_t position) {
  uint64_t z = seed + (position + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

// Maps random bits evenly onto [0, 1).
constexpr double unit_interval(uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t next() { return random_bits(seed_, drawn_++); }
  uint64_t below(uint64_t bound) { return next() % bound; }

  // n values, each made by `shape` from 64 fresh random bits.
  template <typename Shape>
  auto generate(size_t n, Shape shape) {
    const uint64_t seed = next();
    std::vector<decltype(shape(seed))> values(n);
#pragma omp parallel for if (n >= kWorthThreads)
    for (size_t i = 0; i < n; ++i) values[i] = shape(random_bits(seed, i));
    return values;
  }

  std::vector<float> uniform(size_t n, float low, float high);
  std::vector<float> normal(size_t n);  // mean 0, variance 1
  std::vector<uint8_t> bytes(size_t n);

 private:
  uint64_t seed_;
  uint64_t drawn_ = 0;
};

}  // namespace warpbook
