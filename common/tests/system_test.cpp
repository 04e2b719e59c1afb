#include <atomic>
#include <csignal>

#include "system/parallel.hpp"
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

Ending shell(const std::string& script, const Limits& limits = {}) {
  return run_process(
      {.arguments = {"sh", "-c", script}, .kept_output = 100, .most_output = 1 << 20}, limits);
}

}  // namespace

TEST_CASE("a process's ending is told apart") {
  CHECK(shell("echo out; echo err >&2").output == "out\nerr\n");
  CHECK(shell("exit 3").describe() == "exited with status 3");
  CHECK(shell("kill -SEGV $$").code == SIGSEGV);
  CHECK(shell("while :; do :; done", {.cpu_seconds = 0.1}).cause == Ending::Cause::kTimeLimit);
  CHECK(shell("sleep 1000", {.idle_seconds = 0.1}).cause == Ending::Cause::kTimeLimit);
  CHECK_THROWS_WITH(run_process({.arguments = {"no-such-program"}}), mentions("no-such-program"));

  const Ending printer = shell("yes");
  CHECK(printer.cause == Ending::Cause::kOutputLimit);
  CHECK(printer.output.size() == 100);
}

TEST_CASE("a process that is kept from running has not used up its time") {
  const Limits limits{.cpu_seconds = 0.5, .wall_seconds = 1.5, .idle_seconds = 0.5};
  CHECK(shell("kill -STOP $$", limits).cause == Ending::Cause::kStalled);
  // Nor does a parent sleep while its child computes.
  CHECK(shell("sh -c 'while :; do :; done'; :", {.wall_seconds = 1.5, .idle_seconds = 0.5}).cause ==
        Ending::Cause::kStalled);
}

TEST_CASE("time under an excused name hardly counts") {
  const Limits limits{.cpu_seconds = 0.2, .wall_seconds = 1.5, .excused_thread = "at work"};
  CHECK(shell("printf 'at work' >/proc/$$/comm; while :; do :; done", limits).cause ==
        Ending::Cause::kStalled);
}

TEST_CASE("arguments and variables reach a process unchanged") {
  const Ending ending =
      run_process({.arguments = {"sh", "-c", R"(printf '%s|%s' "$0" "$HOME")", "a b;$c"},
                   .environment = {"HOME=else where"}});
  CHECK(ending.output == "a b;$c|else where");
}

TEST_CASE("files are written whole, and refused with the cause") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a file";
  write_file(file, "first");
  write_file(file, "second");
  CHECK(read_text(file) == "second");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);

  CHECK_THROWS_WITH(read_bytes(file, 5), mentions("the limit is 5"));
  CHECK_THROWS_WITH(read_bytes(folder.path()), mentions("directory"));
  CHECK_THROWS_WITH(read_bytes("/dev/zero"), mentions("not a regular file"));
  CHECK_THROWS_WITH(write_file(folder.path() / "no/such", "x"), mentions("No such file"));
}

TEST_CASE("parallel tasks all run, and an exception comes out") {
  std::atomic<size_t> sum = 0;
  for_each_in_parallel(
      100, [&](size_t i) { sum += i; }, 4);
  CHECK(sum == 4950);
  CHECK_THROWS_AS(for_each_in_parallel(3, [](size_t) { throw InputError("no"); }), InputError);
}

}  // namespace warpbook
