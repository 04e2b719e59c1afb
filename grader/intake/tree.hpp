// The first step of intake: whatever was handed in becomes one tree, in which an archive is just
// another folder. Only CUDA sources and headers are read. Links are never followed, since one may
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
  enum class Kind { kFolder, kArchive, kSource, kHeader, kUnreadable, kOther };

  std::string name;
  Kind kind = Kind::kFolder;
  std::string source_id = {};       // In the TextStore. A kHeader with a problem has none.
  std::string problem = {};         // Of a kUnreadable. It reads on from the name: "is a link".
  std::vector<Node> children = {};  // Sorted by name.

  bool has_children() const { return kind == Kind::kFolder || kind == Kind::kArchive; }
};

inline constexpr uint64_t kMebibyte = 1 << 20;

// What one student's archive may expand to, the archives inside it included.
struct ArchiveLimits {
  uint64_t bytes = 256 * kMebibyte;
  uint64_t members = 20'000;
};

// Reads a folder, an archive or a single file. Sources go into `store` as saved_text gives them.
// If `path` is itself an archive it may be a whole class's, and so may be 64 times the limits.
Node read_tree(const fs::path& path, const TextStore& store, const ArchiveLimits& limits = {});

}  // namespace warpbook::grader
