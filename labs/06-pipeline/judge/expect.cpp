#include "expect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "../../02-reductions/judge/baseline.hpp"
#include "../../03-cnat/judge/expect.hpp"
#include "../../03-cnat/judge/statistics.hpp"
#include "../../05-ans/judge/expect.hpp"
#include "exercise/compare.hpp"
#include "exercise/context.hpp"
#include "system/files.hpp"

namespace pipeline {
namespace {

using warpbook::expect_each;
using warpbook::Failure;
using warpbook::show;

// The lowest and the highest that each layer's threshold may be.
struct Bounds {
  Floats low;
  Floats high;
};

Bounds threshold_bounds(const Floats& x, const Layers& layers, float scale) {
  constexpr double kRounding = 0x1p-20;  // Of a few more float operations, approximate ones too.
  Bounds bounds{Floats(layers.count), Floats(layers.count)};
  for (uint32_t layer = 0; layer < layers.count; ++layer) {
    const FloatSpan values = layer_of(x, layers, layer);
    if (values.empty()) continue;
    const double squares = ::baseline::dot(values, values);
    const double slack = ::baseline::dot_tolerance(values, values);
    const auto from = [&](double sum) { return scale * std::sqrt(sum / values.size()); };
    bounds.low[layer] = from(std::max(squares - slack, 0.0)) * (1 - kRounding);
    bounds.high[layer] = from(squares + slack) * (1 + kRounding);
  }
  return bounds;
}

std::string explain_choice(bool kept, float value, float threshold) {
  if (value == 0) return "A zero is never kept, even where the threshold is 0.";
  if (std::abs(value) == threshold) return "A value equal to its threshold is kept.";
  if (!kept && value < 0) return "It is the magnitude that counts, not the sign.";
  return "Each value is judged by its own layer, and a layer can end in the middle of a row.";
}

void expect_mask_within(const wah::Words& mask, const Floats& x, const Layers& layers,
                        const Bounds& bounds) {
  const wah::Words may = baseline::mark(x, layers, bounds.low);
  const wah::Words must = baseline::mark(x, layers, bounds.high);
  for (size_t word = 0; word < mask.size(); ++word) {
    const uint32_t wrong = (mask[word] & ~may[word]) | (must[word] & ~mask[word]);
    if (wrong == 0) continue;
    if (warpbook::is_junk(mask[word])) {
      throw Failure(fmt::format("word {} of the mask was never written", word));
    }
    const size_t i = 32 * word + std::countr_zero(wrong);
    if (i >= x.size()) {
      throw Failure(fmt::format("bit {} of the mask is set, but the unused bits must be zero", i));
    }
    const bool kept = is_set(mask, i);
    const uint32_t layer = layers.find(i);
    const float threshold = std::midpoint(bounds.low[layer], bounds.high[layer]);
    throw Failure(fmt::format(
        "x[{}] is {}, but should {}be\nIt is {}, in layer {} (x[{}] to x[{}]), whose threshold is "
        "{:.6g}.\n{}",
        i, kept ? "kept" : "not kept", kept ? "not " : "", show(x[i]), layer, layers.begin(layer),
        layers.ends[layer] - 1, threshold, explain_choice(kept, x[i], threshold)));
  }
}

Contents read_or_fail(const Bytes& packet) try {
  return baseline::read_packet(packet);
} catch (const warpbook::InputError& fault) {
  throw Failure(fmt::format("the packet cannot be read: {}", fault.what()));
}

void expect_codes(const Bytes& codes, const Floats& values, const Bytes& archive) {
  cnat::expect_neighbours(codes, values);
  if (const cnat::Fault bias = cnat::find_bias(values, codes, cnat::kMantissaBits)) {
    throw Failure(*bias +
                  "\nRandom numbers that repeat in every tile or block look like this too.");
  }
  ans::expect_compressed(archive, codes, kArchiveOptions);
}

}  // namespace

void expect_thresholds(const Floats& actual, const Floats& x, const Layers& layers, float scale) {
  const Bounds bounds = threshold_bounds(x, layers, scale);
  expect_each(
      "thresholds", actual,
      [&](size_t l) { return actual[l] >= bounds.low[l] && actual[l] <= bounds.high[l]; },
      [&](size_t l) {
        return fmt::format("is {}, expected {}: {}", show(actual[l]),
                           show(baseline::thresholds(x, layers, scale)[l]),
                           layers.size(l) == 0 ? "the layer is empty"
                                               : fmt::format("{} times the RMS of {} values", scale,
                                                             layers.size(l)));
      });
}

void expect_mask(const wah::Words& mask, const Floats& x, const Layers& layers,
                 const Floats& thresholds) {
  expect_mask_within(mask, x, layers, {thresholds, thresholds});
}

void expect_gathered(const Floats& values, const Floats& x, const wah::Words& mask) {
  const Floats expected = baseline::gather(x, mask);
  if (values == expected) return;
  const auto sorted_bits = [](const Floats& floats) {
    std::vector<uint32_t> bits(floats.size());
    std::transform(floats.begin(), floats.end(), bits.begin(), std::bit_cast<uint32_t, float>);
    std::sort(bits.begin(), bits.end());
    return bits;
  };
  if (sorted_bits(values) == sorted_bits(expected)) {
    throw Failure(
        "the right values are kept, but out of order\nThe receiver gives the k-th value to the "
        "k-th set bit. Places drawn from an atomic counter come in any order.");
  }
  warpbook::expect_equal("values", values, expected);
}

Contents expect_packet(const Bytes& packet, const Floats& x, const Layers& layers, float scale) {
  const Header header = baseline::read_header(packet);
  if (header.n != x.size()) {
    throw Failure(fmt::format("the packet's header has n = {}, not {}", header.n, x.size()));
  }
  Contents contents = read_or_fail(packet);
  expect_mask_within(contents.mask, x, layers, threshold_bounds(x, layers, scale));
  warpbook::in_context({.before = "among the kept values, "}, [&] {
    expect_codes(contents.codes, baseline::gather(x, contents.mask),
                 {packet.begin() + archive_offset(header.mask_words), packet.end()});
  });
  return contents;
}

void expect_fair_coins(uint64_t seed, const std::function<Bytes(Settings)>& encode) {
  constexpr float kKeepsAll = 0.5F;
  const Bytes coins = encode({kKeepsAll, seed});
  if (const cnat::Fault fault = cnat::find_dependence(coins)) throw Failure(*fault);
  const Bytes others = encode({kKeepsAll, seed + 1});
  if (others == coins) throw Failure("two seeds give the same codes: the seed is not used");
  if (const cnat::Fault fault = cnat::find_correlation(coins, others)) throw Failure(*fault);
  if (encode({kKeepsAll, seed}) != coins) throw Failure("one seed gives other codes a second time");
}

void expect_expanded(const Floats& out, const Contents& contents) {
  const Floats expected = baseline::expand(contents);
  expect_each(
      "out", out, [&](size_t i) { return out[i] == expected[i]; },
      [&](size_t i) {
        return fmt::format("is {}, expected {}: it was {}kept", show(out[i]), show(expected[i]),
                           is_set(contents.mask, i) ? "" : "not ");
      });
}

void expect_residual(const Floats& residual, const Floats& sum, const Contents& contents) {
  const Floats sent = baseline::expand(contents);
  expect_each(
      "residual", residual, [&](size_t i) { return residual[i] == sum[i] - sent[i]; },
      [&](size_t i) {
        const bool forgot_rounding = is_set(contents.mask, i) && residual[i] == 0;
        return fmt::format("is {}, expected {}: {} was due and {} was sent{}", show(residual[i]),
                           show(sum[i] - sent[i]), show(sum[i]), show(sent[i]),
                           forgot_rounding ? ". The rounding error is carried too" : "");
      });
}

}  // namespace pipeline
