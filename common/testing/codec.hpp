// For the tests of a lab that has a codec.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "data/bytes.hpp"
#include "exercise/cases.hpp"
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook::testing {

// The lab's exercises. One serves all tests, so that each exercise starts once.
inline Workbench& bench() {
  static Workbench shared(all_cases().lab);
  return shared;
}

// The same with the tuned solutions, for tests that are tagged [project].
inline Workbench& tuned_bench() {
  static Workbench shared(all_cases().lab, [] {
    Options options = options_from_environment();
    options.solution = options.tuned = true;
    return options;
  }());
  return shared;
}

// What `make compress` or `make decompress` makes of a file with this name and these bytes.
inline Converted convert(const Converter& converter, const std::string& name, ByteSpan bytes,
                         const fs::path& output = "out") {
  const TemporaryFolder folder;
  write_file(folder.path() / name, bytes);
  return converter(bench(), folder.path() / name, output);
}

// A file in the folder of real data, which is too large to ship. If it is missing, the test is
// skipped.
inline std::optional<fs::path> real_data(const std::string& name) {
  const std::string folder = environment_variable("WARPBOOK_DATA");
  fs::path path = fs::path(folder) / name;
  if (!folder.empty() && fs::exists(path)) return path;
  skip("WARPBOOK_DATA does not name a folder that holds " + name);
  return std::nullopt;
}

// The file with one byte changed. It grows if that lies past its end.
inline Bytes with_byte(Bytes file, size_t offset, uint8_t value) {
  file.resize(std::max(file.size(), offset + 1));
  file[offset] = value;
  return file;
}

template <typename Parse>
void check_every_flipped_bit_is_refused(const Bytes& file, Parse parse) {
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    CAPTURE(bit);
    CHECK_THROWS_AS(parse(with_byte(file, bit / 8, file[bit / 8] ^ 1 << bit % 8)), InputError);
  }
}

}  // namespace warpbook::testing
