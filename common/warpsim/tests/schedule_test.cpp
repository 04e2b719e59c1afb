// Hostile schedules break the kernels that rely on an order, and no others.
#include <sstream>

#include "testing/catch.hpp"
#include "warpsim/tests/simulate.hpp"

namespace {

using warpsim::testing::Counts;
using warpsim::testing::simulate;

std::string with_seed(int seed) {
  return "WARPSIM_SCHEDULE=" + std::to_string(seed);
}

// What programs/orders.cu prints, after checking that its valid kernels gave no cause for alarm.
Counts run_orders(int blocks, int seed) {
  const auto outcome = simulate("orders", std::to_string(blocks), with_seed(seed));
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  Counts counts;
  std::istringstream lines(outcome.output);
  for (std::string name; lines >> name;) lines >> counts[name];
  for (const char* valid : {"valid-by-ticket", "valid-by-index", "valid-lock", "valid-grid-sync"}) {
    CAPTURE(valid);
    CHECK(counts.at(valid) == 0);
  }
  return counts;
}

const std::vector<std::string> kAssumptions = {"first-block",      "last-block",
                                               "warp-order",       "never-waits",
                                               "trusts-neighbour", "flag-before-data"};

}  // namespace

TEST_CASE("the usual schedule keeps every assumption about order") {
  const Counts counts = run_orders(8, 0);
  for (const std::string& name : kAssumptions) CHECK(counts.at(name) == 0);
  CHECK(counts.at("block-sums") == 1);
  CHECK(counts.at("warp-sums") == 1);
}

TEST_CASE("a hostile schedule breaks each assumption in nearly every launch of 8 blocks or more") {
  const int blocks = GENERATE(8, 60);
  const Counts counts = run_orders(blocks, 1);
  for (const std::string& name : kAssumptions) {
    CAPTURE(blocks, name);
    CHECK(counts.at(name) >= (name == "flag-before-data" ? 10 : 19));
  }
  CHECK(counts.at("block-sums") >= 3);
  CHECK(counts.at("warp-sums") >= 2);
  CHECK((counts.at("long-walks") >= 3) == (blocks > 32));
}

TEST_CASE("in a grid of 40 blocks, a look-back always walks past more than 32 others") {
  CHECK(run_orders(40, 1).at("long-walks") == 20);
}

TEST_CASE("a hostile schedule also reorders and overlaps a grid of two or three blocks") {
  const int blocks = GENERATE(2, 3);
  const Counts counts = run_orders(blocks, 1);
  for (const std::string& name : kAssumptions) {
    CAPTURE(blocks, name);
    // The first tile's own value is also its prefix.
    CHECK((counts.at(name) >= 1) == (blocks > 2 || name != "trusts-neighbour"));
  }
}

TEST_CASE("a schedule's seed replays it") {
  const std::string first = simulate("orders", "3", with_seed(5)).json;
  CHECK(first == simulate("orders", "3", with_seed(5)).json);
  CHECK(first != simulate("orders", "3", with_seed(6)).json);
  CHECK(simulate("orders", "3", "WARPSIM_SCHEDULE=five").findings.at(0).kind == "unsupported");
}

TEST_CASE("locks, cooperative groups, Thrust and CUB work under a hostile schedule") {
  const std::string program = GENERATE("cooperation", "algorithms");
  const auto outcome = simulate(program, "", with_seed(1));
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "ok\n");
}
