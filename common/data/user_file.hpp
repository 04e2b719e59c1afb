// For the readers of files that a user names.
#pragma once

#include <strings.h>

#include "system/files.hpp"

namespace warpbook {

// In upper or lower case. `extension` begins with its dot.
inline bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

// Runs `work`, and names the file in any InputError that it throws.
template <typename Work>
auto naming_file(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& fault) {
    throw InputError("cannot use " + path.string() + ": " + fault.what());
  }
}

}  // namespace warpbook
