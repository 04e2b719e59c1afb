// A libFuzzer target for the readers of .npy, raw and .cnat files. A reader may refuse its bytes
// with an InputError. What it accepts must be consistent, and must survive being written again.
#include <cstdlib>
#include <optional>

#include "archive.hpp"
#include "data/checksum.hpp"
#include "data/floats.hpp"

namespace {

using warpbook::Bytes;
using warpbook::count_values;

void require(bool holds) {
  if (!holds) std::abort();
}

// The file's contents, or nothing if the reader refuses it.
template <typename Parse>
auto try_parse(Parse parse, const Bytes& file) -> std::optional<decltype(parse(file))> {
  try {
    return parse(file);
  } catch (const warpbook::InputError&) {
    return std::nullopt;
  }
}

void check_floats(const Bytes& file) {
  const auto array = try_parse(warpbook::parse_floats, file);
  if (!array) return;
  require(array->values.size() == count_values(array->shape));
  const Bytes written = warpbook::serialize_floats(*array, "again.npy");
  require(warpbook::serialize_floats(warpbook::parse_floats(written), "again.npy") == written);
}

void check_archive(const Bytes& file) {
  const auto archive = try_parse(cnat::parse_archive, file);
  if (!archive) return;
  require(archive->codes.size() == count_values(archive->shape));
  require(cnat::serialize_archive(*archive) == file);
}

// A mutation would hardly ever get past the checksum by itself.
Bytes with_checksum(Bytes file) {
  warpbook::append(file, warpbook::crc32(file));
  return file;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes file(data, data + size);
  check_floats(file);
  check_archive(file);
  check_archive(with_checksum(file));
  return 0;
}
