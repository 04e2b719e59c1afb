#pragma once

#include <array>
#include <cstdint>

#include "data/bytes.hpp"

namespace warpbook {

// The CRC-32 of zip and PNG. To cover several pieces, pass each the result of the one before.
inline uint32_t crc32(ByteSpan bytes, uint32_t previous = 0) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      uint32_t value = byte;
      for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ (value % 2 * 0xEDB88320);
      table[byte] = value;
    }
    return table;
  }();
  uint32_t crc = ~previous;
  for (const uint8_t byte : bytes) crc = (crc >> 8) ^ kTable[(crc ^ byte) & 0xFF];
  return ~crc;
}

}  // namespace warpbook
