// An exercise may call the functions of earlier ones, which lab.toml names under `links`.
#pragma once

#include <string>
#include <vector>

#include "runner/lab.hpp"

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

}  // namespace warpbook
