#include "client/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "compile/compiler.hpp"
#include "course/failure.hpp"
#include "system/text.hpp"
#include "warpsim/control.h"

namespace warpbook {
namespace {

// Code that sleeps for ever is at fault. Code that gets no core for this long is not.
constexpr double kIdlePerCpuSecond = 3;
constexpr double kWallPerCpuSecond = 60;
// Warp instructions in one launch. They limit a kernel in place of time, which would differ from
// machine to machine.
constexpr double kStepsPerSecond = 3e6;
constexpr uint64_t kLargestReport = 256 << 20;

fs::path fresh_report_path(const fs::path& folder) {
  static std::atomic<int> workers = 0;
  return folder / fmt::format("report-{}-{}.json", getpid(), workers++);
}

Descriptor create_window() {
  Descriptor file(memfd_create("window", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create");
  // Sealed, since a worker that shrank it would crash the judge.
  if (ftruncate(file.number(), protocol::kWindowBytes) != 0 ||
      fcntl(file.number(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot size the window");
  }
  return file;
}

std::vector<std::string> warpsim_words(const Launch& launch, const fs::path& report) {
  const double steps = std::min(launch.seconds_per_call * kStepsPerSecond, 1e18);
  // LD_PRELOAD cannot hold a path with a space, but the search path can.
  const std::string search_path = environment_variable("LD_LIBRARY_PATH");
  std::vector<std::string> words{
      "env",
      "--unset=WARPSIM_COMMAND_FOLDER",
      fmt::format("LD_LIBRARY_PATH={}{}{}", (top_folder() / "build/lib").string(),
                  search_path.empty() ? "" : ":", search_path),
      "LD_PRELOAD=libwarpsim.so",
      "WARPSIM_QUIET=1",
      "WARPSIM_REPORT=" + report.string(),
      fmt::format("WARPSIM_MAX_STEPS={:.0f}", steps),
      fmt::format("WARPSIM_MULTIPROCESSORS={}", launch.multiprocessors),
      "WARPSIM_TRACE=0"};
  words.insert(words.end(), launch.warpsim_settings.begin(), launch.warpsim_settings.end());
  return words;
}

const char* advice(const Ending& ending) {
  switch (ending.cause) {
    case Ending::Cause::kExit:
      return "Your function must return to its caller: do not call exit().";
    case Ending::Cause::kTimeLimit:
    case Ending::Cause::kStalled:
      return "Look for an endless loop, or a wait for something that never comes.";
    case Ending::Cause::kOutputLimit:
      return "Look for a print inside an endless loop, or in every thread.";
    case Ending::Cause::kSignal:
      break;
  }
  if (ending.code == SIGFPE) return "Look for an integer division by zero in host code.";
  if (ending.code == SIGXFSZ) return "An exercise has no need to write files.";
  if (ending.code == SIGABRT) return "An assertion failed, or an exception was not caught.";
  return "Look for a bad pointer in host code. The host cannot dereference a device pointer.";
}

}  // namespace

bool tells_of_no_memory(std::string_view message) {
  return message.find("out of memory") != std::string_view::npos;
}

void Worker::Unmap::operator()(std::byte* window) const {
  munmap(window, protocol::kWindowBytes);
}

Worker::Worker(const Program& program, const Launch& launch)
    : program_(program), launch_(launch), report_(fresh_report_path(program.folder)) {
  restart();
}

void Worker::restart() {
  process_.reset();
  const Descriptor window = create_window();
  void* const mapped =
      mmap(nullptr, protocol::kWindowBytes, PROT_READ | PROT_WRITE, MAP_SHARED, window.number(), 0);
  if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  window_.reset(static_cast<std::byte*>(mapped));

  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  socket_ = Descriptor(ends[0], "socketpair");
  const Descriptor workers_end(ends[1], "socketpair");

  Command command{.arguments = launch_.sandbox,
                  .folder = program_.folder,
                  .descriptors = {workers_end.number(), window.number()},
                  .on_terminal = !launch_.tool.empty(),
                  .kept_output = 8192,
                  .most_output = 16 << 20};
  std::vector<std::string>& words = command.arguments;
  const std::vector<std::string> host =
      launch_.on_gpu ? launch_.tool : warpsim_words(launch_, report_);
  words.insert(words.end(), host.begin(), host.end());
  words.insert(words.end(),
               {"./" + program_.executable.filename().string(),
                std::to_string(workers_end.number()), std::to_string(window.number())});
  process_.emplace(command);
}

std::optional<protocol::Reply> Worker::try_exchange(const protocol::Request& request) {
  const Limits limits{launch_.seconds_per_call, launch_.seconds_per_call * kWallPerCpuSecond,
                      launch_.seconds_per_call * kIdlePerCpuSecond, WARPSIM_LAUNCH_THREAD};
  send(socket_.number(), &request, sizeof request, MSG_NOSIGNAL | MSG_DONTWAIT);
  protocol::Reply reply;
  if (process_->wait_for_input(socket_.number(), limits) &&
      recv(socket_.number(), &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply) {
    reply.message.back() = '\0';
    return reply;
  }
  process_->wait(limits);
  return std::nullopt;
}

protocol::Reply Worker::exchange(const protocol::Request& request) {
  const std::optional<protocol::Reply> reply = try_exchange(request);
  if (!reply) throw Failure(explain_silence(request));
  const std::string file = program_.source.filename();
  const std::string message =
      first_lines(without_folder(reply->message.data(), program_.source), 4);
  switch (reply->outcome) {
    case protocol::Outcome::kDone:
      return *reply;
    case protocol::Outcome::kNotStarted:
      throw Unstarted(fmt::format("{}:{} still calls todo()", file, first_line(message)));
    case protocol::Outcome::kMissingFunction:
      throw MissingFunction(fmt::format(
          "{} is not defined\n{} must define it with exactly the signature in the lab's header, "
          "outside any namespace.",
          request.name.data(), file));
    default:
      break;
  }
  using protocol::Operation;
  const auto is_one_of = [&](std::initializer_list<Operation> operations) {
    return std::find(operations.begin(), operations.end(), request.operation) != operations.end();
  };
  if (is_one_of({Operation::kAllocate, Operation::kTimeCopy}) && tells_of_no_memory(message)) {
    throw OutOfMemory("the device has too little free memory for this case\n" + message);
  }
  // These run none of the student's code, so a machine in trouble is the likely cause.
  if (is_one_of({Operation::kGetStream, Operation::kTimeCopy, Operation::kLoadPeer,
                 Operation::kFreeMemory})) {
    throw std::runtime_error("the device could not be set up\n" + message);
  }
  throw Failure(message);
}

std::string Worker::explain_silence(const protocol::Request& request) {
  const Ending ending = process_->wait();
  // The shell's statuses for a program that could not be started at all.
  const bool never_ran = request.operation == protocol::Operation::kGetStream &&
                         ending.cause == Ending::Cause::kExit && ending.code >= 126;
  const bool was_ended_from_outside =
      ending.cause == Ending::Cause::kSignal && (ending.code == SIGKILL || ending.code == SIGTERM);
  if (never_ran || was_ended_from_outside) {
    throw std::runtime_error(fmt::format("the worker {}, perhaps for lack of memory\n{}",
                                         ending.describe(), first_lines(ending.output, 5)));
  }
  if (ending.cause == Ending::Cause::kStalled) {
    throw std::runtime_error("the worker " + ending.describe());
  }
  const bool in_call = request.operation == protocol::Operation::kCall ||
                       request.operation == protocol::Operation::kTimeOneCall ||
                       request.operation == protocol::Operation::kTimeCall;
  // The status is then the tool's, and the user may simply have quit the debugger.
  if (!launch_.tool.empty()) return launch_.tool.front() + " ended before the case did";
  const bool crashed = ending.cause == Ending::Cause::kSignal;
  return fmt::format("{}{} {}\n{}", crashed ? "crashed: " : "",
                     in_call ? request.name.data() : "the program", ending.describe(),
                     advice(ending));
}

Activity Worker::take_activity() {
  if (on_gpu()) return {};
  const bool has_flushed =
      try_exchange({.operation = protocol::Operation::kFlushReport}).has_value();
  if (!fs::exists(report_)) {
    // A worker that has died is explained by its call. A living one has just written the file.
    if (has_flushed)
      throw std::runtime_error("warpsim's report is missing, so nothing was checked");
    return {};
  }
  std::string report = read_text(report_, kLargestReport);
  fs::remove(report_);
  return parse_activity(std::move(report), program_.source, program_.linked_sources);
}

Ending Worker::close() {
  socket_ = Descriptor();
  return process_->wait();
}

}  // namespace warpbook
