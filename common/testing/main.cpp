// The start of every test program. Catch2 2 cannot skip a test, so the totals are counted here.
#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
using Listener = Catch::EventListenerBase;
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
using Listener = Catch::TestEventListenerBase;
#endif

#include <iostream>
#include <optional>
#include <vector>

#include "testing/catch.hpp"

namespace {

struct Tally {
  int passed = 0;
  int failed = 0;
  std::vector<std::string> skipped;  // each with its name and its reason
  std::optional<std::string> skip_of_this_test;
} tally;

struct TallyKeeper : Listener {
  using Listener::Listener;

  void testCaseEnded(const Catch::TestCaseStats& test) override {
    if (test.totals.testCases.failed > 0) {
      ++tally.failed;
    } else if (tally.skip_of_this_test) {
      tally.skipped.push_back(*tally.skip_of_this_test);
    } else {
      ++tally.passed;
    }
    tally.skip_of_this_test.reset();
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(TallyKeeper)

void warpbook::testing::skip(const std::string& reason) {
  tally.skip_of_this_test = '"' + Catch::getResultCapture().getCurrentTestName() + "\": " + reason;
}

int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  // With --list-tests, say, no test has run.
  if (tally.passed + tally.failed == 0 && tally.skipped.empty()) return status;
  for (const std::string& test : tally.skipped) std::cout << "skipped " << test << '\n';
  std::cout << tally.passed << " passed, " << tally.failed << " failed, " << tally.skipped.size()
            << " skipped\n";
  return status;
}
