// All of these work on blocks of 1,024 groups, which are 992 whole words of the bitmap, so no two
// threads share a word. Compression counts each block's words first, and writes them second.
#include "baseline.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "data/vectorize.hpp"
#include "device/launch.hpp"
#include "wah.hpp"

namespace wah::baseline {
namespace {

constexpr size_t kRowWords = 31;
constexpr size_t kRowGroups = 32;
constexpr size_t kBlockRows = kBlockGroups / kRowGroups;
constexpr size_t kBlockWords = kBlockRows * kRowWords;

// Not a group, so it continues no fill.
constexpr uint32_t kNoGroup = 0xFFFFFFFF;

size_t block_count(size_t bits) {
  return warpbook::ceil_div(group_count(bits), kBlockGroups);
}

// One block's groups, and the one after them.
struct Block {
  std::array<uint32_t, kBlockGroups + 1> groups;
  size_t size;
};

// The loops over a row make 32 steps, so that they fill whole vectors, and so reach a word past it.
VECTORIZED Block unpack_block(const uint32_t* bitmap, size_t bits, size_t index, Form form) {
  std::array<uint32_t, 1 + kBlockWords + 1> words;
  const size_t first_word = index * kBlockWords;
  const size_t present = std::min(kBlockWords + 1, bitmap_words(bits) - first_word);
  words[0] = 0;
  std::fill(std::copy_n(bitmap + first_word, present, &words[1]), words.end(), 0);

  Block block;
  for (size_t row = 0; row < kBlockRows; ++row) {
    const uint32_t* low = &words[row * kRowWords];
    const uint32_t* high = low + 1;
    uint32_t* out = &block.groups[row * kRowGroups];
#pragma omp simd
    for (int g = 0; g < int{kRowGroups}; ++g) {
      out[g] = (low[g] >> 1 >> (31 - g) | high[g] << g) & kAllOnes;
    }
  }
  const size_t remaining = group_count(bits) - index * kBlockGroups;
  block.size = std::min<size_t>(remaining, kBlockGroups);
  const bool goes_on = form == Form::kCanonical && remaining > kBlockGroups;
  block.groups.back() = kNoGroup;
  block.groups[block.size] = goes_on ? words.back() & kAllOnes : kNoGroup;
  return block;
}

VECTORIZED void pack_block(uint32_t* bitmap, size_t bits, size_t index, const Block& block) {
  std::array<uint32_t, kBlockWords + 1> words;
  for (size_t row = 0; row < kBlockRows; ++row) {
    const uint32_t* low = &block.groups[row * kRowGroups];
    const uint32_t* high = low + 1;
    uint32_t* out = &words[row * kRowWords];
#pragma omp simd
    for (int w = 0; w < int{kRowGroups}; ++w) out[w] = low[w] >> w | high[w] << (31 - w);
  }
  const size_t first_word = index * kBlockWords;
  std::copy_n(words.begin(), std::min(kBlockWords, bitmap_words(bits) - first_word),
              bitmap + first_word);
}

// For each row of a block, a bit for each of its groups that ends a code word.
using WordEnds = std::array<uint32_t, kBlockRows>;

VECTORIZED WordEnds find_word_ends(const Block& block) {
  WordEnds ends{};
  for (size_t row = 0; row * kRowGroups < block.size; ++row) {
    const uint32_t* own = &block.groups[row * kRowGroups];
    const uint32_t* next = own + 1;
    uint32_t mask = 0;
    for (int g = 0; g < int{kRowGroups}; ++g) {
      const uint32_t uniform = -(own[g] & 1) & kAllOnes;
      mask |= uint32_t{((own[g] ^ uniform) | (next[g] ^ uniform)) != 0} << g;
    }
    ends[row] = mask;
  }
  if (const size_t rest = block.size % kRowGroups; rest > 0) {
    ends[block.size / kRowGroups] &= (1u << rest) - 1;
  }
  return ends;
}

// How far compression has come: the words written, and the groups that they cover.
struct Progress {
  size_t words = 0;
  size_t groups = 0;
};

// Element b is the progress before block b. One more element holds the totals.
VECTORIZED std::vector<Progress> plan_blocks(const uint32_t* bitmap, size_t bits, Form form) {
  const size_t blocks = block_count(bits);
  std::vector<Progress> plan(blocks + 1);
#pragma omp parallel for
  for (size_t b = 0; b < blocks; ++b) {
    const WordEnds ends = find_word_ends(unpack_block(bitmap, bits, b, form));
    Progress own;
    for (size_t row = 0; row < kBlockRows; ++row) {
      own.words += std::popcount(ends[row]);
      if (ends[row] != 0) {
        own.groups = b * kBlockGroups + row * kRowGroups + std::bit_width(ends[row]);
      }
    }
    plan[b + 1] = own;
  }
  for (size_t b = 0; b < blocks; ++b) {
    plan[b + 1] = {plan[b].words + plan[b + 1].words, std::max(plan[b].groups, plan[b + 1].groups)};
  }
  return plan;
}

// Writes the code words that end in block `index`.
VECTORIZED void write_words(uint32_t* words, Progress done, size_t index, const Block& block) {
  // Listing the ends first leaves a loop with no branch in it, which vectorises.
  std::array<uint32_t, 1 + kBlockGroups> stops;
  std::array<uint32_t, kBlockGroups> groups;
  stops[0] = done.groups - index * kBlockGroups;  // wraps around, as does the difference below
  size_t count = 0;
  const WordEnds ends = find_word_ends(block);
  for (uint32_t row = 0; row < kBlockRows; ++row) {
    if (ends[row] == ~0u) {
      std::copy_n(&block.groups[row * kRowGroups], kRowGroups, &groups[count]);
      std::iota(&stops[count + 1], &stops[count + 1] + kRowGroups, row * kRowGroups + 1);
      count += kRowGroups;
      continue;
    }
    for (uint32_t rest = ends[row]; rest != 0; rest &= rest - 1) {
      const uint32_t g = row * kRowGroups + std::countr_zero(rest);
      groups[count] = block.groups[g];
      stops[++count] = g + 1;
    }
  }
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    words[done.words + i] = make_word(groups[i], stops[i + 1] - stops[i]);
  }
}

// Whether `words` begins with `count` literals.
VECTORIZED bool are_literals(WordSpan words, size_t count) {
  if (words.size() < count) return false;
  uint32_t any = 0;
#pragma omp simd reduction(| : any)
  for (size_t i = 0; i < count; ++i) any |= words[i];
  return !is_fill(any);
}

}  // namespace

