#include "tree.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>

#include "archive.hpp"
#include "compile/own_files.hpp"
#include "names.hpp"
#include "platform_names.hpp"
#include "storage/output_folder.hpp"
#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

using Kind = Node::Kind;

constexpr int kMaxArchiveDepth = 4;
constexpr uint64_t kDownloadFactor = 64;
constexpr int kMembersToTellDownload = 8;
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

// In a copy of the workbook, these stand beside labs/ and hold nothing of the student's.
bool is_ours(std::string_view name) {
  return is_among(
      name, std::initializer_list<const char*>{"build", "common", "docs", "grader", "prebuilt",
                                               "slides", "solutions", "third-party"});
}

void tidy(Node& node) {
  const auto is_labs = [](const Node& child) {
    return child.kind == Kind::kFolder && child.name == "labs";
  };
  if (std::any_of(node.children.begin(), node.children.end(), is_labs)) {
    std::erase_if(node.children, [](const Node& child) {
      return child.kind == Kind::kFolder && is_ours(child.name);
    });
  }
  for (Node& child : node.children) {
    if (child.kind == Kind::kFolder) tidy(child);
  }
  std::stable_sort(node.children.begin(), node.children.end(),
                   [](const Node& a, const Node& b) { return a.name < b.name; });
}

std::string head_of(const fs::path& file, size_t most) {
  std::string head(std::min<uint64_t>(most, fs::file_size(file)), '\0');
  std::ifstream(file, std::ios::binary)
      .read(head.data(), static_cast<std::streamsize>(head.size()));
  return head;
}

// Its first members tell, as a platform names every one.
bool is_download(const fs::path& file) try {
  ArchiveReader reader(file);
  for (int count = 0; count < kMembersToTellDownload; ++count) {
    const auto member = reader.next();
    if (!member) break;
    const fs::path path = member->path;
    if (std::any_of(path.begin(), path.end(), is_platform_name)) return true;
  }
  return false;
} catch (const UnreadableArchive&) {
  return false;
}

class TreeReader {
 public:
  TreeReader(const TextStore& store, const ArchiveLimits& limits)
      : store_(store), limits_(limits) {}

