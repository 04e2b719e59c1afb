#include "codec.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "data/array_file.hpp"
#include "data/compression.hpp"
#include "data/floats.hpp"
#include "data/user_file.hpp"
#include "driver.hpp"
#include "gradients.hpp"
#include "system/process.hpp"

namespace pipeline {
namespace {

using namespace warpbook;

constexpr ArrayFormat kFormat{.name = "gradient", .magic = "GRAD", .version = 1};

// Past this, warpsim would keep its user waiting for minutes.
constexpr size_t kMostSimulated = size_t{1} << 24;

// Whether the text is one number, with nothing but spaces around it.
template <typename Number>
bool parse_number(std::string_view text, Number& number) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
}

void check_size(uint64_t n, const Workbench& bench) {
  if (n > kMostSimulated && !bench.options().backend.has_gpu()) {
    throw InputError(
        fmt::format("{} values need a GPU: warpsim takes up to {}", n, kMostSimulated));
  }
}

struct GradientFile {
  ArrayFile array;
  Contents contents;
};

GradientFile parse_file(const Bytes& bytes, const Workbench& bench) {
  uint64_t n = 0;
  const ArrayFile array = parse_array_file(kFormat, bytes, [&](uint64_t values, ByteSpan rest) {
    n = values;
    return packet_bytes(baseline::read_header(rest));
  });
  if (const uint32_t held = baseline::read_header(array.payload).n; held != n) {
    throw InputError(fmt::format("its shape has {} values, and its packet {}", n, held));
  }
  check_size(n, bench);
  return {array, baseline::read_packet(array.payload)};
}

}  // namespace

float parse_scale(std::string_view text) {
  float scale = 1;
  if (text.empty() || (parse_number(text, scale) && scale >= 0 && std::isfinite(scale))) {
    return scale;
  }
  throw InputError(
      fmt::format("THRESHOLD is '{}', but must be a number from 0 up, such as 1.5", text));
}

Layers parse_layers(std::string_view text, size_t n) {
  Layers layers = equal_layers(n, 1);
  if (text.empty()) return layers;
  layers.count = 0;
  size_t total = 0;
  for (size_t from = 0; from <= text.size();) {
    const std::string_view word = text.substr(from, text.find(',', from) - from);
    from += word.size() + 1;
    uint32_t size = 0;
    if (!parse_number(word, size)) {
      throw InputError(fmt::format(
          "LAYERS holds '{}', but must be sizes between commas, such as 4096,64", word));
    }
    if (layers.count == kMaxLayers) {
      throw InputError(fmt::format("LAYERS names more than {} layers", kMaxLayers));
    }
    total += size;
    layers.ends[layers.count++] = total;
  }
  if (total != n) {
    throw InputError(fmt::format("LAYERS adds up to {}, but there are {} values", total, n));
  }
  return layers;
}

Converted compress(Workbench& bench, const fs::path& input, const fs::path& /*output*/) {
  const Settings settings{parse_scale(environment_variable("THRESHOLD")), bench.options().seed};
  refuse_if_compressed(kFormat, input);
  const FloatArray array = read_floats(input);
  const Floats& x = array.values;
  const Layers layers = parse_layers(environment_variable("LAYERS"), x.size());
  naming_file(input, [&] {
    check_size(x.size(), bench);
    check_values(x);
  });

  Device& device = bench.device("2_encode");
  const Encoding result = encode_on(device, x, layers, settings);
  device.release();
  Bytes file = serialize_array_file(kFormat, {array.shape, array.fortran_order, result.packet});
  const Loss loss = measure_loss(x, result.contents);
  std::string summary = fmt::format(
      "{}{}\nThe kept values hold {:.1f}% of the squared norm. Relative error, with rounding: "
      "{:.3f}.\nSEED={} gives this file again.\n",
      describe_sizes(fs::file_size(input), file.size()), describe_packet(result.packet),
      100 * loss.kept_energy, loss.relative_error, settings.seed);
  return {std::move(file), std::move(summary)};
}

Converted decompress(Workbench& bench, const fs::path& input, const fs::path& output) {
  const Bytes bytes = read_bytes(input);
  const auto [array, contents] = naming_file(input, [&] { return parse_file(bytes, bench); });
  const Bytes packet = to_bytes(array.payload);

  Device& device = bench.device("3_decode");
  const FloatArray floats{decode_on(device, packet, contents).values, array.shape,
                          array.fortran_order};
  device.release();
  Bytes file = serialize_floats(floats, output);
  std::string summary = describe_sizes(file.size(), bytes.size()) + describe_packet(packet);
  return {std::move(file), std::move(summary)};
}

}  // namespace pipeline
