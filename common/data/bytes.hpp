// Reads and writes the fields of binary files. All of Warpbook's formats are little-endian, so a
// number or a struct is copied as it lies in memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace warpbook {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::span<const uint8_t>;

// The bytes of a number or a struct, or of all the elements of a container.
template <typename T>
ByteSpan bytes_of(const T& value) {
  if constexpr (requires { value.data(); }) {
    return {reinterpret_cast<const uint8_t*>(value.data()), value.size() * sizeof *value.data()};
  } else {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const uint8_t*>(&value), sizeof value};
  }
}

template <typename T>
Bytes to_bytes(const T& value) {
  const ByteSpan bytes = bytes_of(value);
  return {bytes.begin(), bytes.end()};
}

template <typename T>
void append(Bytes& file, const T& value) {
  const ByteSpan bytes = bytes_of(value);
  // Not insert(), in which g++ 12 sees an overrun where there is none.
  const size_t start = file.size();
  file.resize(start + bytes.size());
  std::copy(bytes.begin(), bytes.end(), file.begin() + start);
}

// The T that begins at `offset`. Here and below, the caller has checked that the file holds it all.
template <typename T>
T value_at(ByteSpan file, size_t offset = 0) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value{};
  std::copy_n(file.data() + offset, sizeof value, reinterpret_cast<uint8_t*>(&value));
  return value;
}

template <typename T>
std::vector<T> values_at(ByteSpan file, size_t offset, size_t count) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> values(count);
  std::copy_n(file.data() + offset, count * sizeof(T), reinterpret_cast<uint8_t*>(values.data()));
  return values;
}

}  // namespace warpbook
