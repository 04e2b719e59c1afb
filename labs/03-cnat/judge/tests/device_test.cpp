// What natural compression promises, measured on the exercises' own output, and the file tools.
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "baseline.hpp"
#include "cnat.hpp"
#include "codec.hpp"
#include "data/checksum.hpp"
#include "data/floats.hpp"
#include "testing/codec.hpp"

namespace cnat {
namespace {

using namespace warpbook;
using testing::bench;
using testing::convert;
using testing::mentions;
using Encoder = Function<decltype(cnat_encode_fast)>;

std::vector<uint8_t> encode(Device& device, Encoder encoder, const std::vector<float>& x,
                            uint64_t seed, size_t offset = 0) {
  const auto codes = device.output<uint8_t>("codes", x.size() + 3);
  device.call(encoder, codes, device.input("x", x, offset), x.size(), seed, device.stream());
  std::vector<uint8_t> result = device.read(codes.first(x.size()));
  device.release();
  return result;
}

std::vector<uint8_t> encode_fast(const std::vector<float>& x, uint64_t seed, size_t offset = 0) {
  return encode(bench().device("4_fast"), FUNCTION(cnat_encode_fast), x, seed, offset);
}

std::vector<uint8_t> encode_curand(const std::vector<float>& x, uint64_t seed) {
  return encode(bench().device("3_curand"), FUNCTION(cnat_encode_curand), x, seed);
}

// The means of C(x) / x and of its square.
struct Moments {
  double first = 0;
  double second = 0;
};

Moments moments(float x, const std::vector<uint8_t>& codes) {
  Moments means;
  for (const uint8_t code : codes) {
    const double ratio = baseline::value_of(code) / double{x};
    means.first += ratio / codes.size();
    means.second += ratio * ratio / codes.size();
  }
  return means;
}

// Exact floats from -8 to 8, so that no library's logarithm or cosine has a say in them.
std::vector<float> recorded_input() {
  return Random(1).generate(
      300003, [](uint64_t bits) { return static_cast<float>(bits >> 40) * 0x1p-20F - 8; });
}

Converted compress_array(const FloatArray& array) {
  return convert(compress, "my values.npy", serialize_floats(array, "my values.npy"));
}

FloatArray decompress_bytes(const Bytes& file, const fs::path& output = "back.npy") {
  return parse_floats(convert(decompress, "my values.cnat", file, output).bytes);
}

}  // namespace

TEST_CASE("over all 256 random bytes, the mean is the value cut to 8 mantissa bits") {
  const float x = GENERATE(1.0F, 1.003F, 2.5F, -0.7F, 1.999F);
  std::vector<uint8_t> every_byte(256);
  std::iota(every_byte.begin(), every_byte.end(), 0);
  Device& device = bench().device("2_encode");
  const auto codes = device.output<uint8_t>("codes", 256);
  device.call(FUNCTION(cnat_encode), codes, device.input("x", std::vector<float>(256, x)),
              device.input("random", every_byte), 256, device.stream());
  const float step = std::ldexp(1.0F, std::ilogb(x) - 8);
  const float cut = std::trunc(x / step) * step;
  CHECK(std::abs(moments(cut, device.read(codes)).first - 1) < 1e-12);
  device.release();
}

TEST_CASE("the fast encoder has no bias, even where 8 random bits would have") {
  constexpr size_t kCount = 1 << 16;
  const float x = GENERATE(1.003F, 1.5F, -2.75F, 0x1.FFp16F, 0x1.4p-109F);
  CAPTURE(x);
  const double p = std::ldexp(baseline::mantissa_of(x), -kMantissaBits);
  const double standard_error = std::sqrt(p * (1 - p) / kCount) / (1 + p);
  const Moments means = moments(x, encode_fast(std::vector<float>(kCount, x), 1));
  CHECK(std::abs(means.first - 1) < 6 * standard_error);
}

TEST_CASE("the second moment reaches 9/8 at 4/3, and is less on either side") {
  // Six standard errors at 4/3 are 0.0132. At the other values the truth is 1.074 and 1.061.
  const auto second = [](float x) {
    return moments(x, encode_fast(std::vector<float>(1 << 17, x), 2)).second;
  };
  CHECK(std::abs(second(4.0F / 3) - 9.0 / 8) < 0.014);
  CHECK(second(1.1F) < 1.1);
  CHECK(second(1.75F) < 1.1);
}

// A student's answer may rightly use its random numbers in another order.
TEST_CASE("the reference solutions give the codes recorded on an H100") {
  if (!bench().options().solution) return testing::skip("it needs SOLUTION=1");
  constexpr uint64_t kSeed = 0x0123456789ABCDEF;
  const std::vector<float> x = recorded_input();
  CHECK(crc32(encode_curand(x, kSeed)) == 0x267589D5);
  CHECK(crc32(encode_fast(x, kSeed)) == 0x12348612);
}

TEST_CASE("the fast reference's codes depend on neither the grid nor the alignment") {
  if (!bench().options().solution) return testing::skip("it needs SOLUTION=1");
  const size_t n = GENERATE(3, 2050, 9001);
  const size_t offset = GENERATE(0, 1);
  const std::vector<float> x = Random(n).normal(n);
  std::vector<uint8_t> expected(n);
  baseline::encode(expected, x, 7);  // which has no grid at all
  CHECK(encode_fast(x, 7, offset) == expected);
}

TEST_CASE("the tuned encoder gives the plain one's codes, for any bits", "[project]") {
  std::vector<float> x = Random(5).generate(
      9001, [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); });
  std::ranges::copy(std::array{0.0F, -0.0F, -0x1p-149F, 0x1.FFFFFEp16F, -INFINITY, -NAN},
                    x.begin());
  std::vector<uint8_t> expected(x.size());
  baseline::encode(expected, x, 7);
  Device& device = testing::tuned_bench().device("4_fast");
  CHECK(encode(device, FUNCTION(cnat_encode_fast), x, 7, GENERATE(0, 1)) == expected);
}

