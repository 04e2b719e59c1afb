#pragma once

#include <cstdlib>
#include <string>

namespace warpbook {

// Empty if it is not set. Variables on make's command line arrive this way too.
inline std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace warpbook
