#include "baseline.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "data/vectorize.hpp"

namespace baseline {
namespace {

// A tile of c stays in vector registers, and a strip of b of the same width stays in the cache.
constexpr size_t kTileRows = 4;
constexpr size_t kTileColumns = 32;
using Line = std::array<float, kTileColumns>;

// Sets the columns of c that a strip of b gives. `c` points to the first of them.
VECTORIZED void multiply_strip(float* c, const float* a, std::span<const Line> strip, size_t m,
                               size_t n, size_t width) {
  const size_t k = strip.size();
  for (size_t top = 0; top < m; top += kTileRows) {
    std::array<const float*, kTileRows> rows{};
    for (size_t i = 0; i < kTileRows; ++i) rows[i] = a + std::min(top + i, m - 1) * k;
    std::array<Line, kTileRows> sums{};
    for (size_t along = 0; along < k; ++along) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kTileRows; ++i) {
#pragma omp simd
        for (size_t j = 0; j < kTileColumns; ++j) sums[i][j] += rows[i][along] * strip[along][j];
      }
    }
    for (size_t i = 0; i < std::min(kTileRows, m - top); ++i) {
      std::copy_n(sums[i].begin(), width, c + (top + i) * n);
    }
  }
}

std::vector<float> widened(std::span<const half> halves) {
  std::vector<float> floats(halves.size());
#pragma omp parallel for if (halves.size() >= warpbook::kWorthThreads)
  for (size_t i = 0; i < halves.size(); ++i) floats[i] = __half2float(halves[i]);
  return floats;
}

}  // namespace

void matmul(std::span<float> c, std::span<const float> a, std::span<const float> b, size_t m,
            size_t k, size_t n) {
  // A smaller product than this is over before the threads have started.
  constexpr size_t kWorthThreads = 1 << 24;
#pragma omp parallel for if (m * k * n >= kWorthThreads)
  for (size_t left = 0; left < n; left += kTileColumns) {
    const size_t width = std::min(kTileColumns, n - left);
    std::vector<Line> strip(k);
    for (size_t along = 0; along < k; ++along) {
      std::copy_n(&b[along * n + left], width, strip[along].begin());
    }
    multiply_strip(c.data() + left, a.data(), strip, m, n, width);
  }
}

void matmul_halves(std::span<float> c, std::span<const half> a, std::span<const half> b, size_t m,
                   size_t k, size_t n) {
  matmul(c, widened(a), widened(b), m, k, n);
}

}  // namespace baseline
