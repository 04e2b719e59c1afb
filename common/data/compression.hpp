// How well data can be compressed, and how well they were.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <string>

namespace warpbook {

// In bits a symbol, given how often each symbol occurs. No code for single symbols costs less.
template <typename Counts>
double entropy(const Counts& counts) {
  const double n = std::accumulate(counts.begin(), counts.end(), 0.0);
  double bits = 0;
  for (const auto count : counts) {
    if (count > 0) bits += count / n * std::log2(n / count);
  }
  return bits;
}

// A line for the summary of `make compress` or `make decompress`.
inline std::string describe_sizes(size_t plain_bytes, size_t compressed_bytes) {
  return fmt::format("{} bytes plain, {} compressed, a ratio of {:.2f}.\n", plain_bytes,
                     compressed_bytes, static_cast<double>(plain_bytes) / compressed_bytes);
}

}  // namespace warpbook
