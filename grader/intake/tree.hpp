// The first step of intake: whatever was handed in becomes one tree, in which an archive is just
// another folder. Only code and written answers are kept. Links are never followed, since one may
// point at the solutions. What cannot be read becomes a node that says why, so it costs its owner
// alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "storage/text_store.hpp"
#include "system/files.hpp"

namespace warpbook::grader {

struct Node {
  // kText has any other name, and holds code or written answers.
  enum class Kind { kFolder, kArchive, kSource, kHeader, kText, kUnreadable, kOther };

  std::string name;
  Kind kind = Kind::kFolder;
  std::string source_id = {};       // In the TextStore. A kHeader with a problem has none.
  std::string problem = {};         // Of a kUnreadable. It reads on from the name: "is a link".
  std::vector<Node> children = {};  // Sorted by name.
  fs::path on_disk = {};            // Empty inside an archive.
  std::string digest = {};          // Of a kOther's beginning.

  bool has_children() const { return kind == Kind::kFolder || kind == Kind::kArchive; }

  // Whether any file in it may be coursework.
  bool has_work() const;
};

inline constexpr uint64_t kMebibyte = 1 << 20;

// What one student's archive may expand to, the archives inside it included.
struct ArchiveLimits {
  uint64_t bytes = 256 * kMebibyte;
  uint64_t members = 20'000;
};

// Reads a folder, an archive or a single file. Sources go into `store` as saved_text gives them.
// An archive that is a whole class's may be 64 times the limits: `path` itself, or a download from
// a platform.
Node read_tree(const fs::path& path, const TextStore& store, const ArchiveLimits& limits = {});

}  // namespace warpbook::grader
