// The frame of a file that holds a compressed array. Integers are little-endian.
//
//   4 letters | version, 2 bytes | 1 if in Fortran order | dimensions, 1 byte | 8 bytes for each |
//   the payload | the CRC-32 of all before it
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "data/bytes.hpp"
#include "system/files.hpp"

namespace warpbook {

struct ArrayFormat {
  std::string_view name;   // for messages
  std::string_view magic;  // the four letters
  uint16_t version;
};

struct ArrayFile {
  std::vector<uint64_t> shape;
  bool fortran_order = false;
  ByteSpan payload;
};

// The bytes of the file. Throws InputError for more than NumPy's 64 dimensions.
Bytes serialize_array_file(const ArrayFormat& format, const ArrayFile& array);

// How long the payload should be, given the number of values and the bytes that follow the shape.
using PayloadLength = std::function<uint64_t(uint64_t values, ByteSpan rest)>;

// Throws InputError, naming the fault, unless the bytes are one whole, undamaged file. The payload
// points into them, so nothing is allocated on the header's word.
ArrayFile parse_array_file(const ArrayFormat& format, ByteSpan file,
                           const PayloadLength& payload_length);

// Throws InputError if the file is in this format, since its bytes would pass for raw floats.
void refuse_if_compressed(const ArrayFormat& format, const fs::path& path);

}  // namespace warpbook
