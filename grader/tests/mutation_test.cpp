#include "mutants/mutation.hpp"

#include <algorithm>

#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

std::vector<Mutant> mutants_in(const std::string& code) {
  return mutants_of("void f() {\n  given = a + b;\n  // BEGIN SOLUTION\n" + code +
                    "\n  // END SOLUTION\n  given(a < b);\n}\n");
}

std::vector<std::string> changes_to(const std::string& code) {
  std::vector<std::string> changes;
  for (const Mutant& mutant : mutants_in(code)) changes.push_back(mutant.becomes);
  return changes;
}

}  // namespace

TEST_CASE("A mutant has one change, in the code of a solution region") {
  using Lines = std::vector<std::string>;
  CHECK(changes_to("  if (i < n) y[i] = a * b;  // a - b") ==
        Lines{"if (true) y[i] = a * b;", "if (i <= n) y[i] = a * b;", "if (i < n) {}",
              "if (i < n) y[i] = a + b;"});
  CHECK(changes_to("  if (a || b) return;") ==
        Lines{"if (false) return;", "if ( b) return;", "if (a ) return;", "if (a && b) return;"});
  CHECK(changes_to("  const std::vector<int>& all = f(\"a + b\");\n  Item* first;").empty());
}

TEST_CASE("A sample of mutants has every barrier, and some of each other kind") {
  const std::vector<Mutant> sample = sample_of(
      mutants_in("  __syncthreads();\n  a();\n  __syncthreads();\n  b();\n  __threadfence();"), 1);
  REQUIRE(sample.size() == 4);
  const auto is_second = [](const Mutant& mutant) { return mutant.occurrence == 2; };
  const auto second = std::find_if(sample.begin(), sample.end(), is_second);
  REQUIRE(second != sample.end());
  CHECK(second->was == "__syncthreads();");
  CHECK(second->line == 6);
}

}  // namespace warpbook::grader
