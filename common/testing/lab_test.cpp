// Linked into every lab's tests: each exercise must pass its cases. Not started is a failure.
#include <fmt/format.h>

#include "examine/examination.hpp"
#include "examine/parts.hpp"
#include "testing/catch.hpp"

namespace warpbook {

// With EX, a lab's own `make test` runs this test alone, on that exercise.
TEST_CASE("every exercise is correct and safe, and shows its technique", "[exercises]") {
  const LabCases cases = all_cases();
  const Lab lab = load_lab(top_folder(), cases.lab);
  Options options = options_from_environment();
  options.seed = 1;
  REQUIRE(cases.exercises.size() == lab.exercises.size());
  const auto check = [&](const Exercise& exercise, const Options& whose) {
    const Verdict verdict = examine(lab, exercise, cases, whose);
    INFO(fmt::format("{}{}: {}\n{}", whose.tuned ? "tuned/" : "", exercise.name, verdict.summary,
                     verdict.feedback));
    CHECK(verdict.status == Status::kPassed);
    if (options.solution) CHECK_THAT(verdict.notes, !testing::mentions("The compiler warns"));
  };
  Options tuned = options;
  tuned.tuned = true;
  const std::string choice = environment_variable("EX");
  for (const Exercise& exercise :
       choice.empty() ? lab.exercises : std::vector{lab.exercise(choice)}) {
    check(exercise, options);
    if (options.solution && has_tuned_solution(lab, exercise)) check(exercise, tuned);
    CHECK(exercise.hints.size() == 3);
  }
}

// A lab's own `make test` leaves out what is tagged [project].
TEST_CASE("the solutions pass every part, and the skeletons none", "[project]") {
  const LabCases cases = all_cases();
  const Lab lab = load_lab(top_folder(), cases.lab);
  for (const auto& [name, parts] : cases.parts) {
    const Exercise& exercise = lab.exercise(name);
    const auto check = [&, &parts = parts](const Options& options) {
      return check_parts(build_program(lab, exercise, options), exercise, parts, options);
    };
    Options options;
    options.solution = true;
    const PartsResult solved = check(options);
    INFO(solved.text);
    CHECK(solved.passed == parts.size());
    options.solution = false;
    options.source = skeleton_file(top_folder(), lab, exercise);
    options.work = top_folder() / "build/labs" / lab.name / "skeleton" / exercise.name;
    CHECK_THAT(check(options).text, testing::mentions("Part 1, ") &&
                                        testing::mentions("not started") &&
                                        !testing::mentions("passed"));
  }
}

TEST_CASE("the fastest solutions pass the shapes of `make bench` at a small size", "[project]") {
  const LabCases cases = all_cases();
  const Lab lab = load_lab(top_folder(), cases.lab);
  Options options;
  options.solution = options.tuned = true;
  for (const auto& [name, benchmarks] : cases.benchmarks) {
    std::vector<Part> small;
    for (Case of : benchmarks) {
      of.sizes = {of.full_size >> 12};
      small.push_back({of.name, of});
    }
    const Exercise& exercise = lab.exercise(name);
    const PartsResult result =
        check_parts(build_program(lab, exercise, options), exercise, small, options);
    INFO(result.text);
    CHECK(result.passed == small.size());
  }
}

TEST_CASE("every skeleton compiles without a warning, is not started, and scores 0", "[project]") {
  const LabCases cases = all_cases();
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
