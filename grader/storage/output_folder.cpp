#include "output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <sstream>

#include "system/text.hpp"

namespace warpbook::grader {
namespace {

void set_aside(const fs::path& file) {
  fs::path kept = file;
  for (int number = 1; fs::exists(kept); ++number) {
    kept.replace_filename(
        fmt::format("{}.edited-{}{}", file.stem().string(), number, file.extension().string()));
  }
  fs::rename(file, kept);
  fmt::print(stderr, "{} was edited, so it is kept as {}\n", file.string(), kept.string());
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& path) : path_(fs::absolute(path)) {
  const bool is_free = !fs::exists(path_) || (fs::is_directory(path_) && fs::is_empty(path_));
  if (!is_free && !fs::is_directory(state())) {
    throw InputError(fmt::format(
        "{} holds something that the grader did not write. Give --out a new or empty folder.",
        path.string()));
  }
  fs::create_directories(state() / "written");
  fs::permissions(state(), fs::perms::owner_all);  // It holds the seed and everyone's sources.

  lock_ = Descriptor(open((state() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "lock");
  if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("Another grader is writing to {}.", path.string()));
  }
}

void OutputFolder::write(const fs::path& relative, std::string_view text) const {
  const fs::path file = path_ / relative;
  if (fs::exists(file)) {
    const std::string old = read_text(file);
    if (!fs::exists(receipt(old))) {
      set_aside(file);
    } else if (old == text) {
      return;
    }
  }
  fs::create_directories(file.parent_path());
  accept(text);  // First, so that a run killed in between leaves no stranger.
  write_file(file, text);
}

void OutputFolder::remove_all_but(const std::set<std::string>& files) const {
  const fs::path list = state() / "files";
  std::istringstream earlier(fs::exists(list) ? read_text(list) : "");
  for (std::string name; std::getline(earlier, name);) {
    if (files.contains(name) || !fs::is_regular_file(path_ / name)) continue;
    if (!fs::exists(receipt(read_text(path_ / name)))) continue;
    std::error_code not_empty;
    for (fs::path part = name; !part.empty() && fs::remove(path_ / part, not_empty);) {
      part = part.parent_path();
    }
  }
  write_file(list, fmt::to_string(fmt::join(files, "\n")));
}

fs::path OutputFolder::receipt(std::string_view text) const {
  return state() / "written" / digest(text);
}

}  // namespace warpbook::grader
