// Comparisons that show a wrong code decoded, and the rule that it broke. All throw
// warpbook::Failure.
#pragma once

#include <cstdint>
#include <vector>

namespace cnat {

/// Requires out[i] to be the value of codes[i], bit for bit: -0 is not 0.
void expect_decoded(const std::vector<float>& out, const std::vector<uint8_t>& codes);

/// Requires codes[i] to be x[i] rounded as random[i] says.
void expect_encoded(const std::vector<uint8_t>& codes, const std::vector<float>& x,
                    const std::vector<uint8_t>& random);

/// Requires codes[i] to be x[i] rounded one way or the other, and down if it is a power of two.
void expect_neighbours(const std::vector<uint8_t>& codes, const std::vector<float>& x);

}  // namespace cnat
