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

// Joins what convert(piece, its number) gives for each piece of `whole`.
template <typename Out, typename In, typename Convert>
std::vector<Out> in_pieces(const std::vector<In>& whole, Convert convert) {
  std::vector<Out> joined;
  joined.reserve(whole.size());
  for (size_t start = 0; start < whole.size(); start += kPiece) {
    const size_t end = std::min(start + kPiece, whole.size());
    const std::vector<Out> piece =
        convert(std::vector<In>(whole.begin() + start, whole.begin() + end), start / kPiece);
    joined.insert(joined.end(), piece.begin(), piece.end());
  }
  return joined;
}

std::vector<uint8_t> encode(Device& device, const std::vector<float>& values, uint64_t seed) {
  return in_pieces<uint8_t>(values, [&](const std::vector<float>& piece, size_t number) {
    const auto codes = device.output<uint8_t>("codes", piece.size());
    device.call(FUNCTION(cnat_encode_fast), codes, device.input("x", piece), piece.size(),
                random_bits(seed, number), device.stream());
    std::vector<uint8_t> result = device.read(codes);
    device.release();
    expect_neighbours(result, piece);
    return result;
  });
}

std::vector<float> decode(Device& device, const std::vector<uint8_t>& codes) {
  return in_pieces<float>(codes, [&](const std::vector<uint8_t>& piece, size_t /*number*/) {
    const auto out = device.output<float>("out", piece.size());
    device.call(FUNCTION(cnat_decode_fast), out, device.input("codes", piece), piece.size(),
                device.stream());
    std::vector<float> result = device.read(out);
    device.release();
    expect_decoded(result, piece);
    return result;
  });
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

Archive read_archive(const fs::path& path) {
  const Bytes file = read_bytes(path);
  return naming_file(path, [&] { return parse_archive(file); });
}

}  // namespace

Converted compress(Workbench& bench, const fs::path& input, const fs::path& /*output*/) {
  refuse_if_compressed(kFormat, input);
  const FloatArray array = read_floats(input);
  const uint64_t seed = bench.options().seed;
  const Archive archive{array.shape, array.fortran_order,
                        encode(bench.device("4_fast"), array.values, seed)};
  Converted result{.bytes = serialize_archive(archive), .summary = {}};
  result.summary = describe_sizes(fs::file_size(input), result.bytes.size()) +
                   describe_entropy(archive.codes) + describe_loss(array.values, archive.codes) +
                   fmt::format("SEED={} gives these codes again.\n", seed);
  return result;
}

Converted decompress(Workbench& bench, const fs::path& input, const fs::path& output) {
  const Archive archive = read_archive(input);
  const FloatArray array{decode(bench.device("4_fast"), archive.codes), archive.shape,
                         archive.fortran_order};
  Converted result{.bytes = serialize_floats(array, output), .summary = {}};
  result.summary =
      describe_sizes(result.bytes.size(), fs::file_size(input)) + describe_entropy(archive.codes);
  return result;
}

}  // namespace cnat
