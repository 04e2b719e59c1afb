#include "grades.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

struct Time {
  double milliseconds = 0;
  double half_range = 0;  // In milliseconds too.
};

// A GPU that is short of memory may have run the two at different sizes. So each time is scaled to
// the size of the same timing in `scale`.
Time total_time(const Verdict& verdict, const Verdict& scale) {
  Time total;
  for (size_t i = 0; i < verdict.timings.size(); ++i) {
    const Timing& timing = verdict.timings[i];
    const bool has_twin = i < scale.timings.size() && timing.n > 0;
    const double milliseconds =
        timing.milliseconds * (has_twin ? scale.timings[i].n / timing.n : 1);
    total.milliseconds += milliseconds;
    total.half_range += milliseconds * timing.spread / 2;
  }
  return total;
}

Speed compare_times(const Time& own, const Time& reference) {
  Speed speed{own.milliseconds, reference.milliseconds};
  speed.noise = speed.ratio() * std::hypot(own.half_range / own.milliseconds,
                                           reference.half_range / reference.milliseconds);
  return speed;
}

}  // namespace

double to_hundredths(double points) {
  // 0.9 * 16.05 lies just under 14.445 in binary, and must round up as it does on paper.
  constexpr double kNudge = 1e-7;
  return std::round(points * 100 + kNudge) / 100;
}

std::string mark_text(std::optional<double> mark) {
  return mark ? fmt::format("{:g}", *mark) : "needs review";
}

std::vector<const Item*> LabGrade::items() const {
  std::vector<const Item*> all;
  for (const Item& exercise : exercises) all.push_back(&exercise);
  for (const Item& question : questions) all.push_back(&question);
  all.push_back(&extra);
  return all;
}

Item LabGrade::written() const {
  Item sum{name + "/written", 0, 0.0};
  for (const Item& question : questions) {
    sum.points += question.points;
    const std::optional<double> score = question.score();
    sum.automatic = sum.automatic && score ? std::optional(to_hundredths(*sum.automatic + *score))
                                           : std::nullopt;
  }
  return sum;
}

std::vector<std::string> LabGrade::review_causes() const {
  std::vector<std::string> causes = doubts;
  for (const ExerciseGrade& exercise : exercises) {
    const std::string& cause = exercise.verdict.summary;
    if (!exercise.score() && !is_among(cause, causes)) causes.push_back(cause);
  }
  if (!written().score()) causes.emplace_back("The written answers have not all been marked yet.");
  return causes;
}

double LabGrade::out_of() const {
  double sum = written().points;
  for (const ExerciseGrade& exercise : exercises) sum += exercise.is_extra ? 0 : exercise.points;
  return to_hundredths(sum);
}

double LabGrade::earned() const {
  double sum = 0;
  for (const Item* item : items()) sum += item == &extra ? 0 : item->score().value_or(0);
  return to_hundredths(sum * (1 - lateness.penalty) + extra.by_hand.value_or(0));
}

std::optional<double> LabGrade::total() const {
  return review_causes().empty() ? std::optional(earned()) : std::nullopt;
}

double StudentGrade::out_of() const {
  double sum = 0;
  for (const LabGrade& lab : labs) sum += lab.out_of();
  return to_hundredths(sum);
}

double StudentGrade::earned() const {
  double sum = 0;
  for (const LabGrade& lab : labs) sum += lab.earned();
  return to_hundredths(sum);
}

std::optional<double> StudentGrade::total() const {
  const bool is_whole =
      std::all_of(labs.begin(), labs.end(), [](const LabGrade& lab) { return lab.total(); });
  return is_whole ? std::optional(earned()) : std::nullopt;
}

std::optional<double> StudentGrade::percent() const {
  double sum = 0;
  double weights = 0;
  for (const LabGrade& lab : labs) {
    if (lab.weight == 0 || lab.out_of() == 0) continue;
    if (!lab.total()) return std::nullopt;
    sum += lab.weight * lab.earned() / lab.out_of();
    weights += lab.weight;
  }
  return weights > 0 ? std::optional(to_hundredths(100 * sum / weights)) : std::nullopt;
}

std::vector<std::string> StudentGrade::notes() const {
  std::vector<std::string> all;
  for (const LabGrade& lab : labs) {
    std::vector<std::string> own = lab.notes;
    if (lab.lateness.is_late && !lab.lateness.note.empty())
      own.insert(own.begin(), lab.lateness.note);
    for (const std::string& cause : lab.review_causes()) {
      if (!is_among(cause, own)) own.push_back(cause);
    }
    for (const std::string& note : own)
      all.push_back(labs.size() > 1 ? lab.name + ": " + note : note);
  }
  return all;
}

StudentGrade StudentGrade::part(const std::vector<std::string>& lab_names) const {
  StudentGrade some{person, folder};
  for (const LabGrade& lab : labs) {
    if (is_among(lab.name, lab_names)) some.labs.push_back(lab);
  }
  return some;
}

ExerciseGrade grade_exercise(const std::string& name, double points, Result result,
                             const Settings& settings) {
  ExerciseGrade grade{{name, points}, std::move(result.verdict)};
  if (grade.verdict.status == Status::kNeedsReview) return grade;
  grade.credit = grade.verdict.credit(settings.shares);

  const Time own = total_time(grade.verdict, result.reference.value_or(grade.verdict));
  const Time reference =
      result.reference ? total_time(*result.reference, *result.reference) : Time{};
  // Leaving out a barrier must not be a way to win.
  if (own.milliseconds > 0 && reference.milliseconds > 0 && grade.verdict.parts.safe)
    grade.speed = compare_times(own, reference);

  // A safe answer has no time only if the GPU is too old for it, which is not the student's fault.
  const bool speed_counts =
      reference.milliseconds > 0 && (grade.speed || !grade.verdict.parts.safe);
  const double speed_points = speed_counts ? points * settings.speed_share : 0;
  const double for_speed =
      grade.speed ? speed_points * std::min(1.0, grade.speed->ratio() / settings.full_marks_speed)
                  : 0;
  grade.automatic =
      to_hundredths((points - speed_points) * grade.verdict.share(settings.shares) + for_speed);
  if (speed_points > 0) {
    grade.remark = fmt::format(
        "Speed earns {:g} of {:g} points. A safe answer earns them all at {:g} of the reference's "
        "speed.",
        to_hundredths(for_speed), to_hundredths(speed_points), settings.full_marks_speed);
  }
  return grade;
}

}  // namespace warpbook::grader
