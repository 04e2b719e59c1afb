#include "codec.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "archive.hpp"
#include "baseline.hpp"
#include "cnat.hpp"
#include "data/compression.hpp"
#include "data/floats.hpp"
#include "data/user_file.hpp"
#include "expect.hpp"

namespace cnat {
namespace {

using namespace warpbook;

// Files go through the device in pieces, so that its memory does not limit their size.
constexpr size_t kPiece = size_t{1} << 22;

// Joins what call(output, input, where the piece starts) writes for each piece of `whole`.
template <typename Out, typename In>
std::vector<Out> in_pieces(Device& device, const std::vector<In>& whole, const auto& call) {
  std::vector<Out> joined;
  joined.reserve(whole.size());
  for (size_t start = 0; start < whole.size(); start += kPiece) {
    const std::vector<In> piece(&whole[start],
                                whole.data() + std::min(start + kPiece, whole.size()));
    const auto output = device.output<Out>("the output", piece.size());
    call(output, device.input("the input", piece), start);
    std::ranges::copy(device.read(output), std::back_inserter(joined));
    device.release();
  }
  return joined;
}

std::string describe_entropy(const std::vector<uint8_t>& codes) {
  std::array<size_t, 256> counts{};
  for (const uint8_t code : codes) ++counts[code];
  return fmt::format("The {} codes have {:.2f} bits of entropy each.\n", codes.size(),
                     entropy(counts));
}

std::string describe_loss(const std::vector<float>& values, const std::vector<uint8_t>& codes) {
  size_t saturated = 0;
  size_t vanished = 0;
  double squares = 0;
  double squared_errors = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (baseline::saturates(values[i])) {
      ++saturated;
      continue;
    }
    const double value = values[i];
    const double rounded = baseline::value_of(codes[i]);
    vanished += value != 0 && rounded == 0;
    squares += value * value;
    squared_errors += (rounded - value) * (rounded - value);
  }
  return fmt::format(
      "Saturated (2^17 or more, infinite or NaN): {}. Became zero (below 2^-109): {}.\n"
      "Relative error |C(x) - x| / |x|{}: {:.3f}.\n",
      saturated, vanished, saturated == 0 ? "" : ", without the saturated values",
      squares == 0 ? 0 : std::sqrt(squared_errors / squares));
}

}  // namespace

Converted compress(Workbench& bench, const fs::path& input, const fs::path& /*output*/) {
  refuse_if_compressed(kFormat, input);
  const FloatArray array = read_floats(input);
  const uint64_t seed = bench.options().seed;
  Device& device = bench.device("4_fast");
  const auto encode = [&](Remote<uint8_t> codes, Remote<const float> x, size_t start) {
    device.call(FUNCTION(cnat_encode_fast), codes, x, x.size, random_bits(seed, start / kPiece),
                device.stream());
  };
  const Archive archive{array.shape, array.fortran_order,
                        in_pieces<uint8_t>(device, array.values, encode)};
  expect_neighbours(archive.codes, array.values);
  Converted result{.bytes = serialize_archive(archive), .summary = {}};
  result.summary = describe_sizes(fs::file_size(input), result.bytes.size()) +
                   describe_entropy(archive.codes) + describe_loss(array.values, archive.codes) +
                   fmt::format("SEED={} gives these codes again.\n", seed);
  return result;
}

Converted decompress(Workbench& bench, const fs::path& input, const fs::path& output) {
  const Archive archive =
      naming_file(input, [file = read_bytes(input)] { return parse_archive(file); });
  Device& device = bench.device("4_fast");
  const auto decode = [&](Remote<float> out, Remote<const uint8_t> codes, size_t /*start*/) {
    device.call(FUNCTION(cnat_decode_fast), out, codes, codes.size, device.stream());
  };
  const FloatArray array{in_pieces<float>(device, archive.codes, decode), archive.shape,
                         archive.fortran_order};
  expect_decoded(array.values, archive.codes);
  Converted result{.bytes = serialize_floats(array, output), .summary = {}};
  result.summary =
      describe_sizes(result.bytes.size(), fs::file_size(input)) + describe_entropy(archive.codes);
  return result;
}

}  // namespace cnat
