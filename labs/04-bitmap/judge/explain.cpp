#include "explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "exercise/compare.hpp"
#include "wah.hpp"

namespace wah {
namespace {

using warpbook::is_junk;

// The index of the first difference, or the shorter size if there is none.
size_t first_difference(WordSpan a, WordSpan b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

size_t count_differences(WordSpan a, WordSpan b) {
  size_t count = 0;
  for (size_t i = 0; i < a.size(); ++i) count += a[i] != b[i];
  return count;
}

size_t groups_in(WordSpan words) {
  size_t groups = 0;
  for (const uint32_t word : words) groups += length_of(word);
  return groups;
}

// Why a fill of the right kind, which starts at group `start`, may have the wrong length.
std::string cause_of_wrong_length(size_t start, size_t got, size_t expected, Form form) {
  const size_t end = start + expected;
  if (got + 1 == expected || got == expected + 1) return "The fill's length is off by one.";
  if (got > expected) {
    return form == Form::kBlockLocal && end % kBlockGroups == 0
               ? "The fill runs on past the end of its block."
               : "The fill is too long: it must start where the previous word ends.";
  }
  // A warp, a row or a tile may be to blame, and all of them are multiples of 32 groups.
  for (const size_t cut : {start + got, end - got}) {
    if (cut % 32 != 0) continue;
    return fmt::format(
        "The fill is cut at group {}, a multiple of {}. Its length must be carried across that "
        "boundary.",
        cut, size_t{1} << std::countr_zero(cut));
  }
  return "The fill is too short: every fill must be as long as it can be.";
}

std::string cause_of_wrong_word(uint32_t got, uint32_t expected, size_t start, Form form) {
  if (is_fill(expected) && got == group_of(expected)) {
    return "A uniform group is a fill, even when it stands alone.";
  }
  if (is_fill(got) && is_fill(expected) && group_of(got) == group_of(expected)) {
    return cause_of_wrong_length(start, length_of(got), length_of(expected), form);
  }
  if (is_fill(got) && is_fill(expected)) {
    return "The fill is of the wrong kind. Zeros and ones are separate runs, even where they "
           "touch.";
  }
  if (start > 0 && start % kBlockGroups == 0) {
    return "This is the first word of a block. Its offset must count the words of all earlier "
           "blocks.";
  }
  return "";
}

std::string explain_word_count(uint32_t got, size_t expected) {
  if (got == expected) return "";
  if (is_junk(got)) {
    return fmt::format("*word_count was never written; expected {}\n{}", expected,
                       expected == 0 ? "An empty bitmap has 0 words, and that must be said too."
                                     : "The words themselves are right.");
  }
  return fmt::format(
      "*word_count is {}, expected {}\nThe first {} words are right. Groups past the end of the "
      "bitmap make no words, even where the last block has room for them.",
      got, expected, expected);
}

std::string show_word(uint32_t word) {
  return is_junk(word) ? "nothing: it was never written" : fmt::format("0x{:08X}", word);
}

std::string describe_word(uint32_t word) {
  if (!is_fill(word)) return fmt::format("the literal 0x{:08X}", word);
  return fmt::format("a fill of {} {} group{}", length_of(word),
                     group_of(word) == 0 ? "zero" : "all-ones", length_of(word) == 1 ? "" : "s");
}

std::string describe_start(WordSpan words) {
  constexpr size_t kShown = 3;
  std::string text;
  for (size_t i = 0; i < std::min(words.size(), kShown); ++i) {
    text += (i == 0 ? "" : ", ") + describe_word(words[i]);
  }
  if (words.size() > kShown) text += fmt::format(" and {} more", words.size() - kShown);
  return words.empty() ? "no words" : text;
}

}  // namespace

std::string explain_words(WordSpan got, size_t reported_count, WordSpan expected, Form form) {
  const size_t i = first_difference(got, expected);
  if (i == expected.size()) return explain_word_count(reported_count, expected.size());
  const size_t start = groups_in(expected.first(i));
  std::string text =
      fmt::format("word {} of {}, at group {}: expected {}, got {}", i, expected.size(), start,
                  describe_word(expected[i]),
                  is_junk(got[i]) ? "nothing: it was never written" : describe_word(got[i]));
  const std::string cause = cause_of_wrong_word(got[i], expected[i], start, form);
  if (!cause.empty()) text += "\n" + cause;
  if (i + 1 == expected.size()) {
    text += "\nThis is the last word. The last group is padded with zeros, and always ends a word.";
  }
  return text;
}

std::string explain_groups(WordSpan got, WordSpan expected) {
  const size_t g = first_difference(got, expected);
  if (g == expected.size()) return "";
  std::string text =
      fmt::format("group {} of {} (bits {} to {}): expected 0x{:08X}, got {}", g, expected.size(),
                  g * kGroupBits, g * kGroupBits + 30, expected[g], show_word(got[g]));
  const uint32_t wrong_bits = got[g] ^ expected[g];
  const uint32_t bits_in_first_word = 32 - g * kGroupBits % 32;
  if (wrong_bits == ~kAllOnes) return text + "\nBit 31 of a group must be clear.";
  if (bits_in_first_word < kGroupBits && g + 1 < expected.size() &&
      got[g] == (expected[g] & ((1u << bits_in_first_word) - 1))) {
    return text + "\nThis group straddles two words, and the bits of the second are missing.";
  }
  if (g >= expected.size() * kGroupBits / 32) {
    return text +
           "\nOnly the end is wrong. There are 32 groups for every 31 words, and the last "
           "group is padded with zeros.";
  }
  return text + fmt::format("\n{} groups are wrong.", count_differences(got, expected));
}

std::string explain_bitmap(WordSpan got, WordSpan expected, WordSpan words) {
  const size_t w = first_difference(got, expected);
  if (w == expected.size()) return "";
  const size_t bit = w * 32 + std::countr_zero(got[w] ^ expected[w]);
  const size_t group = bit / kGroupBits;
  const std::string text = fmt::format(
      "bitmap word {} of {}: expected 0x{:08X}, got {}\nWrong words in all: {}.\n", w,
      expected.size(), expected[w], show_word(got[w]), count_differences(got, expected));
  const Words ends = baseline::word_ends(words);
  if (is_junk(got[w])) {
    return text + "Every word must be written, zeros too: the output holds junk on entry.";
  }
  if (group >= ends.back()) return text + "The bits past the last group must be zero.";

  const uint32_t i = find_word(ends.data(), ends.size(), group);
  return text + fmt::format(
                    "Bit {} is in group {}. That belongs to code word {}, {}, which starts at "
                    "group {}: the sum of the lengths of all earlier words.",
                    bit, group, i, describe_word(words[i]), ends[i] - length_of(words[i]));
}

std::string explain_count(uint64_t got, uint64_t expected, WordSpan a, WordSpan b) {
  if (got == expected) return "";
  if (is_junk(got) || is_junk(got - expected)) {
    return "*result was never cleared\nIt holds junk on entry, also when the bitmaps are empty.";
  }
  const std::string text = fmt::format("*result is {}, expected {}\nA: {}\nB: {}\n", got, expected,
                                       describe_start(a), describe_start(b));
  if (static_cast<uint32_t>(got) == static_cast<uint32_t>(expected)) {
    return text + "The low 32 bits are right, so a product or a sum overflows. Count in 64 bits.";
  }
  return text + (got > expected
                     ? "Some bits are counted twice. Where both bitmaps end a word, only "
                       "one thread may count the piece."
                     : "Some bits are left out. A piece can end with a word of either "
                       "bitmap, and a fill's piece counts once for each of its groups.");
}

}  // namespace wah
