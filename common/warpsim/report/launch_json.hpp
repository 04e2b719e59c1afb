#pragma once

#include <nlohmann/json_fwd.hpp>

#include "warpsim/counters/record.hpp"

namespace warpsim {

// An entry of the report's `kernels`. nlohmann::json finds this by itself, for vectors too.
void to_json(nlohmann::json& entry, const LaunchRecord& launch);

}  // namespace warpsim
