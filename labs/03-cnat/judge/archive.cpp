#include "archive.hpp"

namespace cnat {

warpbook::Bytes serialize_archive(const Archive& archive) {
  return serialize_array_file(kFormat, {archive.shape, archive.fortran_order, archive.codes});
}

Archive parse_archive(warpbook::ByteSpan file) {
  const auto byte_each = [](uint64_t values, warpbook::ByteSpan) { return values; };
  const warpbook::ArrayFile array = parse_array_file(kFormat, file, byte_each);
  return {array.shape, array.fortran_order, warpbook::to_bytes(array.payload)};
}

}  // namespace cnat
