#include "own_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compile/tokens.hpp"
#include "names.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

// Against a chain of headers that would take long to follow.
constexpr size_t kMostHeaders = 100;

class Bundler {
 public:
  Bundler(const std::vector<HandedFile>& files, const std::set<std::string>& given,
          const TextStore& store)
      : files_(files), given_(given), store_(store) {}

  Bundle run(const HandedFile& source) {
    result_.source = with_new_names(source);
    return std::move(result_);
  }

 private:
  std::string with_new_names(const HandedFile& file) {
    result_.used.push_back(&file);
    const std::string text = store_.read(file.node->source_id);
    std::string renamed;
    size_t copied = 0;
    for (const Include& include : includes_of(text)) {
      const fs::path name = replace_all(include.name, "\\", "/");
      if (name.empty() || name.is_absolute() || given_.contains(name.lexically_normal())) continue;
      const bool has_quotes = text[include.offset] == '"';
      const HandedFile* header = find(file, name, has_quotes);
      if (header == nullptr) {
        if (has_quotes) result_.missing.push_back(include.name);
        continue;
      }
      renamed += text.substr(copied, include.offset - copied) + '"' + add(*header) + '"';
      copied = include.end;
    }
    return renamed + text.substr(copied);
  }

  // The file at that very path, or else the one that has that name anywhere.
  const HandedFile* find(const HandedFile& from, const fs::path& name, bool may_have_moved) {
    const fs::path expected = (from.path.parent_path() / name).lexically_normal();
    std::vector<const HandedFile*> found;
    for (const HandedFile& file : files_) {
      if (file.node->source_id.empty() && file.node->problem.empty()) continue;
      if (file.path == expected) {
        found = {&file};
        break;
      }
      const bool has_name = as_written(file.node->name) == as_written(name.filename());
      if (has_name && may_have_moved) found.push_back(&file);
    }
    for (const HandedFile* file : found) {
      if (file->node->source_id.empty()) {
        result_.doubt = fmt::format("{} {}.", file->path.string(), file->node->problem);
      } else if (file->node->source_id != found.front()->node->source_id) {
        result_.doubt = fmt::format("{} includes {}, and that may be {} or {}. Keep one of them.",
                                    from.path.string(), name.string(), found.front()->path.string(),
                                    file->path.string());
      }
    }
    return found.empty() || !result_.doubt.empty() ? nullptr : found.front();
  }

  // Returns its name in the bundle, which is all in one folder.
  std::string add(const HandedFile& header) {
    if (const auto known = names_.find(&header); known != names_.end()) return known->second;
    std::string name = header.node->name;
    std::replace_if(
        name.begin(), name.end(),
        [](unsigned char letter) { return letter < ' ' || letter == '"'; }, '_');
    // An exercise's file is written under its own name.
    while (result_.headers.contains(name) || name.ends_with(".cu")) name += ".h";
    names_[&header] = name;
    result_.headers[name] = "";
    if (names_.size() > kMostHeaders) {
      result_.doubt = fmt::format("An answer includes more than {} headers.", kMostHeaders);
    } else {
      result_.headers[name] = with_new_names(header);
    }
    return name;
  }

  const std::vector<HandedFile>& files_;
  const std::set<std::string>& given_;
  const TextStore& store_;
  std::map<const HandedFile*, std::string> names_;
  Bundle result_;
};

}  // namespace

Bundle bundle(const HandedFile& source, const std::vector<HandedFile>& files,
              const std::set<std::string>& given, const TextStore& store) {
  return Bundler(files, given, store).run(source);
}

}  // namespace warpbook::grader
