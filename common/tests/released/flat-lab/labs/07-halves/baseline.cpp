#include "baseline.hpp"

#include "../02-reductions/baseline.hpp"
#include "../03-cnat/baseline.hpp"

void baseline::halve(std::span<float> out, std::span<const uint8_t> codes) {
  cnat::baseline::decode(out, codes);
  scale(out, out, 0.5F);
}
