// The lossy stages. packet_bytes.cpp has the lossless ones.
#include "baseline.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "../../02-reductions/judge/baseline.hpp"
#include "../../03-cnat/judge/baseline.hpp"
#include "data/vectorize.hpp"

namespace pipeline::baseline {
namespace {

using warpbook::kWorthThreads;

constexpr size_t kTileWords = kTileValues / 32;

wah::WordSpan words_of_tile(wah::WordSpan mask, size_t tile) {
  return mask.subspan(tile * kTileWords, std::min(kTileWords, mask.size() - tile * kTileWords));
}

// Calls visit(i, rank) for each set bit i, of which `rank` come before it, on many threads.
template <typename Visit>
void for_each_set_bit(wah::WordSpan mask, const std::vector<uint32_t>& starts, Visit visit) {
#pragma omp parallel for if (32 * mask.size() >= kWorthThreads)
  for (size_t tile = 0; tile < starts.size() - 1; ++tile) {
    size_t rank = starts[tile];
    size_t first = tile * kTileValues;
    for (uint32_t word : words_of_tile(mask, tile)) {
      for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word), rank++);
      first += 32;
    }
  }
}

// Bit i is set if values[i] is kept. There are at most 32.
inline uint32_t mark_run(FloatSpan values, float threshold) {
  uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
  for (uint32_t i = 0; i < static_cast<uint32_t>(values.size()); ++i) {
    bits |= static_cast<uint32_t>((values[i] != 0) & (std::abs(values[i]) >= threshold)) << i;
  }
  return bits;
}

}  // namespace

Floats thresholds(FloatSpan x, const Layers& layers, float scale) {
  Floats all(layers.count);
  for (uint32_t layer = 0; layer < layers.count; ++layer) {
    const FloatSpan values = layer_of(x, layers, layer);
    if (values.empty()) continue;
    all[layer] = scale * std::sqrt(::baseline::dot(values, values) / values.size());
  }
  return all;
}

VECTORIZED wah::Words mark(FloatSpan x, const Layers& layers, FloatSpan thresholds) {
  wah::Words mask(wah::bitmap_words(x.size()));
  // A layer at a time, since two may share a word.
  for (uint32_t layer = 0; layer < layers.count; ++layer) {
    const size_t begin = layers.begin(layer);
    const size_t end = layers.ends[layer];
#pragma omp parallel for if (end - begin >= kWorthThreads)
    for (size_t word = begin / 32; word < wah::bitmap_words(end); ++word) {
      const size_t from = std::max(begin, 32 * word);
      const size_t to = std::min(end, 32 * word + 32);
      mask[word] |= mark_run(x.subspan(from, to - from), thresholds[layer]) << from % 32;
    }
  }
  return mask;
}

VECTORIZED std::vector<uint32_t> tile_starts(wah::WordSpan mask) {
  const size_t tiles = tile_count(32 * mask.size());
  std::vector<uint32_t> starts(tiles + 1);
#pragma omp parallel for if (32 * mask.size() >= kWorthThreads)
  for (size_t tile = 0; tile < tiles; ++tile) {
    for (const uint32_t word : words_of_tile(mask, tile)) starts[tile + 1] += std::popcount(word);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

Floats gather(FloatSpan x, wah::WordSpan mask) {
  const std::vector<uint32_t> starts = tile_starts(mask);
  Floats values(starts.back());
  for_each_set_bit(mask, starts, [&](size_t i, size_t rank) { values[rank] = x[i]; });
  return values;
}

Contents sparsify(FloatSpan x, const Layers& layers, Settings settings) {
  Contents contents{layers.n(), mark(x, layers, thresholds(x, layers, settings.scale)), {}};
  const Floats values = gather(x, contents.mask);
  contents.codes.resize(values.size());
  cnat::baseline::encode(contents.codes, values, settings.seed);
  return contents;
}

Floats expand(const Contents& contents) {
  Floats out(contents.n);
  for_each_set_bit(contents.mask, tile_starts(contents.mask), [&](size_t i, size_t rank) {
    out[i] = cnat::baseline::value_of(contents.codes[rank]);
  });
  return out;
}

}  // namespace pipeline::baseline
