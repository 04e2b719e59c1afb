#include <CLI/CLI.hpp>
#include <clocale>
#include <iostream>

#include "course/lab.hpp"
#include "grading.hpp"

namespace {

constexpr int kUsageError = 2;

void declare_options(CLI::App& app, warpbook::grader::GradingOptions& options) {
  CLI::Option* path =
      app.add_option(
             "path", options.input,
             "A submission or a class. Leave it out to apply only the other options and marks.csv")
          ->check(CLI::ExistingPath);
  app.add_option("--out", options.out, "Where results go: a new folder, or the term's")->required();
  app.add_option("--lab", options.labs, "A lab to grade (default: those that were handed in)")
      ->allow_extra_args(false);
  app.add_option("--settings", options.settings_file, "The course's settings, a TOML file")
      ->check(CLI::ExistingFile);
  app.add_option("--seed", options.seed,
                 "Fixes the test data (default: drawn once for each --out)");
  CLI::Option* student =
      app.add_option("--student", options.student, "Take PATH as this one student's submission")
          ->needs(path);
  app.add_option("--results-file", options.results_file,
                 "Keep that student's results.json here too")
      ->needs(student);
  app.add_option("--gradescope", options.gradescope, "Gradescope's metadata for that submission")
      ->needs(student);
  app.add_flag("--class", options.is_class, "Take each entry of PATH as a student's")
      ->excludes(student);
  CLI::Option* worksheet =
      app.add_option("--worksheet", options.worksheet, "Moodle's grading worksheet, to fill in")
          ->check(CLI::ExistingFile);
  app.add_option("--grade-column", options.grade_column, "The worksheet's header for the grade")
      ->needs(worksheet)
      ->capture_default_str();
  app.add_option("--roster", options.roster, "The class list, with ids, clones and teams")
      ->check(CLI::ExistingFile);
  app.add_option("--marks", options.marks, "Another filled-in copy of marks.csv")
      ->allow_extra_args(false)
      ->check(CLI::ExistingFile);
  app.add_option("--earlier", options.earlier,
                 "An earlier year's submissions or results, to compare with")
      ->allow_extra_args(false)
      ->check(CLI::ExistingPath);
  app.add_option("--forget", options.forget, "Take this student's submissions out of the term")
      ->allow_extra_args(false);
  app.add_flag("--undo", options.undo, "Put the term back as it was before the last run")
      ->excludes(path);
  app.add_option("--backend", options.backend, "Whether to run on the GPU as well as on warpsim")
      ->check(CLI::IsMember({"auto", "sim", "gpu"}))
      ->envname("BACKEND")
      ->capture_default_str();
  app.add_option("--isolation", options.isolation, "How students' code is confined")
      ->check(CLI::IsMember({"auto", "bubblewrap", "user", "none"}))
      ->capture_default_str();
  app.add_flag("--slurm", options.use_slurm, "Mark as a Slurm job array, and wait for it");
  app.add_option("--jobs", options.jobs, "Exercises marked at once (default: one for each core)")
      ->check(CLI::Range(1, 4096))
      ->envname("JOBS");
}

}  // namespace

int main(int argc, char** argv) try {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives members' names in the locale's encoding.
  CLI::App app("Grades Warpbook submissions. docs/grading.md is the manual.", "grade");
  warpbook::grader::GradingOptions options;
  declare_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  warpbook::grader::run_grader(warpbook::top_folder(), options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "grade: " << error.what() << '\n';
  return 1;
}
