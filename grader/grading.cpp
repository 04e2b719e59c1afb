#include "grading.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "course/backend.hpp"
#include "marking/checkout.hpp"
#include "passes.hpp"
#include "term_update.hpp"

namespace warpbook::grader {
namespace {

void warn_of_exposure(const Sandbox& sandbox, const std::vector<fs::path>& secrets) {
  if (sandbox.isolation() == "none") return;
  for (const fs::path& secret : secrets) {
    if (std::error_code hidden; !fs::exists(secret, hidden) || !sandbox.can_read(secret)) continue;
    fmt::print(stderr, "Warning: students' code can read {}. Remedy: chmod o-rx on it.\n",
               secret.string());
  }
}

// Returns the labs that the jobs belong to.
std::vector<std::string> build_judges(const fs::path& root, const std::vector<Job>& jobs) {
  std::vector<std::string> labs = labs_of(jobs);
  std::vector<std::string> judges;
  for (const std::string& lab : labs) judges.push_back(judge_of(lab));
  if (!judges.empty()) make(root, judges);
  for (const std::string& judge : judges) {
    if (!fs::exists(root / judge)) throw InputError((root / judge).string() + " is missing.");
  }
  return labs;
}

// `make gradescope` reads this, to see whether the autograder fits its container.
void print_usage() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  fmt::print("Processor seconds: {}. Largest process in MiB: {}.\n",
             usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1, usage.ru_maxrss / 1024);
}

}  // namespace

void run_grader(const fs::path& root, const GradingOptions& options) {
  const Syllabus syllabus = read_syllabus(root);
  if (options.input.empty() && !fs::is_directory(options.out / OutputFolder::kStateName)) {
    throw InputError("Give the path of what was handed in. " + options.out.string() +
                     " holds no term yet.");
  }
  const Backend backend = choose_backend(options.backend == "auto" ? "" : options.backend);
  TermUpdate update(syllabus, options);
  const std::vector<Job> jobs = open_jobs(update.ledger());
  if (update.counts_speed(jobs) && !backend.has_gpu()) {
    throw InputError("The settings give marks for speed, but this would run on " +
                     backend.description + ".");
  }
  // Entering marks runs nobody's code, so it works on any machine.
  const bool runs_code = !jobs.empty() || !options.input.empty();
  const Sandbox sandbox(root, runs_code ? options.isolation : "none", update.settings().quota);
  const fs::path state = update.out().state();
  warn_of_exposure(sandbox,
                   {root / "solutions", options.input, options.settings_file, update.out().path()});
  const std::string conditions = runs_code ? fmt::format("Marked on {}{}. Isolation: {}.",
                                                         backend.has_gpu() ? "warpsim and " : "",
                                                         backend.description, sandbox.isolation())
                                           : "No code was marked in the last run.";
  fmt::print(stderr, "{}\n{}\n", update.heading(), conditions);

  const Marker marker(root, build_judges(root, jobs), update.store(),
                      {sandbox, backend.description}, state / "verdicts");
  const Recall recall = [&](const Job& job) { return marker.recall(job); };
  // An autograder may be stopped at any moment, so its results are kept up to date.
  Passes passes(root, marker, update.store(), options.jobs, [&] {
    if (!options.results_file.empty()) update.take_results(recall, backend.has_gpu());
  });
  if (options.use_slurm) {
    passes.run_on_slurm(jobs, sandbox, state);
  } else {
    passes.run_on_warpsim(jobs);
  }
  if (backend.has_gpu()) passes.run_on_gpu(gpu_jobs(jobs, recall));
  update.take_results(recall, backend.has_gpu());
  fmt::print("{}", update.publish(conditions));
  if (!options.gradescope.empty()) print_usage();
}

}  // namespace warpbook::grader