void split_groups(uint32_t* groups, const uint32_t* bitmap, size_t bits) {
#pragma omp parallel for
  for (size_t b = 0; b < block_count(bits); ++b) {
    const Block block = unpack_block(bitmap, bits, b, Form::kBlockLocal);
    std::copy_n(block.groups.begin(), block.size, groups + b * kBlockGroups);
  }
}

size_t compress(uint32_t* words, const uint32_t* bitmap, size_t bits, Form form) {
  const std::vector<Progress> plan = plan_blocks(bitmap, bits, form);
#pragma omp parallel for
  for (size_t b = 0; b < block_count(bits); ++b) {
    if (plan[b].words == plan[b + 1].words) continue;
    write_words(words, plan[b], b, unpack_block(bitmap, bits, b, form));
  }
  return plan.back().words;
}

VECTORIZED void decompress(uint32_t* bitmap, size_t bits, WordSpan words) {
  // Where every kBlockGroups-th word starts.
  const size_t chunks = warpbook::ceil_div(words.size(), kBlockGroups);
  Words starts(chunks + 1);
#pragma omp parallel for
  for (size_t c = 0; c < chunks; ++c) {
    const size_t stop = std::min(words.size(), (c + 1) * kBlockGroups);
    uint32_t length = 0;
#pragma omp simd reduction(+ : length)
    for (size_t i = c * kBlockGroups; i < stop; ++i) length += length_of(words[i]);
    starts[c + 1] = length;
  }
  for (size_t c = 0; c < chunks; ++c) starts[c + 1] += starts[c];

  // A thread finds its place once for a stretch of blocks, and walks on from there.
  constexpr size_t kStretch = 16;
#pragma omp parallel for
  for (size_t from = 0; from < block_count(bits); from += kStretch) {
    const size_t chunk = find_word(&starts[1], chunks, from * kBlockGroups);
    size_t i = chunk * kBlockGroups;
    size_t end = starts[chunk];  // of word i - 1
    while (end < from * kBlockGroups) end += length_of(words[i++]);

    for (size_t b = from; b < std::min(block_count(bits), from + kStretch); ++b) {
      const size_t first = b * kBlockGroups;
      const size_t stop = std::min(group_count(bits), first + kBlockGroups);
      Block block{};
      const auto repeat = [&](uint32_t word, size_t start) {
        if (word < kOneFill) return;
        std::fill_n(&block.groups[start - first], std::min(end, stop) - start, kAllOnes);
      };
      if (end > first) repeat(words[i - 1], first);
      if (const size_t rest = stop - first; end == first && are_literals(words.subspan(i), rest)) {
        std::copy_n(&words[i], rest, block.groups.begin());
        i += rest;
        end = stop;
      }
      while (end < stop) {
        // Literals and fills of zeros come in no order that a processor can predict: no branch.
        const uint32_t word = words[i++];
        const uint32_t if_fill = -(word >> 31);
        const size_t start = end;
        end += 1 + (((word & kCountMask) - 1) & if_fill);
        block.groups[start - first] = word & ~if_fill;
        repeat(word, start);
      }
      pack_block(bitmap, bits, b, block);
    }
  }
}

Words compressed(WordSpan bitmap, size_t bits, Form form) {
  Words words(group_count(bits));
  words.resize(compress(words.data(), bitmap.data(), bits, form));
  words.shrink_to_fit();
  return words;
}

Words decompressed(WordSpan words, size_t bits) {
  Words bitmap(bitmap_words(bits));
  decompress(bitmap.data(), bits, words);
  return bitmap;
}

Words word_ends(WordSpan words) {
  Words ends(words.size());
  uint32_t end = 0;
  for (size_t i = 0; i < words.size(); ++i) ends[i] = end += length_of(words[i]);
  return ends;
}

size_t count_set_bits(WordSpan words) {
  size_t count = 0;
  for (const uint32_t word : words) {
    count += size_t{length_of(word)} * std::popcount(group_of(word));
  }
  return count;
}

VECTORIZED uint64_t count_and(WordSpan a, WordSpan a_ends, WordSpan b, WordSpan b_ends) {
  // Each thread takes a stretch of A's words, finds its place in B, and walks both side by side.
  constexpr size_t kStretch = 4096;
  uint64_t count = 0;
#pragma omp parallel for reduction(+ : count) schedule(dynamic)
  for (size_t first = 0; first < a.size(); first += kStretch) {
    uint32_t at = first == 0 ? 0 : a_ends[first - 1];
    size_t j = find_word(b_ends.data(), b.size(), at);
    for (size_t i = first; i < std::min(a.size(), first + kStretch);) {
      const uint32_t end = std::min(a_ends[i], b_ends[j]);
      count += uint64_t{end - at} * std::popcount(group_of(a[i]) & group_of(b[j]));
      at = end;
      i += a_ends[i] == end;
      j += b_ends[j] == end;
    }
  }
  return count;
}

}  // namespace wah::baseline
