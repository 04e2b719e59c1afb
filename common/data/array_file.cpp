#include "data/array_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "data/checksum.hpp"
#include "data/floats.hpp"

namespace warpbook {
namespace {

// Removes an integer from the front of `rest`.
template <typename Integer>
Integer take(ByteSpan& rest) {
  if (rest.size() < sizeof(Integer)) throw InputError("it is cut short within its header");
  const auto value = value_at<Integer>(rest);
  rest = rest.subspan(sizeof value);
  return value;
}

// Removes the header from the front of `rest`, and returns all but the payload.
ArrayFile take_header(const ArrayFormat& format, ByteSpan& rest) {
  if (rest.size() < format.magic.size() ||
      !std::equal(format.magic.begin(), format.magic.end(), rest.begin())) {
    throw InputError(fmt::format("it is not a {} file: it does not begin with \"{}\"", format.name,
                                 format.magic));
  }
  rest = rest.subspan(format.magic.size());
  if (const auto version = take<uint16_t>(rest); version != format.version) {
    throw InputError(
        fmt::format("it has format version {}; only {} is read", version, format.version));
  }
  const unsigned order = take<uint8_t>(rest);
  const unsigned dimensions = take<uint8_t>(rest);
  if (order > 1 || dimensions > kMostDimensions) {
    throw InputError(
        fmt::format("its header is damaged: order {}, with {} dimensions", order, dimensions));
  }
  ArrayFile array{.shape = {}, .fortran_order = order == 1, .payload = {}};
  for (unsigned i = 0; i < dimensions; ++i) array.shape.push_back(take<uint64_t>(rest));
  return array;
}

}  // namespace

Bytes serialize_array_file(const ArrayFormat& format, const ArrayFile& array) {
  if (array.shape.size() > kMostDimensions) {
    throw InputError(fmt::format("the array has {} dimensions; the limit is {}", array.shape.size(),
                                 kMostDimensions));
  }
  Bytes file = to_bytes(format.magic);
  append(file, format.version);
  append<uint8_t>(file, array.fortran_order);
  append<uint8_t>(file, array.shape.size());
  append(file, array.shape);
  file.reserve(file.size() + array.payload.size() + sizeof(uint32_t));
  append(file, array.payload);
  append(file, crc32(file));
  return file;
}

ArrayFile parse_array_file(const ArrayFormat& format, ByteSpan file,
                           const PayloadLength& payload_length) {
  ByteSpan rest = file;
  ArrayFile array = take_header(format, rest);
  const uint64_t count = payload_length(count_values(array.shape), rest);
  if (rest.size() < count || rest.size() - count < sizeof(uint32_t)) {
    throw InputError(fmt::format(
        "it is cut short: {} bytes and a 4-byte checksum should follow the shape, but {} bytes do",
        count, rest.size()));
  }
  array.payload = rest.first(count);
  rest = rest.subspan(count);
  const auto checksum = take<uint32_t>(rest);
  if (!rest.empty()) {
    throw InputError(fmt::format("it is {} bytes longer than its header says", rest.size()));
  }
  if (checksum != crc32(file.first(file.size() - sizeof checksum))) {
    throw InputError("it is damaged: the checksum does not match its contents");
  }
  return array;
}

void refuse_if_compressed(const ArrayFormat& format, const fs::path& path) {
  std::string start(format.magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start != format.magic) return;
  throw InputError(path.string() + " is compressed already. Did you mean `make decompress`?");
}

}  // namespace warpbook
