#include "tree.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "archive.hpp"
#include "compile/own_files.hpp"
#include "names.hpp"
#include "storage/output_folder.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

using Kind = Node::Kind;

constexpr int kMaxArchiveDepth = 4;
constexpr uint64_t kDownloadFactor = 64;
constexpr size_t kMaxPathBytes = 1024;

Node unreadable(const std::string& name, const std::string& problem) {
  // A header's problem matters only if an answer includes it.
  return {.name = name,
          .kind = is_header(name) ? Kind::kHeader : Kind::kUnreadable,
          .problem = problem};
}

bool is_text(const std::string& name) {
  return source_stem(name) || is_header(name);
}

Node link_node(const std::string& name) {
  if (is_header(name)) return unreadable(name, "is a link, and links are not followed");
  return {.name = name,
          .kind = source_stem(name) || is_archive(name) ? Kind::kUnreadable : Kind::kOther,
          .problem = "is a link, and links are not followed"};
}

Node oversized_source(const std::string& name) {
  return unreadable(name, fmt::format("is larger than {} MiB", kLargestSource / kMebibyte));
}

// How much more an archive may yield. Overspending refuses the archive.
class Allowance {
 public:
  explicit Allowance(const ArchiveLimits& limits) : limits_(limits) {}

  void spend(uint64_t bytes, uint64_t members) {
    if (bytes > limits_.bytes - bytes_) {
      throw UnreadableArchive(
          fmt::format("expands to more than {} MiB", limits_.bytes / kMebibyte));
    }
    if (members > limits_.members - members_) {
      throw UnreadableArchive(fmt::format("holds more than {} files", limits_.members));
    }
    bytes_ += bytes;
    members_ += members;
  }

 private:
  ArchiveLimits limits_;
  uint64_t bytes_ = 0;
  uint64_t members_ = 0;
};

// A member's folders and name. Some Windows tools separate them with backslashes.
std::vector<std::string> split_member_path(std::string path) {
  if (path.size() > kMaxPathBytes) {
    throw UnreadableArchive(fmt::format("holds a name of more than {} bytes", kMaxPathBytes));
  }
  std::replace(path.begin(), path.end(), '\\', '/');
  std::vector<std::string> parts;
  for (const fs::path& part : fs::path(path)) {
    if (part == ".." || part.has_root_directory()) {
      throw UnreadableArchive(fmt::format("holds a name that leaves its folder ({})", path));
    }
    if (part != "." && !part.empty()) parts.push_back(part);
  }
  return parts;
}

// Finds or makes the subfolder. Archives list a folder's members together, so look from the end.
Node& subfolder(Node& parent, const std::string& name) {
  const auto found = std::find_if(parent.children.rbegin(), parent.children.rend(), [&](auto& n) {
    return n.kind == Kind::kFolder && n.name == name;
  });
  return found != parent.children.rend() ? *found : parent.children.emplace_back(Node{name});
}

bool is_barren(const Node& node) {
  return node.kind == Kind::kOther || (node.has_children() && node.children.empty());
}

// Sorts, and forgets all that cannot be an answer, so that a class of whole clones stays small.
void tidy(Node& node) {
  const auto is_named = [&](std::string_view name) {
    return [name](const Node& child) { return child.kind == Kind::kFolder && child.name == name; };
  };
  if (std::any_of(node.children.begin(), node.children.end(), is_named("labs"))) {
    for (const char* ours : {"build", "common", "grader", "solutions", "third-party"}) {
      std::erase_if(node.children, is_named(ours));
    }
  }
  for (Node& child : node.children) {
    if (child.kind != Kind::kFolder) continue;
    tidy(child);
    if (std::all_of(child.children.begin(), child.children.end(), is_barren)) child.children = {};
  }
  std::stable_sort(node.children.begin(), node.children.end(),
                   [](const Node& a, const Node& b) { return a.name < b.name; });
}

class TreeReader {
 public:
  TreeReader(const TextStore& store, const ArchiveLimits& limits)
      : store_(store), limits_(limits) {}

