#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/device.hpp"
#include "course/lab.hpp"
#include "examine/verdict.hpp"

namespace warpbook {

// The calls of one trial on which technique is counted.
struct Sample {
  std::string case_name;
  size_t n = 0;
  std::vector<Call> calls;
  bool is_probe =
      false;  // It has only host counters, so only a budget that names its case counts it.
};

// Whether any of the samples has a call that the budget counts.
bool applies_to(const Budget& budget, const std::vector<Sample>& samples);

// What to say if any sample misses the budget, or nothing if all meet it.
// Throws std::logic_error if the budget applies to no call, since it could then never fail.
std::optional<LostMark> check_budget(const Budget& budget, const std::vector<Sample>& samples);

}  // namespace warpbook
