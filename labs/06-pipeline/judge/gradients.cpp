#include "gradients.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../../03-cnat/judge/baseline.hpp"
#include "course/lab.hpp"
#include "data/floats.hpp"

namespace pipeline {

using warpbook::InputError;

Layers equal_layers(size_t n, uint32_t count) {
  if (n > kMaxValues) {
    throw InputError(fmt::format("there are {} values, and the limit is {}", n, kMaxValues));
  }
  Layers layers{.count = count, .ends = {}};
  for (uint32_t layer = 0; layer < count; ++layer) layers.ends[layer] = n * (layer + 1) / count;
  return layers;
}

Layers ragged_layers(size_t n, uint32_t count, warpbook::Random& random) {
  Layers layers = equal_layers(n, count);
  for (uint32_t cut = 0; cut + 1 < count; ++cut) {
    const bool is_near = cut % 3 != 0;
    const size_t gap = cut % 3 == 1 ? random.below(32) : 0;
    layers.ends[cut] = is_near ? std::min(layers.ends[cut - 1] + gap, n) : random.below(n + 1);
  }
  std::sort(layers.ends, layers.ends + count);
  return layers;
}

Floats layered_values(const Layers& layers, warpbook::Random& random) {
  Floats x = random.generate(layers.n(), [](uint64_t bits) {
    const double u = 2 * warpbook::unit_interval(bits) - 1;
    return static_cast<float>(bits % 4 == 0 ? 0 : u * u * u);
  });
  for (uint32_t layer = 0; layer < layers.count; ++layer) {
    const float scale = layer % 5 == 4 ? 0 : std::ldexp(1.3F, 4 - static_cast<int>(layer * 7 % 16));
    for (uint32_t i = layers.begin(layer); i < layers.ends[layer]; ++i) x[i] *= scale;
  }
  return x;
}

const Floats& sample_gradient() {
  static const Floats kSample =
      warpbook::read_floats(warpbook::top_folder() / "common/data/samples/gradient.npy").values;
  return kSample;
}

Floats repeated_sample(size_t n, warpbook::Random& random) {
  const Floats& sample = sample_gradient();
  Floats x;
  x.reserve(n);
  for (size_t from = random.below(sample.size()); x.size() < n; from = 0) {
    const size_t count = std::min(sample.size() - from, n - x.size());
    x.insert(x.end(), sample.begin() + from, sample.begin() + from + count);
  }
  return x;
}

void check_values(FloatSpan x) {
  const auto odd = std::find_if(x.begin(), x.end(), cnat::baseline::saturates);
  if (odd == x.end()) return;
  throw InputError(
      fmt::format("value {} is {}, and a gradient's must be finite and below 2^17 in magnitude",
                  odd - x.begin(), *odd));
}

}  // namespace pipeline