TEST_CASE("a file comes back in its shape, with each value at one of its two neighbours") {
  const auto shape = GENERATE(std::vector<uint64_t>{0}, std::vector<uint64_t>{},
                              std::vector<uint64_t>{7}, std::vector<uint64_t>{33, 5, 13});
  const size_t n = count_values(shape);
  const FloatArray array{Random(n).normal(n), shape, shape.size() > 1};
  const Bytes file = compress_array(array).bytes;
  CHECK(file.size() == 12 + 8 * shape.size() + n);

  const FloatArray back = decompress_bytes(file);
  CHECK(back.shape == shape);
  CHECK(back.fortran_order == array.fortran_order);
  CHECK(decompress_bytes(file, "back.f32").values == back.values);
  REQUIRE(back.values.size() == n);
  for (size_t i = 0; i < n; ++i) {
    const float x = array.values[i];
    const float lower = std::copysign(std::ldexp(1.0F, std::ilogb(x)), x);
    REQUIRE((back.values[i] == lower || back.values[i] == 2 * lower));
  }

  CHECK(decompress_bytes(compress_array(back).bytes).values == back.values);
}

TEST_CASE("compressing says what was lost") {
  using Limits = std::numeric_limits<float>;
  const FloatArray array{{1.5F, 0, 1e-40F, 0x1p17F, -Limits::infinity(), Limits::quiet_NaN()}, {6}};
  const std::string summary = compress_array(array).summary;
  CHECK_THAT(summary, mentions("infinite or NaN): 3."));
  CHECK_THAT(summary, mentions("below 2^-109): 1."));
  CHECK_THAT(summary, mentions("without the saturated values: 0.333."));
  CHECK_THAT(summary, mentions("1.92 bits of entropy"));
}

TEST_CASE("a compressed file is not taken for raw floats") {
  const Bytes file = compress_array({{1, 2, 3, 4}, {4}}).bytes;
  CHECK_THROWS_WITH(convert(compress, "once.cnat", file), mentions("compressed already"));
}

TEST_CASE("decompressing a damaged file names the file and the fault") {
  Bytes file = compress_array({{1, 2, 3}, {3}}).bytes;
  file.pop_back();
  CHECK_THROWS_WITH(decompress_bytes(file), mentions("my values.cnat: it is cut short"));
}

}  // namespace cnat
