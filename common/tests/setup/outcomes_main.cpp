// A test for each way in which a test can end, for summary_test.cpp to run and count.
#include <cstdlib>

#include "testing/catch.hpp"

using warpbook::testing::skip;

TEST_CASE("lacks a tool", "[skips]") {
  skip("the tool is missing");
}

TEST_CASE("lacks data in two rounds of three", "[skips]") {
  const int round = GENERATE(1, 2, 3);
  if (round < 3) return skip("the data is missing");
  CHECK(round == 3);
}

TEST_CASE("adds", "[passes]") {
  CHECK(1 + 1 == 2);
}

TEST_CASE("fails before it skips", "[fails]") {
  CHECK(1 + 1 == 3);
  skip("it is too late");
}

TEST_CASE("ends the program with status 0", "[exits]") {
  std::_Exit(EXIT_SUCCESS);
}
