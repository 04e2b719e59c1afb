#pragma once

#include <string>

#include "system/toml_table.hpp"

namespace warpbook {

// How a course divides an exercise's points, in percent.
struct Shares {
  double correct = 60;
  double safe = 20;
  double technique = 20;
  bool partial_credit = true;  // for some of an exercise's functions or cases
};

// Reads the [marks] table of a course's settings. Throws, naming the line, unless they add up to
// 100.
Shares read_shares(const TomlTable& marks);

// That table as TOML.
std::string to_toml(const Shares& shares);

// Those that the instructor packed into this handout, or else the usual ones.
Shares handout_shares();

}  // namespace warpbook
