#include "grading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "course.hpp"
#include "course/backend.hpp"
#include "marking/checkout.hpp"
#include "passes.hpp"
#include "reports/publish.hpp"
#include "reports/student_report.hpp"

namespace warpbook::grader {
namespace {

Settings choose_settings(const GradingOptions& options, const std::vector<Lab>& labs) {
  Settings settings;
  if (!options.settings_file.empty()) settings = read_settings(options.settings_file, labs);
  if (!options.labs.empty()) settings.labs.clear();
  for (const std::string& name : options.labs) settings.labs.push_back(lab_named(labs, name).name);
  if (options.seed) settings.seed = options.seed;
  return settings;
}

std::optional<MoodleWorksheet> read_worksheet(const fs::path& root, const GradingOptions& options) {
  if (options.worksheet.empty()) return std::nullopt;
  make(root, {"build/installed/worksheet"});
  return MoodleWorksheet(read_csv(options.worksheet), options.grade_column);
}

// Nobody can know it beforehand, and a second run into the same folder repeats it.
uint32_t folder_seed(const OutputFolder& out) {
  const fs::path file = out.state() / "seed";
  if (!fs::exists(file)) write_file(file, std::to_string(std::random_device()()));
  return std::stoul(read_text(file));
}

Roll take_roll(Node top, const GradingOptions& options, const std::vector<Lab>& labs) {
  if (!options.student.empty()) return {{{{options.student}, {std::move(top)}}}, {}};
  const std::string input = options.input;
  if (top.kind == Node::Kind::kOther) {
    throw InputError(input + " is not a folder, an archive or a .cu file.");
  }
  if (top.has_children() && top.children.empty()) throw InputError(input + " is empty.");
  Roll roll =
      options.is_class ? split_class(std::move(top), labs) : split_students(std::move(top), labs);
  if (roll.hand_ins.empty()) throw InputError(input + " holds no student's folder or archive.");
  return roll;
}

Course read_course(const fs::path& root, const GradingOptions& options,
                   const std::vector<Lab>& labs, const Settings& settings, const TextStore& store) {
  const Roll roll = take_roll(read_tree(options.input, store, settings.archives), options, labs);
  for (const std::string& name : roll.ignored) {
    fmt::print(stderr, "Ignored, as it is nobody's submission: {}\n", printable(name));
  }
  const AnswerFinder finder(root, labs, settings.labs, store);
  std::vector<Submission> submissions;
  submissions.reserve(roll.hand_ins.size());
  for (const HandIn& hand_in : roll.hand_ins) submissions.push_back(finder.find(hand_in));
  return {labs, std::move(submissions), settings};
}

void warn_of_exposure(const Sandbox& sandbox, const std::vector<fs::path>& secrets) {
  if (sandbox.isolation() == "none") return;
  for (const fs::path& secret : secrets) {
    if (std::error_code hidden; !fs::exists(secret, hidden) || !sandbox.can_read(secret)) continue;
    fmt::print(stderr, "Warning: students' code can read {}. Remedy: chmod o-rx on it.\n",
               secret.string());
  }
}

// One student's file from another week is enough to bring its lab into every total.
void warn_of_stray_labs(const Course& course) {
  size_t most = 0;
  for (const Lab& lab : course.labs()) most = std::max(most, course.students_of(lab));
  for (const Lab& lab : course.labs()) {
    if (2 * course.students_of(lab) >= most) continue;
    fmt::print(stderr,
               "Warning: {} of {} worked on {}, yet it counts in every total. Choose with --lab.\n",
               course.students_of(lab), course.size(), lab.name);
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

Backend choose_course_backend(const GradingOptions& options, const Settings& settings) {
  Backend backend = choose_backend(options.backend == "auto" ? "" : options.backend);
  if (settings.speed_share > 0 && !backend.has_gpu()) {
    throw InputError("The settings give marks for speed, but this would run on " +
                     backend.description + ".");
  }
  return backend;
}

std::string assignment_name(const Course& course, const Settings& settings) {
  std::vector<std::string> names;
  for (const Lab& lab : course.labs()) names.push_back(lab.name);
  return settings.assignment.empty() ? fmt::format("Warpbook {}", fmt::join(names, " + "))
                                     : settings.assignment;
}

std::vector<StudentGrade> publish_each(const Course& course, const Course::Recall& recall,
                                       const OutputFolder& out, const GradingOptions& options) {
  std::vector<StudentGrade> grades;
  for (size_t i = 0; i < course.size(); ++i) {
    StudentGrade grade = course.grade(i, recall);
    if (!options.results_file.empty()) write_file(options.results_file, results_json(grade));
    grades.push_back(publish_student(out, std::move(grade)));
  }
  return grades;
}

}  // namespace

void run_grader(const fs::path& root, const GradingOptions& options) {
  const std::vector<Lab> labs = find_labs(root);
  Settings settings = choose_settings(options, labs);
  const std::optional<MoodleWorksheet> worksheet = read_worksheet(root, options);
  const Backend backend = choose_course_backend(options, settings);
  const Sandbox sandbox(root, options.isolation, settings.quota);
  const OutputFolder out(options.out);
  const TextStore store(out.state() / "sources");
  if (!settings.seed) settings.seed = folder_seed(out);
  Course course = read_course(root, options, labs, settings, store);
  if (backend.has_gpu()) course.add_gpu();
  warn_of_exposure(sandbox, {root / "solutions", options.input, options.settings_file, out.path()});

  const std::string assignment = assignment_name(course, settings);
  const std::string conditions =
      fmt::format("Marked on {}{}. Isolation: {}.", backend.has_gpu() ? "warpsim and " : "",
                  backend.description, sandbox.isolation());
  fmt::print(stderr, "{}. Submissions: {}. Seed: {}.\n{}\n", assignment, course.size(),
             *settings.seed, conditions);

  const Marker marker(root, build_judges(root, course.jobs()), store,
                      {sandbox, backend.description}, out.state() / "verdicts");
  const Course::Recall recall = [&](const Job& job) { return marker.recall(job); };
  const auto publish_students = [&] { return publish_each(course, recall, out, options); };
  // An autograder may be stopped at any moment, so a lone student's files are kept up to date.
  const auto publish_if_alone = [&] {
    if (course.size() == 1) publish_students();
  };

  Passes passes(root, marker, store, options.jobs, publish_if_alone);
  if (options.use_slurm) {
    passes.run_on_slurm(course.jobs(), sandbox, out.state());
  } else {
    passes.run_on_warpsim(course.jobs());
  }
  if (backend.has_gpu()) passes.run_on_gpu(course.gpu_jobs(recall));
  publish_class(out, publish_students(), {assignment, conditions, worksheet});
  if (settings.labs.empty()) warn_of_stray_labs(course);
}

}  // namespace warpbook::grader
