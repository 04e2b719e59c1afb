// An archive on the host, and the careful reader that stands between a file and the device.
#pragma once

#include <array>
#include <vector>

#include "data/bytes.hpp"
#include "format.hpp"

namespace ans {

using warpbook::Bytes;
using warpbook::ByteSpan;
using Table = std::array<uint16_t, kSymbols>;

struct Archive {
  Header header{};
  Table frequencies{};
  std::vector<uint32_t> states;
  std::vector<IndexEntry> index;  // Without the filler entry.
  std::vector<uint16_t> payload;
};

// Makes every check that needs no decoding, and throws InputError, naming the first that fails. It
// allocates no more than the file's own size. Bytes that the format leaves unspecified become 0.
Archive read_archive(ByteSpan file);

// The file's bytes. Checks nothing, so that tests can write damaged archives.
Bytes write_archive(const Archive& archive);

}  // namespace ans
