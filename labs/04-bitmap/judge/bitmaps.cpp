#include "bitmaps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wah.hpp"

namespace wah {
namespace {

void clear_padding(Bitmap& bitmap) {
  if (bitmap.bits % 32 != 0) bitmap.words.back() &= (1u << bitmap.bits % 32) - 1;
}

// Sets bits `from` to `to` - 1 to the bits at the same places of next_word()'s results.
void paint(Bitmap& bitmap, size_t from, size_t to, auto next_word) {
  while (from < to) {
    const size_t count = std::min(32 - from % 32, to - from);
    const auto mask = static_cast<uint32_t>(((uint64_t{1} << count) - 1) << from % 32);
    bitmap.words[from / 32] |= next_word() & mask;
    from += count;
  }
}

}  // namespace

Bitmap constant_bitmap(size_t bits, bool value) {
  Bitmap bitmap{bits, Words(bitmap_words(bits), value ? ~0u : 0u)};
  clear_padding(bitmap);
  return bitmap;
}

Bitmap random_bitmap(size_t bits, int exponent, warpbook::Random& random) {
  Bitmap bitmap{bits, random.generate(bitmap_words(bits), [exponent](uint64_t seed) {
                  // A bit survives each round with probability 1/2.
                  uint32_t word = ~0u;
                  for (int round = 0; round < exponent && word != 0; ++round) {
                    word &= warpbook::random_bits(seed, round);
                  }
                  return word;
                })};
  clear_padding(bitmap);
  return bitmap;
}

Bitmap bitmap_of_runs(size_t bits, size_t longest, warpbook::Random& random) {
  enum Stretch { kZeros, kOnes, kNoise, kKinds };
  constexpr size_t kLongestNoise = 40;
  Bitmap bitmap = constant_bitmap(bits, false);
  for (size_t from = 0; from < bits;) {
    const uint64_t kind = random.below(kKinds);
    // Half of the stretches are very short, so that long ones do not crowd them out.
    const size_t limit = random.below(2) == 0 ? 3 : kind == kNoise ? kLongestNoise : longest;
    size_t to = (from / kGroupBits + 1 + random.below(std::min(limit, longest))) * kGroupBits;
    if (random.below(2) == 0) to += random.below(kGroupBits);
    to = std::min(to, bits);
    if (kind == kOnes) paint(bitmap, from, to, [] { return ~0u; });
    if (kind == kNoise) paint(bitmap, from, to, [&] { return random.next(); });
    from = to;
  }
  return bitmap;
}

Bitmap clustered_bitmap(size_t bits, warpbook::Random& random) {
  constexpr size_t kStretchWords = 97;
  Bitmap bitmap = random_bitmap(bits, 1, random);
  for (size_t first = 0; first < bitmap.words.size(); first += kStretchWords) {
    const size_t count = std::min(kStretchWords, bitmap.words.size() - first);
    const uint64_t kind = random.below(8);
    if (kind > 0) std::fill_n(&bitmap.words[first], count, kind == 1 ? ~0u : 0u);
  }
  clear_padding(bitmap);
  return bitmap;
}

Bitmap inverted(Bitmap bitmap) {
  for (uint32_t& word : bitmap.words) word = ~word;
  clear_padding(bitmap);
  return bitmap;
}

size_t count_set_bits(const Bitmap& bitmap) {
  size_t count = 0;
  for (const uint32_t word : bitmap.words) count += std::popcount(word);
  return count;
}

double expected_words(size_t groups, double density) {
  constexpr int kTwoGroups = 2 * kGroupBits;
  return groups * (1 - std::pow(1 - density, kTwoGroups) - std::pow(density, kTwoGroups));
}

}  // namespace wah
