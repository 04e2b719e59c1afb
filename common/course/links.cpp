#include "course/links.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace warpbook {
namespace {

// `name` is "LAB/EXERCISE", or "EXERCISE" for one of the caller's own lab.
Link find_link(const fs::path& root, const Link& caller, const std::string& name) {
  const size_t slash = name.find('/');
  const Lab lab = slash == std::string::npos ? caller.lab : load_lab(root, name.substr(0, slash));
  Link link{lab, lab.exercise(name.substr(slash + 1))};
  if (link.file() >= caller.file()) {
    throw InputError(
        fmt::format("{} links with {}, which does not come before it", caller.file(), link.file()));
  }
  return link;
}

void collect_links(const fs::path& root, const Link& caller, std::map<std::string, Link>& found) {
  for (const std::string& name : caller.exercise.links) {
    const Link link = find_link(root, caller, name);
    if (found.emplace(link.file(), link).second) collect_links(root, link, found);
  }
}

}  // namespace

std::vector<Link> links_of(const fs::path& root, const Lab& lab, const Exercise& exercise) {
  std::map<std::string, Link> found;
  collect_links(root, {lab, exercise}, found);
  std::vector<Link> links;
  links.reserve(found.size());
  for (auto& [file, link] : found) links.push_back(std::move(link));
  return links;
}

std::vector<std::string> foundations_of(const fs::path& root, const Lab& lab) {
  std::set<std::string> direct(lab.builds_on.begin(), lab.builds_on.end());
  for (const Exercise& exercise : lab.exercises) {
    for (const Link& link : links_of(root, lab, exercise)) direct.insert(link.lab.name);
  }
  direct.erase(lab.name);
  std::set<std::string> all = direct;
  for (const std::string& name : direct) {
    for (const std::string& further : foundations_of(root, load_lab(root, name))) {
      all.insert(further);
    }
  }
  return {all.rbegin(), all.rend()};
}

}  // namespace warpbook
