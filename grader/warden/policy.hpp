// What a confined command may see and use.
//
// Under bubblewrap it sees only what policy.cpp lists, and can write only to its work folder.
// Without namespaces, it relies on file permissions and a seccomp filter. Root gives up its
// identity in both, because Linux does not hold root to a number of processes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace warpbook::warden {

struct Confinement {
  bool in_bubblewrap = false;
  bool sees_gpu = false;
  std::filesystem::path work;
  uint64_t memory_mib = 0;
  uint64_t processes = 0;
  uint64_t disk_mib = 0;
};

// Hands the work folder over, and returns the words to put before the command.
// Throws if this user cannot confine a command in that way.
std::vector<std::string> prepare(const Confinement& confinement);

}  // namespace warpbook::warden
