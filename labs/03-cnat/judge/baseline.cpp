#include "baseline.hpp"

#include <array>

#include "data/vectorize.hpp"

namespace cnat::baseline {
namespace {

using warpbook::kWorthThreads;

struct Words {
  uint32_t x, y, z, w;
};

// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011), with the
// counter laid out as curand_init lays it out.
inline Words philox(uint64_t seed, uint64_t subsequence) {
  Words c{0, 0, static_cast<uint32_t>(subsequence), static_cast<uint32_t>(subsequence >> 32)};
  auto low_key = static_cast<uint32_t>(seed);
  auto high_key = static_cast<uint32_t>(seed >> 32);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * c.x;
    const uint64_t second = uint64_t{0xCD9E8D57} * c.z;
    c = {static_cast<uint32_t>(second >> 32) ^ c.y ^ low_key, static_cast<uint32_t>(second),
         static_cast<uint32_t>(first >> 32) ^ c.w ^ high_key, static_cast<uint32_t>(first)};
    low_key += 0x9E3779B9;
    high_key += 0xBB67AE85;
  }
  return c;
}

}  // namespace

VECTORIZED void decode(std::span<float> out, std::span<const uint8_t> codes) {
#pragma omp parallel for simd if (parallel : out.size() >= kWorthThreads)
  for (size_t i = 0; i < out.size(); ++i) out[i] = value_of(codes[i]);
}

VECTORIZED void encode(std::span<uint8_t> codes, std::span<const float> x,
                       std::span<const uint8_t> random) {
  // A store of a byte might change a shared span, for all that the compiler knows. So it vectorises
  // this only if each thread has its own pointers.
  uint8_t* results = codes.data();
  const float* values = x.data();
  const uint8_t* bytes = random.data();
  const size_t n = x.size();
#pragma omp parallel for simd if (parallel : n >= kWorthThreads)
  for (size_t i = 0; i < n; ++i) {
    results[i] = code_of(values[i], bytes[i] < top_of_mantissa(values[i]));
  }
}

VECTORIZED void encode(std::span<uint8_t> codes, std::span<const float> x, uint64_t seed) {
  // Two simple loops over a chunk that stays in the cache vectorise; one fused loop does not.
  constexpr size_t kChunk = 1024;
#pragma omp parallel for if (x.size() > 16 * kChunk)
  for (size_t start = 0; start < x.size(); start += kChunk) {
    std::array<uint32_t, kChunk> random;
    for (size_t group = 0; group < kChunk / 4; ++group) {
      const Words words = philox(seed, start / 4 + group);
      random[4 * group + 0] = words.x;
      random[4 * group + 1] = words.y;
      random[4 * group + 2] = words.z;
      random[4 * group + 3] = words.w;
    }
    const size_t count = std::min(kChunk, x.size() - start);
    const float* values = x.data() + start;
    uint8_t* results = codes.data() + start;
#pragma omp simd
    for (size_t i = 0; i < count; ++i) {
      const bool up = mantissa_of(values[i]) + (random[i] & kMantissaMask) > kMantissaMask;
      results[i] = code_of(values[i], up);
    }
  }
}

}  // namespace cnat::baseline
