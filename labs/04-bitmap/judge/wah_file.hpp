// The .wah file: a 28-byte header, then the canonical code words. README.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "baseline.hpp"
#include "data/bytes.hpp"

namespace wah {

// What was compressed, and so what decompression gives back.
enum class Content : uint16_t { kBytes, kPositions };

struct WahFile {
  Content content = Content::kBytes;
  size_t bits = 0;
  Words words;

  bool operator==(const WahFile&) const = default;
};

constexpr size_t kHeaderBytes = 28;

// Throws InputError, naming the fault, unless the words are canonical and cover just `bits` bits.
void check_words(WordSpan words, size_t bits);

// The file's bytes. The words are written as they are, valid or not.
warpbook::Bytes serialize(const WahFile& file);

// Returns only what is safe to hand to a decoder: canonical words that cover exactly `bits` bits,
// with no bit set past them. Otherwise throws InputError, naming the fault. It allocates no more
// than bytes.size(), whatever the header claims.
WahFile parse_wah_file(warpbook::ByteSpan bytes);

}  // namespace wah
