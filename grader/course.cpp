#include "course.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "reports/student_report.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kMaxFolderBytes = 200;
constexpr size_t kMaxStraysNamed = 10;
constexpr uint64_t kJobSeeds = 1'000'000;  // Few enough digits to type.

bool has_file_for(const Submission& submission, const Lab& lab) {
  return std::any_of(lab.exercises.begin(), lab.exercises.end(), [&](const Exercise& exercise) {
    const auto found = submission.answers.find(full_name(lab, exercise));
    return found != submission.answers.end() && !found->second.lab_is_unknown;
  });
}

void keep_graded_labs(std::vector<Lab>& labs, const std::vector<Submission>& submissions,
                      const std::vector<std::string>& chosen) {
  const auto is_idle = [&](const Lab& lab) {
    if (!chosen.empty()) return std::find(chosen.begin(), chosen.end(), lab.name) == chosen.end();
    return std::none_of(submissions.begin(), submissions.end(), [&](const Submission& submission) {
      return has_file_for(submission, lab);
    });
  };
  if (!std::all_of(labs.begin(), labs.end(), is_idle)) std::erase_if(labs, is_idle);
}

void require_in_class(const char* table, const std::string& name,
                      const std::vector<Submission>& submissions) {
  const auto count =
      std::count_if(submissions.begin(), submissions.end(),
                    [&](const Submission& one) { return one.student.answers_to(name); });
  if (count == 1) return;
  throw InputError(fmt::format("The settings list \"{}\" under [{}], and {}.", name, table,
                               count == 0 ? "no submission has that name or id"
                                          : "several submissions have that name: give the id"));
}

// A folder of the student's own, whatever the name holds, also where letter case is ignored.
std::string claim_folder(const Student& student, std::set<std::string>& taken) {
  std::string base = printable(student.name.substr(0, kMaxFolderBytes));
  std::replace(base.begin(), base.end(), '/', '_');
  const bool may_be_ours = base.ends_with(".csv") || base.ends_with(".html");
  if (base.empty() || base.starts_with('.') || may_be_ours) base = "_" + base + "_";
  std::string folder = base;
  for (int number = 2; !taken.insert(lower_case(folder)).second; ++number) {
    folder = fmt::format("{}-{}", base, number);
  }
  return folder;
}

// The file may well have passed at home, where the header lay beside it.
std::optional<Verdict> lack_of_header(const Answer& answer, const Verdict& verdict) {
  if (verdict.summary != kDoesNotCompile) return std::nullopt;
  for (const std::string& name : answer.missing_headers) {
    if (verdict.feedback.find(name + ": No such file") == std::string::npos) continue;
    return needs_review(printable(fmt::format("It includes {}, which was not handed in.", name)),
                        "`make submit` packs an exercise with its headers.\n" + verdict.feedback);
  }
  return std::nullopt;
}

// One that is partly right is not timed, but the reference's time says whether speed has a share.
bool goes_to_gpu(const std::optional<Result>& result) {
  return result && result->verdict.share() > 0;
}

Job on_gpu(Job job) {
  job.pass = Pass::kGpu;
  return job;
}

}  // namespace

Course::Course(std::vector<Lab> labs, std::vector<Submission> submissions, Settings settings)
    : labs_(std::move(labs)), submissions_(std::move(submissions)), settings_(std::move(settings)) {
  keep_graded_labs(labs_, submissions_, settings_.labs);
  for (const auto& names : {settings_.late_students, settings_.excused_students}) {
    for (const std::string& name : names) require_in_class("late", name, submissions_);
  }
  for (const auto& marks : settings_.by_hand)
    require_in_class("by_hand", marks.first, submissions_);
  std::set<std::string> taken;
  for (Submission& submission : submissions_) {
    submission.student.late = is_late(submission.student, settings_);
    submission.student.name = printable(submission.student.name);
    folders_.push_back(claim_folder(submission.student, taken));
  }
}

size_t Course::students_of(const Lab& lab) const {
  return std::count_if(submissions_.begin(), submissions_.end(), [&](const Submission& one) {
    return std::any_of(lab.exercises.begin(), lab.exercises.end(), [&](const Exercise& exercise) {
      return one.answer(full_name(lab, exercise)).kind == Answer::Kind::kWritten;
    });
  });
}

