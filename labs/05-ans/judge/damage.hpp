// Archives that a decoder must cope with: sound ones full of junk, and damaged ones.
#pragma once

#include <string>

#include "archive.hpp"
#include "data/random.hpp"

namespace ans {

// The archive's file with junk in the unspecified bytes, as DietGPU writes it.
Bytes write_with_junk(Archive archive, warpbook::Random& random);

struct Damaged {
  std::string fault;
  Archive archive;
};

// Copies of a sound archive of at least one block, each with one fault in its blocks.
std::vector<Damaged> with_damaged_blocks(const Archive& sound, warpbook::Random& random);

// The same, with the fault in the header or the table. `sound` must have a checksum.
std::vector<Damaged> with_damaged_front(const Archive& sound);

}  // namespace ans
