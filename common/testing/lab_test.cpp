// Linked into every lab's tests: each exercise must pass its cases. Not started is a failure.
#include <fmt/format.h>

#include "runner/examination.hpp"
#include "testing/catch.hpp"

namespace warpbook {

TEST_CASE("every exercise is correct and safe, and shows its technique") {
  const LabCases cases = lab_cases();
  const Lab lab = load_lab(top_folder(), cases.lab);
  Options options = options_from_environment();
  options.seed = 1;
  REQUIRE(cases.exercises.size() == lab.exercises.size());
  for (const Exercise& exercise : lab.exercises) {
    const Verdict verdict = examine(lab, exercise, cases, options);
    INFO(fmt::format("{}: {}\n{}", exercise.name, verdict.summary, verdict.feedback));
    CHECK(verdict.status == Status::kPassed);
    if (options.solution) CHECK_THAT(verdict.notes, !testing::mentions("The compiler warns"));
    CHECK(exercise.hints.size() == 3);
  }
}

// A lab's own `make test` leaves out what is tagged [project].
TEST_CASE("every skeleton compiles without a warning, is not started, and scores 0", "[project]") {
  const LabCases cases = lab_cases();
  const Lab lab = load_lab(top_folder(), cases.lab);
  Options options;
  for (const Exercise& exercise : lab.exercises) {
    options.source = skeleton_file(top_folder(), lab, exercise);
    options.work = top_folder() / "build/labs" / lab.name / "skeleton" / exercise.name;
    const Verdict verdict = examine(lab, exercise, cases, options);
    INFO(fmt::format("{}: {}\n{}", exercise.name, verdict.summary, verdict.feedback));
    CHECK(verdict.status == Status::kNotStarted);
    CHECK(verdict.share() == 0);
    CHECK_THAT(verdict.notes, !testing::mentions("The compiler warns"));
  }
}

}  // namespace warpbook
