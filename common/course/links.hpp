// What a lab uses of earlier ones. Its lab.toml names whole labs under `builds_on`, and under
// `links` the exercises whose functions an exercise may call.
#pragma once

#include <string>
#include <vector>

#include "course/lab.hpp"

namespace warpbook {

struct Link {
  Lab lab;
  Exercise exercise;

  // Such as "02-reductions/6_fast.cu": its file under labs/ or solutions/.
  std::string file() const { return lab.name + "/" + exercise.file(); }
};

// All that the exercise links with, directly or through others, each once and in the course's
// order. Throws InputError for one that does not exist or does not come earlier.
std::vector<Link> links_of(const fs::path& root, const Lab& lab, const Exercise& exercise);

// The labs that this one builds on or links with, directly or through others, the latest first.
std::vector<std::string> foundations_of(const fs::path& root, const Lab& lab);

}  // namespace warpbook
