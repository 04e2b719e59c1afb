#include "clone.hpp"

#include <algorithm>
#include <charconv>

#include "compile/own_files.hpp"
#include "system/process.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// The clone's settings may be a student's. The commands used here run no program that those name,
// once they may not fetch.
std::string git_output(const fs::path& clone, const std::vector<std::string>& words,
                       const std::vector<fs::path>& files = {}) {
  Command git{.arguments = {"env", "GIT_ALLOW_PROTOCOL=none", "git", "--git-dir=.git",
                            "--work-tree=.", "--no-pager", "--literal-pathspecs"},
              .folder = clone};
  git.arguments.insert(git.arguments.end(), words.begin(), words.end());
  git.arguments.emplace_back("--");
  for (const fs::path& file : files) git.arguments.push_back(file.lexically_relative(clone));
  const Ending ending = run_process(git, {.wall_seconds = 60});
  return ending.succeeded() ? ending.output : "";
}

}  // namespace

HandInTime commit_time(const fs::path& clone, const std::vector<fs::path>& files) {
  const std::string line =
      git_output(clone, {"rev-list", "--max-count=1", "--timestamp", "HEAD"}, files);
  HandInTime time{.source = "the Git commit", .is_utc = true};
  const auto [commit, error] =
      std::from_chars(line.data(), line.data() + line.size(), time.seconds);
  if (error != std::errc()) return {};
  time.may_be_earlier = holds(text_if_readable(clone / ".git/shallow"), trimmed(commit));
  const std::string committed = git_output(clone, {"ls-tree", "HEAD"}, files);
  const auto present = lines_of(git_output(clone, {"hash-object", "--no-filters"}, files));
  time.may_be_later = std::any_of(present.begin(), present.end(),
                                  [&](const std::string& hash) { return !holds(committed, hash); });
  return time;
}

std::vector<fs::path> files_on_other_branches(const fs::path& clone) {
  std::vector<fs::path> files;
  for (const std::string& line :
       lines_of(git_output(clone, {"rev-list", "--objects", "--all", "--not", "HEAD"}))) {
    if (holds(line, " ")) files.emplace_back(line.substr(line.find(' ') + 1));
  }
  return files;
}

}  // namespace warpbook::grader
