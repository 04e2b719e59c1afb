// What a confined command can and cannot do, tried with the shell, which needs no compiling.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <iterator>

#include "course/lab.hpp"
#include "marking/sandbox.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

constexpr Quota kSmallQuota{.memory_mib = 512, .processes = 64, .disk_mib = 1};

// Where this machine does not offer that isolation, it gives nothing and the test is skipped.
std::optional<Sandbox> sandbox_if_offered(const std::string& isolation) {
  const std::vector<std::string> trial =
      isolation == "user"
          ? std::vector<std::string>{"setpriv", "--reuid=61184", "ls", top_folder() / "common"}
          : std::vector<std::string>{"bwrap", "--unshare-pid", "--unshare-net", "--ro-bind", "/",
                                     "/",     "--proc",        "/proc",         "true"};
  if (run_process({trial}).succeeded()) return Sandbox(top_folder(), isolation, kSmallQuota);
  testing::skip("isolation by " + isolation + " does not work here");
  return std::nullopt;
}

Ending run_confined(const Sandbox& sandbox, const std::string& script, double cpu_seconds = 10) {
  const TemporaryFolder work;
  Command command{sandbox.prefix(work.path(), Pass::kWarpsim), {"COURSE_SECRET=hush"}};
  command.arguments.insert(command.arguments.end(), {"bash", "-c", script});
  return run_process(command, {.cpu_seconds = cpu_seconds, .wall_seconds = 120});
}

// A port of our own on loopback, for confined code to fail to reach.
struct Listener {
  Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"};
  int port = 0;

  Listener() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    REQUIRE(bind(socket.number(), generic, size) == 0);
    REQUIRE(listen(socket.number(), 4) == 0);
    REQUIRE(getsockname(socket.number(), generic, &size) == 0);
    port = ntohs(address.sin_port);
  }
};

void check_limits(const std::string& isolation) {
  const std::optional<Sandbox> sandbox = sandbox_if_offered(isolation);
  if (!sandbox) return;
  const auto run = [&](const std::string& script) { return run_confined(*sandbox, script); };

  CHECK(run("echo kept > file && cat file").output == "kept\n");
  CHECK(run_confined(*sandbox, "ulimit -t 5; while :; do :; done", 0.5).cause ==
        Ending::Cause::kTimeLimit);
  CHECK(run("exit 3").describe() == "exited with status 3");
  CHECK_THAT(run("kill -SEGV $$").describe(), mentions("signal 11"));
  CHECK_THAT(run("env; cat /proc/1/environ").output, !mentions("hush"));
  CHECK(run("head -c 2M /dev/zero > big; [ $(stat -c %s big) = 1048576 ]").succeeded());
  CHECK_THAT(run("for i in a b c d; do head -c 900K /dev/zero > $i; done; sleep 60").output,
             mentions("more than 1 MiB of disk"));
  CHECK_THAT(run("for i in 3 4 5; do eval exec \"$i>f\"; rm f; head -c 900K /dev/zero >&$i; done;"
                 "sleep 60; :")
                 .output,
             mentions("more than 1 MiB of disk"));
  CHECK_THAT(run("for i in 1 2; do dd if=/dev/zero bs=300M | sleep 60 & done; wait").output,
             mentions("more than 512 MiB of memory"));
  CHECK(run("dd if=/dev/zero of=/dev/null bs=8M count=1").succeeded());
  CHECK_THAT(run("dd if=/dev/zero of=/dev/null bs=600M count=1").output, mentions("memory"));
  CHECK_THAT(run("exec sh -c 'for i in $(seq 80); do sleep 60 & done'").output, mentions("fork"));

  const Listener listener;
  const std::string connect = "exec 3<>/dev/tcp/127.0.0.1/" + std::to_string(listener.port);
  CHECK(run_process({{"bash", "-c", connect}}).succeeded());
  CHECK_FALSE(run(connect).succeeded());
  if (isolation == "user") CHECK_THAT(run("setsid --wait true").output, mentions("not permitted"));

  const TemporaryFolder classmate;
  write_file(classmate.path() / "3_tree.cu", "mine");
  CHECK_FALSE(sandbox->can_read(classmate.path() / "3_tree.cu"));
  CHECK(sandbox->can_read(top_folder() / "common/device/check.hpp"));
}

}  // namespace

TEST_CASE("Under bubblewrap, code works in its own folder and within its limits") {
  check_limits("bubblewrap");
}

TEST_CASE("As another user, code works in its own folder and within its limits") {
  check_limits("user");
}

TEST_CASE("Under bubblewrap there are no solutions, no network and nothing else to write to") {
  const std::optional<Sandbox> sandbox = sandbox_if_offered("bubblewrap");
  if (!sandbox) return;
  for (const char* secret : {"solutions", "grader/mistakes", "build/obj/grader"}) {
    CHECK_FALSE(sandbox->can_read(top_folder() / secret));
  }
  const std::string exercise = "02-reductions/3_tree.cu";
  const fs::path seen = top_folder() / "labs" / exercise;
  struct stat skeleton {};
  REQUIRE(stat((top_folder() / "build/skeletons" / exercise).c_str(), &skeleton) == 0);
  CHECK(run_confined(*sandbox, "stat --printf %i " + quoted_for_shell(seen)).output ==
        std::to_string(skeleton.st_ino));
  CHECK(run_confined(*sandbox, "grep -c : /proc/net/dev").output == "1\n");  // Loopback alone.
  const std::string find_writable =
      "find / -maxdepth 5 -regex '/proc\\|/usr\\|/dev/pts' -prune -o -type d -writable -print";
  CHECK(run_confined(*sandbox, find_writable + " 2>&- | grep -cvx \"$PWD\"").output == "0\n");
}

TEST_CASE("Under bubblewrap only the GPU's pass sees the files of a driver, MIG and WSL 2") {
  const std::optional<Sandbox> sandbox = sandbox_if_offered("bubblewrap");
  if (!sandbox) return;
  const std::vector<std::string> files{"/dev/nvidiactl",  "/dev/nvidia0",
                                       "/dev/nvidia-uvm", "/dev/nvidia-caps/nvidia-cap12",
                                       "/dev/dxg",        "/sys/module/nvidia/initstate"};
  // An outer mount namespace, in which /dev/null stands in for each of them.
  std::vector<std::string> machine{"bwrap", "--dev-bind", "/",       "/",
                                   "--dev", "/dev",       "--tmpfs", "/sys"};
  for (const fs::path file : files) {
    machine.insert(machine.end(), {"--dir", file.parent_path(), "--dev-bind", "/dev/null", file});
  }
  const auto can_run = [&](Pass pass, const std::string& script) {
    const TemporaryFolder work;
    Command command{machine};
    std::ranges::copy(sandbox->prefix(work.path(), pass), std::back_inserter(command.arguments));
    command.arguments.insert(command.arguments.end(), {"bash", "-c", script});
    return run_process(command).succeeded();
  };
  if (!can_run(Pass::kWarpsim, "true")) return testing::skip("namespaces cannot be nested here");
  for (const std::string& file : files) {
    CAPTURE(file);
    CHECK(can_run(Pass::kGpu, (file.starts_with("/dev") ? "exec 3<>" : "test -e ") + file));
    CHECK(can_run(Pass::kWarpsim, "test ! -e " + file));
  }
}

}  // namespace warpbook::grader
