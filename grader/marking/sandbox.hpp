// Chooses how students' code is confined. The warden does the confining: the judge
// puts it before the compiler and the worker, and itself stays outside with the expected outputs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/options.hpp"
#include "system/files.hpp"

namespace warpbook::grader {

// What one exercise of one student may use.
struct Quota {
  int seconds = kSecondsPerCall;
  int memory_mib = 4096;
  int processes = 256;
  int disk_mib = 256;
};

enum class Pass { kWarpsim, kGpu };

// "sim" or "gpu", as the judge and the warden call them.
const char* backend_name(Pass pass);

class Sandbox {
 public:
  // `isolation` is "bubblewrap", "user", "none", or "auto" for the first of the former two that
  // works here. Tries it, and throws InputError with the cause and the remedies if it does not
  // work.
  Sandbox(fs::path root, const std::string& isolation, const Quota& quota);

  const std::string& isolation() const { return isolation_; }
  const Quota& quota() const { return quota_; }

  // The words to put before a command, so that it can write to `work` alone.
  std::vector<std::string> prefix(const fs::path& work, Pass pass) const;

  // Whether confined code can read this file or list this folder.
  bool can_read(const fs::path& path) const;

 private:
  // What went wrong when a confined command tried to read `path`, or nothing.
  std::optional<std::string> failure_to_read(const fs::path& path) const;

  fs::path root_;
  std::string isolation_;
  Quota quota_;
};

}  // namespace warpbook::grader
