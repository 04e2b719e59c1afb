// `make watch`. It compares the files' contents, which works however an editor saves, and on the
// shared folders of WSL and containers, where the kernel sends no notice of a change.
#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <map>
#include <thread>

#include "compile/program.hpp"
#include "judge/commands.hpp"

namespace warpbook {
namespace {

constexpr std::chrono::milliseconds kPollInterval{200};

void check_once(Invocation invocation, const Exercise& exercise) {
  invocation.exercise = exercise.name;
  run_command(invocation);
  fmt::print("\nWatching for a saved file. Ctrl-C ends it.\n\n");
  std::fflush(stdout);
}

}  // namespace

int watch_command(const Invocation& invocation) {
  const auto text_of = [&](const Exercise* exercise) {
    return joined_text(own_files(source_file(invocation.lab, *exercise, invocation.options)));
  };
  std::map<const Exercise*, std::string> seen;
  for (const Exercise* exercise : invocation.chosen()) seen[exercise] = text_of(exercise);
  check_once(invocation, invocation.current());

  while (true) {
    std::this_thread::sleep_for(kPollInterval);
    for (auto& [exercise, old_text] : seen) {
      std::string text = text_of(exercise);
      if (text.empty() || text == old_text) continue;
      old_text = std::move(text);
      check_once(invocation, *exercise);
    }
  }
}

}  // namespace warpbook
