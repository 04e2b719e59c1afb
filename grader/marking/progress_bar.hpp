#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace warpbook::grader {

// Shows on standard error how far a batch of steps has come, and how long the rest will take: a bar
// on a terminal, and a line for each tenth in a log.
class ProgressBar {
 public:
  ProgressBar(std::string activity, size_t steps);

  // Counts one more step as done. Any thread may call it.
  void advance();

 private:
  void draw() const;

  std::string activity_;
  size_t steps_;
  size_t done_ = 0;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

// Such as "[######--------------] 30/100, 2:20 left", if the rest goes at the pace so far.
std::string progress_text(size_t done, size_t steps, double elapsed_seconds);

}  // namespace warpbook::grader
