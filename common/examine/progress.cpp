#include "examine/progress.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compile/program.hpp"

namespace warpbook {

Progress::Progress(const Lab& lab, const Exercise& exercise, const Options& options)
    : folder_(work_folder(lab, exercise, options)),
      source_(joined_text(own_files(source_file(lab, exercise, options)))),
      hint_count_(exercise.hints.size()) {}

void Progress::record(const Verdict& verdict) const {
  fs::create_directories(folder_);
  write_file(folder_ / "verdict.json", to_json_text(verdict));
  write_file(folder_ / "judged.txt", source_);
}

std::optional<Verdict> Progress::last_verdict() const {
  if (!fs::exists(folder_ / "verdict.json")) return std::nullopt;
  return nlohmann::json::parse(read_text(folder_ / "verdict.json")).get<Verdict>();
}

bool Progress::has_passed() const {
  const std::optional<Verdict> verdict = last_verdict();
  return verdict && verdict->status == Status::kPassed;
}

bool Progress::has_changed() const {
  return text_if_readable(folder_ / "judged.txt") != source_;
}

size_t Progress::take_hint() const {
  const size_t count = std::min(text_if_readable(folder_ / "hints").size() + 1, hint_count_);
  fs::create_directories(folder_);
  write_file(folder_ / "hints", std::string(count, '|'));
  return count;
}

}  // namespace warpbook
