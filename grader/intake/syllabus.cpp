#include "syllabus.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "names.hpp"

namespace warpbook::grader {

const Lab& Syllabus::lab(const std::string& name) const {
  std::vector<std::string> names;
  for (const Lab& one : labs) {
    if (one.name == name) return one;
    names.push_back(one.name);
  }
  for (const Lab& one : labs) {
    if (names_lab(name, one.name) || names_lab("lab" + name, one.name)) return one;
  }
  throw InputError(
      fmt::format("There is no lab \"{}\". The labs are: {}", name, fmt::join(names, ", ")));
}

Syllabus read_syllabus(const fs::path& root) {
  Syllabus syllabus{root, find_labs(root), {}};
  for (const Lab& lab : syllabus.labs) syllabus.questions[lab.name] = questions_of(root, lab.name);
  return syllabus;
}

}  // namespace warpbook::grader
