#include "output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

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
  if (fs::exists(file) && !fs::exists(receipt(read_text(file)))) set_aside(file);
  fs::create_directories(file.parent_path());
  write_file(receipt(text), "");  // First, so that a run killed in between leaves no stranger.
  write_file(file, text);
}

fs::path OutputFolder::receipt(std::string_view text) const {
  return state() / "written" / digest(text);
}

}  // namespace warpbook::grader
