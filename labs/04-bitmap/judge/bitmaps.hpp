// Bitmaps on the host: the kinds that the cases try, and the size to expect of a random one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "baseline.hpp"
#include "data/random.hpp"

namespace wah {

struct Bitmap {
  size_t bits = 0;
  Words words;  // bitmap_words(bits) of them, with the unused bits of the last one zero

  bool operator==(const Bitmap&) const = default;
};

// Every bit is `value`.
Bitmap constant_bitmap(size_t bits, bool value);

// Each bit is set with probability 2^-exponent, on its own. The exponent must be at least 1.
Bitmap random_bitmap(size_t bits, int exponent, warpbook::Random& random);

// Stretches of zeros, of ones and of noise, from one group to `longest` groups long. Many begin on
// a group's first bit, so that fills of both kinds meet with no literal between them.
Bitmap bitmap_of_runs(size_t bits, size_t longest, warpbook::Random& random);

// Stretches of 97 bitmap words, as in an index of a sorted table. Of eight, six are zeros, one is
// ones and one is noise, on average.
Bitmap clustered_bitmap(size_t bits, warpbook::Random& random);

// Every bit flipped.
Bitmap inverted(Bitmap bitmap);

// How many bits are 1.
size_t count_set_bits(const Bitmap& bitmap);

// The mean number of canonical words for a random bitmap: M (1 - (1 - d)^62 - d^62) for M groups.
double expected_words(size_t groups, double density);

}  // namespace wah
