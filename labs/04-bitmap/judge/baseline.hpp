// Lab 4 on the CPU, with OpenMP threads and simd. The contracts are those of bitmap.hpp, on host
// memory. Outputs are the caller's, so that timing these functions does not time page faults.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace wah {

using Words = std::vector<uint32_t>;
using WordSpan = std::span<const uint32_t>;

enum class Form { kCanonical, kBlockLocal };

namespace baseline {

// Writes all group_count(bits) groups.
void split_groups(uint32_t* groups, const uint32_t* bitmap, size_t bits);

// Writes the code words, at most group_count(bits) of them, and returns how many there are.
size_t compress(uint32_t* words, const uint32_t* bitmap, size_t bits, Form form);

// Writes all bitmap_words(bits) words. `words` must be valid and cover group_count(bits) groups.
void decompress(uint32_t* bitmap, size_t bits, WordSpan words);

// The same two, into new vectors.
Words compressed(WordSpan bitmap, size_t bits, Form form = Form::kCanonical);
Words decompressed(WordSpan words, size_t bits);

// Element i is the number of groups in words 0 to i.
Words word_ends(WordSpan words);

// The bits set in the bitmap that code words stand for.
size_t count_set_bits(WordSpan words);

// The bits set in both of two compressed bitmaps of one size, each given with its word_ends.
uint64_t count_and(WordSpan a, WordSpan a_ends, WordSpan b, WordSpan b_ends);

}  // namespace baseline
}  // namespace wah
