#include "checkout.hpp"

#include "system/process.hpp"

namespace warpbook::grader {

bool is_checkout(const fs::path& root) {
  return fs::exists(root / "Makefile");
}

void make(const fs::path& root, const std::vector<std::string>& targets) {
  if (!is_checkout(root)) return;
  // The lock keeps two graders from building at once. An outer make's job server is not for us.
  Command command{
      .arguments = {"env", "-uMAKEFLAGS", "-uMAKELEVEL", "flock", "build/lock", "make", "-s"},
      .folder = root};
  command.arguments.insert(command.arguments.end(), targets.begin(), targets.end());
  command.on_terminal = true;
  const Ending ending = run_process(command);
  if (!ending.succeeded()) throw InputError("Nothing was graded: make " + ending.describe() + ".");
}

}  // namespace warpbook::grader
