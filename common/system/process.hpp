// Child processes that may misbehave. Arguments never pass through a shell.
//
// A process is at fault for the time in which it computes or sleeps, and never for the time in
// which it waits for a core or the disk. So a busy machine changes no mark.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/files.hpp"

namespace warpbook {

struct Limits {
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  double cpu_seconds = kNever;  // of the process and its living descendants
  double wall_seconds = kNever;
  double idle_seconds = kNever;  // in which all of them sleep
  // Time in which a thread has this name counts for a twelfth of cpu_seconds.
  std::string_view excused_thread = {};
};

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment = {};  // NAME=value, added to ours
  fs::path folder = {};                       // empty for ours
  std::vector<int> descriptors = {};          // stay open in the child, under the same numbers
  bool on_terminal = false;                   // shares our input and output, instead of capturing
  size_t kept_output = size_t{1} << 20;
  uint64_t most_output = uint64_t{64} << 20;  // it is stopped once it has printed more
};

struct Ending {
  // kStalled is the limit on the clock, which says nothing of whose fault it is.
  enum class Cause { kExit, kSignal, kTimeLimit, kStalled, kOutputLimit };
  Cause cause = Cause::kExit;
  int code = 0;        // the exit status or the signal
  std::string output;  // the beginning of standard output and error together

  bool succeeded() const { return cause == Cause::kExit && code == 0; }
  // For example "exited with status 3" or "was killed by signal 11 (Segmentation fault)".
  std::string describe() const;
};

// A running child. The destructor kills it, with the children that it started.
class Process {
 public:
  // Throws std::system_error if the program cannot be started.
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // True once `descriptor` has something to read. False if the process ended first, or was
  // stopped for passing a limit, counted from this call: wait() then tells which.
  bool wait_for_input(int descriptor, const Limits& limits);
  Ending wait(const Limits& limits = {});
  const std::string& output();

 private:
  bool has_exited() const;
  void read_output();
  void finish(std::optional<Ending::Cause> forced);

  Command command_;
  pid_t pid_ = 0;
  Descriptor pipe_;
  uint64_t printed_ = 0;
  Ending ending_;
};

// The value of one of our own variables, or "" if it is not set.
std::string environment_variable(const char* name);

// Runs a command to its end.
Ending run_process(const Command& command, const Limits& limits = {});

}  // namespace warpbook
