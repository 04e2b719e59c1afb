// Runs a command on a student's behalf: the compiler, or the program that it made. It confines the
// command, watches it from outside, and stops it when its processes together hold too much
// memory or disk. It ends as the command did, so the judge need not know that it is there. Usage:
// warden bubblewrap|user sim|gpu WORK MEMORY_MIB PROCESSES DISK_MIB COMMAND...
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "filter.hpp"
#include "policy.hpp"
#include "usage.hpp"

namespace warpbook::warden {
namespace {

constexpr int kCannotRun = 126;
constexpr timespec kInterval{.tv_sec = 0, .tv_nsec = 100'000'000};

[[noreturn]] void die_by(int signal) {
  sigset_t none;
  sigemptyset(&none);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  _exit(128 + signal);
}

[[noreturn]] void end_like(int status, const Confinement& confinement) {
  if (WIFSIGNALED(status)) die_by(WTERMSIG(status));
  // bwrap turns a fatal signal into an exit status. The judge explains signals, so turn it back.
  for (const int signal : {SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGTERM, SIGXFSZ}) {
    if (confinement.in_bubblewrap && WEXITSTATUS(status) == 128 + signal) die_by(signal);
  }
  _exit(WEXITSTATUS(status));
}

// The judge kills the whole process group as soon as this process has ended.
void stop_if_past(uint64_t bytes, uint64_t limit_mib, const char* what, int signal) {
  if (bytes >> 20 <= limit_mib) return;
  std::fprintf(stderr, "Stopped for using more than %ju MiB of %s.\n", uintmax_t{limit_mib}, what);
  die_by(signal);
}

[[noreturn]] void become(char** command, const Confinement& confinement, const sigset_t& blocked) {
  sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
  if (confinement.in_bubblewrap || forbid_network_and_detaching()) {
    execvp(command[0], command);
    std::perror(command[0]);
  } else {
    std::perror("seccomp");
  }
  _exit(kCannotRun);
}

[[noreturn]] void supervise(char** command, const Confinement& confinement) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // If the judge is killed, the group is ours to end.
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans stay our descendants, and so are still counted.

  const pid_t child = fork();
  if (child == 0) become(command, confinement, awaited);
  if (child < 0) die_by(SIGKILL);  // The judge takes that for the machine's fault.
  for (;;) {
    if (sigtimedwait(&awaited, nullptr, &kInterval) == SIGTERM) kill(0, SIGKILL);
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) end_like(status, confinement);
    }
    stop_if_past(memory_of_descendants(), confinement.memory_mib, "memory", SIGABRT);
    stop_if_past(storage_of_descendants(confinement.work.c_str()), confinement.disk_mib, "disk",
                 SIGXFSZ);
  }
}

}  // namespace
}  // namespace warpbook::warden

int main(int argc, char** argv) try {
  using namespace warpbook::warden;
  if (argc < 8) throw std::runtime_error("only the grader should start this program");
  const Confinement confinement{.in_bubblewrap = std::string_view(argv[1]) == "bubblewrap",
                                .sees_gpu = std::string_view(argv[2]) == "gpu",
                                .work = argv[3],
                                .memory_mib = std::stoull(argv[4]),
                                .processes = std::stoull(argv[5]),
                                .disk_mib = std::stoull(argv[6])};
  std::vector<std::string> words = prepare(confinement);
  std::vector<char*> command;
  for (std::string& word : words) command.push_back(word.data());
  command.insert(command.end(), argv + 7, argv + argc + 1);  // With the null pointer at its end.
  supervise(command.data(), confinement);
} catch (const std::exception& error) {
  std::fprintf(stderr, "warden: %s\n", error.what());
  return warpbook::warden::kCannotRun;
}
