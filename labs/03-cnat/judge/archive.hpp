// The .cnat file: an array's shape, its codes and a checksum. README.md gives the layout.
#pragma once

#include <cstdint>
#include <vector>

#include "data/array_file.hpp"

namespace cnat {

inline constexpr warpbook::ArrayFormat kFormat{.name = "cnat", .magic = "CNAT", .version = 1};

struct Archive {
  std::vector<uint64_t> shape;
  bool fortran_order = false;
  std::vector<uint8_t> codes;  // As many as the product of the shape.

  bool operator==(const Archive&) const = default;
};

/// The bytes of the file. Throws warpbook::InputError for more than 64 dimensions.
warpbook::Bytes serialize_archive(const Archive& archive);

/// Throws warpbook::InputError, naming the fault, unless the bytes are one whole, undamaged file.
/// Allocates nothing on the header's word: the codes must be there before they are copied.
Archive parse_archive(warpbook::ByteSpan file);

}  // namespace cnat
