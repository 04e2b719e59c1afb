// A bitmap as text: the positions of its set bits, counted from 0.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bitmaps.hpp"

namespace wah {

struct PositionList {
  std::vector<uint64_t> positions;    // ascending, each once, all below kMaxBits
  size_t repeats = 0;                 // positions that the text gave again
  std::vector<std::string> headings;  // the lines above the numbers, shortened and printable
};

// Reads whole numbers, in any order, that stand in one row or in one column. Commas, semicolons,
// bars or white space part them. Lines that start with "# " are comments, and up to three lines of
// headings may come first. Anything else throws InputError, naming the line: a table of several
// columns is refused, because "1,234" on a line among others could be one number or two.
PositionList parse_positions(std::string_view text);

// The bitmap that ends with the last of the ascending `positions`.
Bitmap bitmap_of_positions(const std::vector<uint64_t>& positions);

// The set bits' positions, ascending, one a line.
std::string format_positions(const Bitmap& bitmap);

// Throws InputError if a list may not have that many positions. There is a limit because a few
// fills can stand for hundreds of gigabytes of text.
void check_listable(size_t count);

}  // namespace wah
