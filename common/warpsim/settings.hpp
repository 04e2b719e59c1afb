// Switches in the environment.
#pragma once

#include <cstdlib>
#include <string_view>

namespace warpsim {

inline bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace warpsim
