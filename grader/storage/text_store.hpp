#pragma once

#include <string>
#include <string_view>

#include "system/files.hpp"

namespace warpbook::grader {

// Keeps each distinct text once, on disk, so that a class's sources never sit in memory together.
// Ids are equal exactly when texts are, even if a student crafts a digest collision, and they stay
// valid from run to run.
class TextStore {
 public:
  explicit TextStore(fs::path folder);

  // Stores `text` unless it is there, and returns its id. Not for several threads at once.
  std::string add(std::string_view text) const;

  // The text that `add` gave this id.
  std::string read(const std::string& id) const;

 private:
  fs::path folder_;
};

}  // namespace warpbook::grader