  // `level` is 0 for the path on the command line, and 1 for its entries.
  Node read_path(const fs::path& path, const std::string& name, int level) {
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_symlink(status)) return link_node(name);
    const bool is_folder = fs::is_directory(status);
    if (!is_folder && !fs::is_regular_file(status)) return {name, Kind::kOther};
    if (access(path.c_str(), is_folder ? R_OK | X_OK : R_OK) != 0) {
      return unreadable(name, "cannot be read: permission denied");
    }
    Node node = is_folder ? read_folder(path, name, level) : read_file(path, name, level);
    node.on_disk = path;
    return node;
  }

 private:
  Node read_file(const fs::path& path, const std::string& name, int level) {
    const std::string head = head_of(path, kLargestSource + 1);
    if (!begins_archive(head)) return plain_file(name, head);
    const bool is_whole_class = level == 0 || (level == 1 && is_download(path));
    const uint64_t factor = is_whole_class ? kDownloadFactor : 1;
    Allowance allowance({limits_.bytes * factor, limits_.members * factor});
    return read_archive(path, name, allowance, is_whole_class ? 0 : 1);
  }

  // `head` is the whole file, unless it is longer than kLargestSource.
  Node plain_file(const std::string& name, const std::string& head) const {
    const bool is_oversized = head.size() > kLargestSource;
    if (is_text(name)) {
      if (is_oversized) return oversized_source(name);
      if (head.find('\0') != std::string::npos) {
        return unreadable(name,
                          "holds zero bytes, as a file saved as UTF-16 does: save it as UTF-8");
      }
      return {name, is_header(name) ? Kind::kHeader : Kind::kSource, store_.add(saved_text(head))};
    }
    const std::string text = saved_text(as_utf8(head));
    const bool is_wanted =
        is_answers_file(name) || holds(text, "__global__") || holds(text, "#include");
    if (is_wanted && !is_oversized && text.find('\0') == std::string::npos) {
      return {name, Kind::kText, store_.add(text)};
    }
    if (is_archive(name)) return unreadable(name, "cannot be read as an archive: it is not one");
    // A student may have typed answers into a lab's own README.md.
    const std::string source_id = name == "README.md" ? store_.add(text) : "";
    return {.name = name, .kind = Kind::kOther, .source_id = source_id, .digest = digest(head)};
  }

  Node read_folder(const fs::path& path, const std::string& name, int level) {
    Node folder{name};
    std::error_code ignored;
    const bool is_workbook = fs::is_directory(path / "labs", ignored);
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      const std::string child = entry.path().filename();
      const bool is_results = fs::exists(entry.path() / OutputFolder::kStateName, ignored);
      if (is_litter(child) || is_results || (is_workbook && is_ours(child))) continue;
      folder.children.push_back(read_path(entry.path(), child, level + 1));
    }
    tidy(folder);
    return folder;
  }

  // Depth 0 is a whole class's archive, and depth 1 is one student's.
  Node read_archive(const fs::path& file, const std::string& name, Allowance& allowance,
                    int depth) {
    if (depth > kMaxArchiveDepth) return unreadable(name, "is nested in too many other archives");
    try {
      Node top{name, Kind::kArchive};
      ArchiveReader reader(file);
      while (const auto member = reader.next()) {
        allowance.spend(member->declared_bytes, 1);
        if (member->path.empty()) {
          const std::string inner = fs::path(name).stem();  // Such as 3_tree.cu of 3_tree.cu.gz.
          return read_member(reader, *member, is_text(inner) ? inner : name, allowance, depth);
        }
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
      // A spreadsheet or a Word document is a zip file too.
      return is_archive(name) || top.has_work()
                 ? top
                 : Node{.name = name,
                        .kind = Kind::kOther,
                        .digest = digest(head_of(file, kLargestSource))};
    } catch (const UnreadableArchive& error) {
      return {.name = name, .kind = Kind::kUnreadable, .problem = error.what()};
    }
  }

  Node read_member(ArchiveReader& reader, const ArchiveReader::Member& member,
                   const std::string& name, Allowance& allowance, int depth) {
    if (member.type == fs::file_type::symlink) return link_node(name);
    if (member.type != fs::file_type::regular) return {name, Kind::kOther};
    uint64_t paid_bytes = member.declared_bytes;
    const auto next_piece = [&] {
      std::string piece = reader.read(kLargestSource + 1);
      const uint64_t covered = std::min<uint64_t>(paid_bytes, piece.size());
      paid_bytes -= covered;
      allowance.spend(piece.size() - covered, 0);
      return piece;
    };
    std::string piece = next_piece();
    if (!begins_archive(piece)) return plain_file(name, piece);

    const fs::path copy = spool_.path() / std::to_string(depth);
    std::ofstream out(copy, std::ios::binary);
    for (; !piece.empty(); piece = next_piece()) out << piece;
    if (!out.flush()) throw std::system_error(errno, std::generic_category(), copy.string());
    Allowance own(limits_);
    return read_archive(copy, name, depth == 0 ? own : allowance, depth + 1);
  }

  const TextStore& store_;
  ArchiveLimits limits_;
  TemporaryFolder spool_;
};

}  // namespace

bool Node::has_work() const {
  if (!has_children()) return kind != Kind::kOther;
  return std::any_of(children.begin(), children.end(), std::mem_fn(&Node::has_work));
}

Node read_tree(const fs::path& path, const TextStore& store, const ArchiveLimits& limits) {
  const fs::path real = fs::canonical(path);
  const std::string name = fs::is_directory(real) ? real.filename() : path.filename();
  return TreeReader(store, limits).read_path(real, name, 0);
}

}  // namespace warpbook::grader
