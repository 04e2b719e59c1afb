// Archives are only ever read, never unpacked, so a member's name cannot choose where bytes land.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "system/files.hpp"

struct archive;

namespace warpbook::grader {

// Enough of a file's beginning to tell its format.
inline constexpr size_t kHeadBytes = 1 << 16;

// Whether a file that begins with these bytes is an archive or is compressed, whole or not.
bool begins_archive(std::string_view head);

// Walks the members of a zip, tar, 7z or rar file. A file that is only compressed has one member.
// Every function throws UnreadableArchive when the file is damaged or encrypted.
class ArchiveReader {
 public:
  struct Member {
    std::string path;         // Empty for a file that is only compressed.
    fs::file_type type;       // A hard link counts as a symlink.
    uint64_t declared_bytes;  // What the header claims, which may be a lie.
  };

  explicit ArchiveReader(const fs::path& file);

  // Moves to the next member, or returns nothing at the end.
  std::optional<Member> next();

  // The current member's next bytes: as many as asked for, unless it ends first.
  std::string read(size_t most);

 private:
  [[noreturn]] void fail() const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// The archive itself is at fault, and not this machine.
struct UnreadableArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpbook::grader
