#include "sandbox.hpp"

#include <fmt/format.h>

#include "system/process.hpp"

namespace warpbook::grader {

const char* backend_name(Pass pass) {
  return pass == Pass::kGpu ? "gpu" : "sim";
}

Sandbox::Sandbox(fs::path root, const std::string& isolation, const Quota& quota)
    : root_(std::move(root)), isolation_(isolation), quota_(quota) {
  if (isolation == "none") return;
  std::string causes;
  for (const char* candidate : {"bubblewrap", "user"}) {
    if (isolation != "auto" && isolation != candidate) continue;
    isolation_ = candidate;
    const std::optional<std::string> failure = failure_to_read(root_ / "common/device/check.hpp");
    if (!failure) return;
    causes += fmt::format("  {}: {}", candidate, *failure);
  }
  throw InputError(fmt::format(
      "Students' code cannot be isolated on this machine.\n{}"
      "See \"Isolation\" in docs/grading.md. If you trust the code, pass --isolation none.",
      causes));
}

std::vector<std::string> Sandbox::prefix(const fs::path& work, Pass pass) const {
  if (isolation_ == "none") return {};
  return {root_ / "build/bin/warden",
          isolation_,
          backend_name(pass),
          work,
          std::to_string(quota_.memory_mib),
          std::to_string(quota_.processes),
          std::to_string(quota_.disk_mib)};
}

bool Sandbox::can_read(const fs::path& path) const {
  return !failure_to_read(path);
}

std::optional<std::string> Sandbox::failure_to_read(const fs::path& path) const {
  const TemporaryFolder work;
  Command command{prefix(work.path(), Pass::kWarpsim)};
  const char* reader = fs::is_directory(path) ? "ls" : "cat";
  command.arguments.insert(command.arguments.end(), {reader, fs::absolute(path)});
  const Ending ending = run_process(command, {.wall_seconds = 60});
  if (ending.succeeded()) return std::nullopt;
  return ending.output.empty() ? ending.describe() + "\n" : ending.output;
}

}  // namespace warpbook::grader
