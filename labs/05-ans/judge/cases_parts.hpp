// The parts of exercises 3 to 6. The TODOs and README.md use the same numbers.
#pragma once

#include "exercise/cases.hpp"

namespace ans {

std::map<std::string, std::vector<warpbook::Part>> all_parts();

}  // namespace ans
