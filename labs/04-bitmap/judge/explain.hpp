// Says what is wrong with an output in the codec's own terms. Each comparison returns an empty
// string if the output is right. It names a mistake only if that would give the output that it
// sees.
#pragma once

#include <string>

#include "baseline.hpp"

namespace wah {

// Compares a compressor's first expected.size() words, and the length that it reported.
std::string explain_words(WordSpan got, size_t reported_count, WordSpan expected, Form form);

// Compares two lists of groups of a bitmap of `bits` bits.
std::string explain_groups(WordSpan got, WordSpan expected, size_t bits);

// Compares a decompressor's bitmap with the right one, which `words` stands for.
std::string explain_bitmap(WordSpan got, WordSpan expected, WordSpan words);

// Compares a count of the bits that are set in both a and b.
std::string explain_count(uint64_t got, uint64_t expected, WordSpan a, WordSpan b);

}  // namespace wah