std::vector<Job> Course::jobs() const {
  std::vector<Job> jobs;
  std::set<Job> seen;
  // Student by student, so that cheap and costly exercises mix and the time left is a fair guess.
  for (const Submission& submission : submissions_) {
    for (const Lab& lab : labs_) {
      for (const Exercise& exercise : lab.exercises) {
        const Answer answer = submission.answer(full_name(lab, exercise));
        const Job job = job_for(lab, exercise, answer);
        if (answer.kind == Answer::Kind::kWritten && seen.insert(job).second) jobs.push_back(job);
      }
    }
  }
  return jobs;
}

std::vector<Job> Course::gpu_jobs(const Recall& recall) const {
  std::set<Job> correct;
  for (const Job& job : jobs()) {
    if (goes_to_gpu(recall(job))) correct.insert(on_gpu(job));
  }
  return {correct.begin(), correct.end()};
}

StudentGrade Course::grade(size_t index, const Recall& recall) const {
  const Submission& submission = submissions_.at(index);
  StudentGrade grade{submission.student, folders_[index], {}, notes_on(submission)};
  if (submission.student.late) grade.late_penalty = settings_.late_penalty;
  for (const Lab& lab : labs_) {
    for (const Exercise& exercise : lab.exercises) {
      const std::string name = full_name(lab, exercise);
      const Answer answer = submission.answer(name);
      Result result = result_of(answer, job_for(lab, exercise, answer), recall);
      const double points =
          settings_.points.contains(name) ? settings_.points.at(name) : exercise.points;
      grade.exercises.push_back(grade_exercise(name, points, std::move(result), settings_));
      apply_hand_mark(submission.student, grade.exercises.back());
    }
  }
  return grade;
}

// Feedback gives away a job's seed, to replay a failure with. Each text has its own, so that the
// course's stays secret and the next attempt meets new data.
Job Course::job_for(const Lab& lab, const Exercise& exercise, const Answer& answer) const {
  const std::string mixed = digest(
      fmt::format("{} {}", settings_.seed.value_or(0), answer.source_id + answer.headers_id));
  const auto seed = static_cast<uint32_t>(std::stoull(mixed, nullptr, 16) % kJobSeeds);
  return {lab.name, exercise.name, answer.source_id, seed, Pass::kWarpsim, answer.headers_id};
}

Result Course::result_of(const Answer& answer, const Job& job, const Recall& recall) const {
  switch (answer.kind) {
    case Answer::Kind::kMissing:
      return {not_started(fmt::format("Not started: no {}.cu was handed in.", job.exercise))};
    case Answer::Kind::kUntouched:
      return {
          not_started(fmt::format("Not started: {}.cu is the unchanged skeleton.", job.exercise))};
    case Answer::Kind::kInDoubt:
      return {needs_review(printable(answer.doubt))};
    case Answer::Kind::kWritten:
      break;
  }
  std::optional<Result> result = recall(job);
  if (const auto lack = result ? lack_of_header(answer, result->verdict) : std::nullopt)
    return {*lack};
  if (has_gpu_ && goes_to_gpu(result)) result = recall(on_gpu(job));
  return result.value_or(Result{needs_review("Grading stopped before this exercise was marked.")});
}

void Course::apply_hand_mark(const Student& student, ExerciseGrade& grade) const {
  for (const auto& [name, marks] : settings_.by_hand) {
    if (!student.answers_to(name) || !marks.contains(grade.name)) continue;
    if (marks.at(grade.name) > grade.points) {
      throw InputError(fmt::format("The settings give \"{}\" {:g} for {}, which has {:g} points.",
                                   name, marks.at(grade.name), grade.name, grade.points));
    }
    grade.score = to_hundredths(marks.at(grade.name));
    grade.remark = "The instructor gave this mark by hand.";
  }
}

std::vector<std::string> Course::notes_on(const Submission& submission) const {
  std::vector<std::string> notes;
  if (submission.student.late && settings_.late_penalty > 0) {
    notes.push_back(fmt::format("Late: {:g}% was taken off.", 100 * settings_.late_penalty));
  }
  if (!submission.unreadable.empty()) {
    notes.push_back(printable(submission.unreadable));
  } else if (std::none_of(labs_.begin(), labs_.end(),
                          [&](const Lab& lab) { return has_file_for(submission, lab); })) {
    notes.emplace_back("No file for these exercises was found.");
  }
  if (std::vector<std::string> strays = submission.strays; !strays.empty()) {
    if (strays.size() > kMaxStraysNamed) {
      strays.resize(kMaxStraysNamed);
      strays.emplace_back("and more");
    }
    notes.push_back(printable(
        fmt::format("Not marked, as no exercise has such a name: {}.", fmt::join(strays, ", "))));
  }
  return notes;
}

}  // namespace warpbook::grader
