#include "commit_time.hpp"

#include <charconv>

#include "system/process.hpp"

namespace warpbook::grader {

std::optional<int64_t> commit_time(const fs::path& clone, const std::vector<fs::path>& files) {
  // The clone's settings may be a student's. rev-list runs no program that they name, once it may
  // not fetch.
  Command git{.arguments = {"env", "GIT_ALLOW_PROTOCOL=none", "git", "--git-dir=.git",
                            "--work-tree=.", "--no-pager", "--literal-pathspecs", "rev-list",
                            "--max-count=1", "--timestamp", "HEAD", "--"},
              .folder = clone};
  for (const fs::path& file : files) git.arguments.push_back(file.lexically_relative(clone));
  const Ending ending = run_process(git, {.wall_seconds = 60});
  int64_t seconds = 0;
  const std::string& text = ending.output;
  const bool is_number =
      std::from_chars(text.data(), text.data() + text.size(), seconds).ec == std::errc();
  return ending.succeeded() && is_number ? std::optional(seconds) : std::nullopt;
}

}  // namespace warpbook::grader
