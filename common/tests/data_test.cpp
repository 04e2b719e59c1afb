#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/checksum.hpp"
#include "data/compression.hpp"
#include "data/floats.hpp"
#include "data/random.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

Bytes npy(const std::string& header, const std::string& values, char version = 1) {
  std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size());
  file += std::string(version == 1 ? 1 : 3, '\0') + header + values;
  return {file.begin(), file.end()};
}

std::string header(const std::string& type, const std::string& shape) {
  return "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
}

std::string one_and_two() {
  return {"\0\0\x80\x3F\0\0\0\x40", 8};
}

}  // namespace

TEST_CASE("a .npy file is read in each version and byte order") {
  const std::vector<float> expected{1, 2};
  CHECK(parse_floats(npy(header("<f4", "(2,)"), one_and_two())).values == expected);
  CHECK(parse_floats(npy(header("<f4", "(2L, 1L)"), one_and_two(), 2)).values == expected);
  CHECK(parse_floats(npy(header(">f4", "(2,)"), {"\x3F\x80\0\0\x40\0\0\0", 8})).values == expected);
  CHECK(parse_floats(npy(header("<f4", "(3, 0)"), "")).shape == std::vector<uint64_t>{3, 0});
}

TEST_CASE("a faulty float file is refused, with its fault") {
  CHECK_THROWS_WITH(parse_floats(npy(header("<f8", "(1,)"), one_and_two())), mentions("'<f8'"));
  CHECK_THROWS_WITH(parse_floats(npy(header("<f4", "(3,)"), one_and_two())), mentions("12 bytes"));
  CHECK_THROWS_WITH(parse_floats(npy(header("<f4", "(-2,)"), one_and_two())), mentions("shape"));
  CHECK_THROWS_WITH(parse_floats(npy(header("<f4", "(4611686018427387906,)"), one_and_two())),
                    mentions("impossibly large"));
  CHECK_THROWS_WITH(
      parse_floats(npy("{'descr': '<f4', 'fortran_order': Trve, 'shape': (2,)}", one_and_two())),
      mentions("fortran_order"));
  CHECK_THROWS_WITH(parse_floats(npy("{'descr': [('a', '<f4')]}", "")), mentions("records"));
  CHECK_THROWS_WITH(parse_floats(Bytes(7)), mentions("7 bytes"));

  const Bytes whole = npy(header("<f4", "(2,)"), one_and_two());
  for (size_t length = 6; length < whole.size(); ++length) {
    CHECK_THROWS_AS(parse_floats(std::span(whole).first(length)), InputError);
  }

  const TemporaryFolder folder;
  for (const char* name : {"text.CSV", "raw.npy"}) {
    write_file(folder.path() / name, "1,2\n");
    CHECK_THROWS_WITH(read_floats(folder.path() / name), mentions(name));
  }
}

TEST_CASE("a file of another kind is not taken for raw floats, unless it is named .f32") {
  const TemporaryFolder folder;
  const auto read_as = [&](const char* name, const std::string& content) {
    write_file(folder.path() / name, content);
    return read_floats(folder.path() / name).values;
  };
  CHECK_THROWS_WITH(read_as("model.bin", "PK\3\4...."), mentions("zip archive"));
  CHECK_THROWS_WITH(read_as("values", "0.125 0.250 0.375 0.500 0.625 1\n"), mentions("text"));
  CHECK(read_as("model.F32", "PK\3\4....").size() == 2);
  CHECK(read_as("short.bin", "AAAA").size() == 1);
  CHECK_THROWS_WITH(serialize_floats({{1}, {1}}, "out.csv"), mentions("name it .npy"));
}

TEST_CASE("floats come back from a file as they went in") {
  const FloatArray array{Random(1).normal(6), {2, 3}, true};
  const FloatArray from_npy = parse_floats(serialize_floats(array, "a.NPY"));
  CHECK(from_npy.values == array.values);
  CHECK(from_npy.shape == array.shape);
  CHECK(from_npy.fortran_order);
  CHECK(serialize_floats(array, "a.npy").size() == 128 + 24);
  CHECK(parse_floats(serialize_floats(array, "a.bin")).values == array.values);
}

TEST_CASE("random data depend on the seed alone") {
  // SplitMix64's published first output for the seed 0.
  CHECK(Random(0).next() == 0xE220A8397B1DCDAF);
  CHECK(Random(1).bytes(100) != Random(2).bytes(100));

  // One size is filled by several threads, and the other by one.
  const std::vector<float> many = Random(3).normal(kWorthThreads);
  const std::vector<float> few = Random(3).normal(100);
  CHECK(std::equal(few.begin(), few.end(), many.begin()));
  CHECK(std::abs(std::accumulate(many.begin(), many.end(), 0.0) / kWorthThreads) < 0.01);
  CHECK(std::abs(std::inner_product(many.begin(), many.end(), many.begin(), 0.0) / kWorthThreads -
                 1) < 0.02);
}

TEST_CASE("fields are written lowest byte first, and read from any offset") {
  Bytes file = to_bytes(std::string("A"));
  append<uint16_t>(file, 0x0102);
  append(file, std::vector<uint16_t>{3, 0x0400});
  CHECK(file == Bytes{'A', 2, 1, 3, 0, 0, 4});
  CHECK(value_at<uint32_t>(file, 1) == 0x00030102);
  CHECK(values_at<uint16_t>(file, 3, 2) == std::vector<uint16_t>{3, 0x0400});
}

TEST_CASE("entropy and sizes come out as worked by hand") {
  CHECK(entropy(std::array{2, 0, 1, 1}) == 1.5);
  CHECK(entropy(std::array{0, 7}) == 0);
  CHECK(entropy(std::array{0, 0}) == 0);
  CHECK(describe_sizes(100, 40) == "100 bytes plain, 40 compressed, a ratio of 2.50.\n");
}

TEST_CASE("crc32 gives the standard check value") {
  const Bytes digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  CHECK(crc32(digits) == 0xCBF43926);
  CHECK(crc32(std::span(digits).subspan(4), crc32(std::span(digits).first(4))) == 0xCBF43926);
}

}  // namespace warpbook
