#include "progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

namespace warpbook::grader {

ProgressBar::ProgressBar(std::string activity, size_t steps)
    : activity_(std::move(activity)), steps_(steps), on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (steps_ > 0) draw();
}

void ProgressBar::advance() {
  const std::lock_guard lock(mutex_);
  const size_t tenth_before = 10 * done_++ / steps_;
  if (on_terminal_ || 10 * done_ / steps_ != tenth_before) draw();
}

void ProgressBar::draw() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const std::string line = activity_ + " " + progress_text(done_, steps_, elapsed.count());
  if (on_terminal_) {
    fmt::print(stderr, "\r{}\033[K{}", line, done_ == steps_ ? "\n" : "");
  } else {
    fmt::print(stderr, "{}\n", line);
  }
}

std::string progress_text(size_t done, size_t steps, double elapsed_seconds) {
  constexpr size_t kWidth = 20;
  const std::string filled(kWidth * done / steps, '#');
  std::string bar = fmt::format("[{:-<{}}] {}/{}", filled, kWidth, done, steps);
  if (done == 0 || done == steps) return bar;
  const long left = std::lround(elapsed_seconds * (steps - done) / done);
  return fmt::format("{}, {}:{:02} left", bar, left / 60, left % 60);
}

}  // namespace warpbook::grader
