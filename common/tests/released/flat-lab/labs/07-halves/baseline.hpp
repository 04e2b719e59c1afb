#pragma once

#include <cstdint>
#include <span>

namespace baseline {

void halve(std::span<float> out, std::span<const uint8_t> codes);

}  // namespace baseline
