// The cases in which a decoder gets damaged archives.
#pragma once

#include "exercise/cases.hpp"

namespace ans {

std::vector<warpbook::Case> damage_cases_for_decode();
std::vector<warpbook::Case> damage_cases_for_decompress();

}  // namespace ans
