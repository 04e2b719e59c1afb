#include "grades.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
  return std::round(points * 100) / 100;
}

double StudentGrade::out_of() const {
  double sum = 0;
  for (const ExerciseGrade& exercise : exercises) sum += exercise.points;
  return to_hundredths(sum);
}

bool StudentGrade::needs_review() const {
  return std::any_of(exercises.begin(), exercises.end(),
                     [](const ExerciseGrade& exercise) { return !exercise.score; });
}

double StudentGrade::earned() const {
  double sum = 0;
  for (const ExerciseGrade& exercise : exercises) sum += exercise.score.value_or(0);
  return to_hundredths(sum * (1 - late_penalty));
}

std::optional<double> StudentGrade::total() const {
  return needs_review() ? std::nullopt : std::optional(earned());
}

ExerciseGrade grade_exercise(const std::string& name, double points, Result result,
                             const Settings& settings) {
  ExerciseGrade grade{name, points, std::move(result.verdict)};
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
  grade.score =
      to_hundredths((points - speed_points) * grade.verdict.share(settings.shares) + for_speed);
  if (speed_points > 0) {
    grade.remark = fmt::format(
        "Speed earns {:g} of {:g} points. A safe answer earns them all at {:g} of the reference's "
        "speed.",
        to_hundredths(for_speed), to_hundredths(speed_points), settings.full_marks_speed);
  }
  return grade;
}

bool is_late(const Student& student, const Settings& settings) {
  const auto is_in = [&](const std::vector<std::string>& names) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return student.answers_to(name); });
  };
  return (student.late || is_in(settings.late_students)) && !is_in(settings.excused_students);
}

}  // namespace warpbook::grader
