// Lab 6 on the CPU, with OpenMP. Like the exercises, it is built on the earlier labs' functions.
#pragma once

#include <span>
#include <vector>

#include "../../04-bitmap/judge/baseline.hpp"
#include "data/bytes.hpp"
#include "pipeline.hpp"

namespace pipeline {

using warpbook::Bytes;
using warpbook::ByteSpan;
using Floats = std::vector<float>;
using FloatSpan = std::span<const float>;

// What a packet holds, with its lossless stages undone.
struct Contents {
  uint32_t n = 0;
  wah::Words mask;
  Bytes codes;

  bool operator==(const Contents&) const = default;
};

inline FloatSpan layer_of(FloatSpan x, const Layers& layers, uint32_t layer) {
  return x.subspan(layers.begin(layer), layers.size(layer));
}

inline bool is_set(wah::WordSpan mask, size_t i) {
  return (mask[i / 32] >> i % 32 & 1) != 0;
}

namespace baseline {

Floats thresholds(FloatSpan x, const Layers& layers, float scale);

// The mask of the values that select_values keeps.
wah::Words mark(FloatSpan x, const Layers& layers, FloatSpan thresholds);

// The set bits before each tile of the mask, and then in all of it.
std::vector<uint32_t> tile_starts(wah::WordSpan mask);

// The values of x whose bits are set.
Floats gather(FloatSpan x, wah::WordSpan mask);

// The lossy stages: select, and round.
Contents sparsify(FloatSpan x, const Layers& layers, Settings settings);

// The values that the receiver sees.
Floats expand(const Contents& contents);

// The lossless stages: WAH and ANS.
Bytes write_packet(const Contents& contents);

// Undoes them. Throws InputError, naming the fault, unless the bytes are exactly one valid packet.
// No count is believed until the bytes have been seen to hold that much.
Contents read_packet(ByteSpan packet);

// The header alone, unchecked. Throws InputError if there are too few bytes for one.
Header read_header(ByteSpan packet);

}  // namespace baseline
}  // namespace pipeline
