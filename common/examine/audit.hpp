// A timing repeats one call on one input, so code that remembers its last answer would look fast.
// The audit accepts a time only if a call on fresh inputs, whose output was checked, comes close.
#pragma once

#include <cstdint>
#include <functional>

#include "examine/plan.hpp"

namespace warpbook {

// `run_afresh(round)` runs the step of `timed` on new data, with Clock::kEachCall. A time that no
// round confirms is replaced by the best checked one. A round that fails becomes `timed`'s failure.
void audit_times(StepResult& timed, const std::function<StepResult(uint64_t round)>& run_afresh);

}  // namespace warpbook