  Node read_path(const fs::path& path, const std::string& name, bool is_top) {
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_symlink(status)) return link_node(name);
    const bool is_wanted = fs::is_regular_file(status) && (is_text(name) || is_archive(name));
    if (!is_wanted && !fs::is_directory(status)) return {name, Kind::kOther};
    if (access(path.c_str(), is_wanted ? R_OK : R_OK | X_OK) != 0) {
      return unreadable(name, "cannot be read: permission denied");
    }
    if (fs::is_directory(status)) return read_folder(path, name);
    if (is_text(name)) {
      return fs::file_size(path) > kLargestSource ? oversized_source(name)
                                                  : source_node(name, read_text(path));
    }
    const uint64_t factor = is_top ? kDownloadFactor : 1;
    Allowance allowance({limits_.bytes * factor, limits_.members * factor});
    return read_archive(path, name, allowance, is_top ? 0 : 1);
  }

 private:
  Node source_node(const std::string& name, std::string_view text) const {
    if (text.find('\0') != std::string_view::npos) {
      return unreadable(name, "holds zero bytes, as a file saved as UTF-16 does: save it as UTF-8");
    }
    return {name, is_header(name) ? Kind::kHeader : Kind::kSource, store_.add(saved_text(text))};
  }

  Node read_folder(const fs::path& path, const std::string& name) {
    Node folder{name};
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      const std::string child = entry.path().filename();
      std::error_code ignored;
      const bool is_results = fs::exists(entry.path() / OutputFolder::kStateName, ignored);
      if (is_litter(child) || is_results) continue;
      folder.children.push_back(read_path(entry.path(), child, false));
    }
    tidy(folder);
    return folder;
  }

  // Depth 0 is the archive on the command line, and depth 1 is one student's.
  Node read_archive(const fs::path& file, const std::string& name, Allowance& allowance,
                    int depth) {
    if (depth > kMaxArchiveDepth) return unreadable(name, "is nested in too many other archives");
    try {
      Node top{name, Kind::kArchive};
      ArchiveReader reader(file);
      while (const auto member = reader.next()) {
        allowance.spend(member->declared_bytes, 1);
        const std::vector<std::string> parts = split_member_path(member->path);
        if (parts.empty() || std::any_of(parts.begin(), parts.end(), is_litter)) continue;
        Node* parent = &top;
        for (size_t i = 0; i + 1 < parts.size(); ++i) parent = &subfolder(*parent, parts[i]);
        if (member->type == fs::file_type::directory) {
          subfolder(*parent, parts.back());
        } else {
          parent->children.push_back(read_member(reader, *member, parts.back(), allowance, depth));
        }
      }
      tidy(top);
      return top;
    } catch (const UnreadableArchive& error) {
      return unreadable(name, error.what());
    }
  }

  Node read_member(ArchiveReader& reader, const ArchiveReader::Member& member,
                   const std::string& name, Allowance& allowance, int depth) {
    if (member.type == fs::file_type::symlink) return link_node(name);
    const bool is_source = is_text(name);
    if (member.type != fs::file_type::regular || !(is_source || is_archive(name))) {
      return {name, Kind::kOther};
    }
    if (is_source && member.declared_bytes > kLargestSource) return oversized_source(name);

    const fs::path copy = spool_.path() / std::to_string(depth);
    spool(reader, member.declared_bytes, allowance, copy);
    if (is_source) return read_path(copy, name, false);
    Allowance own(limits_);
    return read_archive(copy, name, depth == 0 ? own : allowance, depth + 1);
  }

  static void spool(ArchiveReader& reader, uint64_t paid_bytes, Allowance& allowance,
                    const fs::path& file) {
    std::ofstream out(file, std::ios::binary);
    reader.read([&](std::string_view piece) {
      const uint64_t covered = std::min<uint64_t>(paid_bytes, piece.size());
      paid_bytes -= covered;
      allowance.spend(piece.size() - covered, 0);
      out << piece;
    });
    if (!out.flush()) throw std::system_error(errno, std::generic_category(), file.string());
  }

  const TextStore& store_;
  ArchiveLimits limits_;
  TemporaryFolder spool_;
};

}  // namespace

Node read_tree(const fs::path& path, const TextStore& store, const ArchiveLimits& limits) {
  const fs::path real = fs::canonical(path);
  const std::string name = fs::is_directory(real) ? real.filename() : path.filename();
  return TreeReader(store, limits).read_path(real, name, true);
}

}  // namespace warpbook::grader
