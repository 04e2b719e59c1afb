// Archives are only ever read, never unpacked, so a member's name cannot choose where bytes land.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "system/files.hpp"

struct archive;

namespace warpbook::grader {

// Walks the members of a zip, tar, 7z or rar file. Every function throws UnreadableArchive when
// the file is damaged or encrypted.
class ArchiveReader {
 public:
  struct Member {
    std::string path;
    fs::file_type type;       // A hard link counts as a symlink.
    uint64_t declared_bytes;  // What the header claims, which may be a lie.
  };

  explicit ArchiveReader(const fs::path& file);

  // Moves to the next member, or returns nothing at the end.
  std::optional<Member> next();

  // Hands the current member's bytes to `consume`, a piece at a time.
  void read(const std::function<void(std::string_view)>& consume);

 private:
  [[noreturn]] void fail() const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// The archive itself is at fault, and not this machine.
struct UnreadableArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpbook::grader
