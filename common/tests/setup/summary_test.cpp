// The totals that a test program gives, and those of `make test`.
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

Ending run_outcomes(const std::string& choice) {
  return run_process({{"build/tests/outcomes", choice}});
}

// Runs the program once for each choice of its tests, and logs each run as the Makefile does.
Ending summarize_runs(const std::vector<std::string>& choices) {
  const TemporaryFolder logs;
  Command summarize{{"common/testing/summarize"}};
  for (const std::string& choice : choices) {
    const Ending run = run_outcomes(choice);
    summarize.arguments.push_back(logs.path() / (choice + ".log"));
    write_file(summarize.arguments.back(),
               run.output + "exit status " + std::to_string(run.code) + "\n");
  }
  return run_process(summarize);
}

}  // namespace

TEST_CASE("a skipped test is listed once, with its name and reason, and has not passed") {
  const Ending summary = summarize_runs({"[skips],[passes]", "[passes]"});
  CHECK(summary.succeeded());
  CHECK_THAT(summary.output, mentions("skipped \"lacks a tool\": the tool is missing\n"));
  CHECK_THAT(summary.output, mentions("rounds of three\": the data is missing\n"));
  CHECK(summary.output.ends_with("\n2 passed, 0 failed, 2 skipped\n"));
}

TEST_CASE("a test program that is run by itself ends with its skipped tests and its totals") {
  const Ending run = run_outcomes("lacks a tool,adds");
  CHECK(run.succeeded());
  CHECK(run.output.ends_with(
      "\nskipped \"lacks a tool\": the tool is missing\n1 passed, 0 failed, 1 skipped\n"));
}

TEST_CASE("a skip hides no failure") {
  const Ending summary = summarize_runs({"[fails],[passes]", "[skips]"});
  CHECK_FALSE(summary.succeeded());
  CHECK_THAT(summary.output, mentions("1 + 1 == 3") && !mentions("skipped \"fails"));
  CHECK(summary.output.ends_with("\n1 passed, 1 failed, 2 skipped\n"));
}

TEST_CASE("a test program that ends early, or runs no test, has failed") {
  const Ending summary = summarize_runs({GENERATE("[exits]", "[nothing]")});
  CHECK_FALSE(summary.succeeded());
  CHECK(summary.output.ends_with("\n0 passed, 1 failed, 0 skipped\n"));
}

}  // namespace warpbook
