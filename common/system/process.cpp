#include "system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>
#include <utility>

namespace warpbook {
namespace {

constexpr int kPollMilliseconds = 10;

std::pair<Descriptor, Descriptor> open_pipe() {
  std::array<int, 2> ends{-1, -1};
  const int status = pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(status < 0 ? status : ends[0], "pipe"), Descriptor(ends[1], "pipe")};
}

std::vector<char*> as_c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::transform(strings.begin(), strings.end(), pointers.begin(),
                 [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

std::vector<std::string> merged_environment(const std::vector<std::string>& additions) {
  std::vector<std::string> merged = additions;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& added) { return added.starts_with(name); };
    if (std::none_of(additions.begin(), additions.end(), sets_it)) merged.emplace_back(*entry);
  }
  return merged;
}

// Runs between fork and exec, where another thread may hold malloc's lock: it must not allocate.
void become(const Command& command, int output, char** arguments, char** environment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  if (!command.on_terminal) {
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  for (const int descriptor : command.descriptors) fcntl(descriptor, F_SETFD, 0);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
    execvpe(arguments[0], arguments, environment);
  }
}

struct Usage {
  double cpu_seconds = 0;
  bool is_asleep = true;  // as opposed to running, ready to run, stopped or waiting for the disk
  std::vector<std::string> thread_names = {};
};

// A sandbox runs the real program as its child or grandchild, so those count too.
void add_family(pid_t pid, Usage& usage) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &used);
  usage.cpu_seconds += static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  std::error_code ended;
  for (fs::directory_iterator thread(fmt::format("/proc/{}/task", pid), ended);
       !ended && thread != fs::directory_iterator(); thread.increment(ended)) {
    std::string facts;
    std::getline(std::ifstream(thread->path() / "stat"), facts, '\0');
    const size_t state = facts.rfind(") ");
    if (state == std::string::npos) continue;
    usage.is_asleep &= std::strchr("SZ", facts[state + 2]) != nullptr;
    const size_t name = facts.find('(') + 1;
    usage.thread_names.push_back(facts.substr(name, state - name));
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) add_family(child, usage);
  }
}

// Walking /proc costs more than most waits last, so it starts late and reads seldom.
class TimeMeter {
 public:
  explicit TimeMeter(pid_t pid) : pid_(pid) {}

  bool is_past(const Limits& limits, double seconds_waited) {
    constexpr double kInterval = 0.25;
    if (seconds_waited < read_at_ + kInterval) return false;
    Usage usage;
    add_family(pid_, usage);
    const double since = usage.cpu_seconds - std::exchange(last_reading_, usage.cpu_seconds);
    const bool is_excused = !limits.excused_thread.empty() &&
                            std::ranges::count(usage.thread_names, limits.excused_thread) > 0;
    if (std::exchange(read_at_, seconds_waited) != 0)
      cpu_seconds_ += is_excused ? since / 12 : since;
    // Not the time since the last reading, for most of which we may have been held up ourselves.
    if (usage.is_asleep) idle_seconds_ += kInterval;
    return cpu_seconds_ > limits.cpu_seconds || idle_seconds_ > limits.idle_seconds;
  }

 private:
  pid_t pid_;
  double read_at_ = 0;
  double last_reading_ = 0;
  double cpu_seconds_ = 0;
  double idle_seconds_ = 0;
};

}  // namespace

std::string Ending::describe() const {
  switch (cause) {
    case Cause::kExit:
      return fmt::format("exited with status {}", code);
    case Cause::kSignal:
      return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case Cause::kTimeLimit:
      return "was stopped at the time limit";
    case Cause::kStalled:
      return "was stopped after a long wait, perhaps because the machine is overloaded";
    case Cause::kOutputLimit:
      return "was stopped for printing too much";
  }
  return {};
}

Process::Process(const Command& command) : command_(command) {
  const std::vector<std::string> variables = merged_environment(command.environment);
  std::vector<char*> arguments = as_c_strings(command.arguments);
  std::vector<char*> environment = as_c_strings(variables);
  auto [output_reader, output_writer] = open_pipe();
  auto [error_reader, error_writer] = open_pipe();

  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid_ == 0) {
    become(command, output_writer.number(), arguments.data(), environment.data());
    const int error = errno;
    _exit(write(error_writer.number(), &error, sizeof error) < 0 ? 126 : 127);
  }

  pipe_ = std::move(output_reader);
  fcntl(pipe_.number(), F_SETFL, O_NONBLOCK);
  // A successful exec closes the child's end of this pipe, so the read then returns nothing.
  error_writer = Descriptor();
  int error = 0;
  if (read(error_reader.number(), &error, sizeof error) > 0) {
    finish(std::nullopt);
    throw std::system_error(error, std::generic_category(), "cannot run " + command.arguments[0]);
  }
}

Process::~Process() {
  if (pid_ != 0) finish(std::nullopt);
}

bool Process::wait_for_input(int descriptor, const Limits& limits) {
  const auto started = std::chrono::steady_clock::now();
  TimeMeter meter(pid_);
  while (pid_ != 0) {
    std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {pipe_.number(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), kPollMilliseconds);
    read_output();
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - started;
    if (printed_ > command_.most_output) {
      finish(Ending::Cause::kOutputLimit);
    } else if ((watched[0].revents & POLLIN) != 0) {
      return true;
    } else if (has_exited()) {
      finish(std::nullopt);
    } else if (meter.is_past(limits, waited.count())) {
      finish(Ending::Cause::kTimeLimit);
    } else if (waited.count() > limits.wall_seconds) {
      finish(Ending::Cause::kStalled);
    }
  }
  return false;
}

Ending Process::wait(const Limits& limits) {
  wait_for_input(-1, limits);
  return ending_;
}

const std::string& Process::output() {
  read_output();
  return ending_.output;
}

// Leaves the child unreaped, so that its number cannot be reused before its group is killed.
bool Process::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void Process::read_output() {
  // One read empties a pipe of the default size. A loop would never end on an endless printer.
  std::array<char, 65536> chunk;
  const ssize_t count = pipe_.number() < 0 ? -1 : read(pipe_.number(), chunk.data(), chunk.size());
  if (count == 0) pipe_ = Descriptor();
  if (count <= 0) return;
  printed_ += count;
  const size_t room = command_.kept_output - ending_.output.size();
  ending_.output.append(chunk.data(), std::min<size_t>(count, room));
}

void Process::finish(std::optional<Ending::Cause> forced) {
  if (!command_.on_terminal) kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  read_output();
  const bool exited = WIFEXITED(status);
  ending_.cause = forced.value_or(exited ? Ending::Cause::kExit : Ending::Cause::kSignal);
  ending_.code = exited ? WEXITSTATUS(status) : WTERMSIG(status);
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

Ending run_process(const Command& command, const Limits& limits) {
  return Process(command).wait(limits);
}

}  // namespace warpbook
