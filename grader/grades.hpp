// From verdicts to points: the one place where the course's rules are applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "intake/names.hpp"
#include "marking/marker.hpp"
#include "settings.hpp"

namespace warpbook::grader {

// An answer's time on the GPU, beside the reference solution's in the same run.
struct Speed {
  double milliseconds = 0;
  double reference_milliseconds = 0;
  double noise = 0;  // Of the ratio: half the interquartile range of both times, combined.

  double ratio() const { return reference_milliseconds / milliseconds; }
};

struct ExerciseGrade {
  std::string name;  // Such as "02-reductions/3_tree".
  double points = 0;
  Verdict verdict;
  std::optional<Speed> speed = {};   // Of a correct and safe answer that was timed.
  std::optional<double> score = {};  // Nothing while the exercise needs review.
  std::string remark = {};           // A sentence on a score that the verdict does not explain.
  Credit credit = {};                // As the course counts it.
};

struct StudentGrade {
  Student student;
  std::string folder;  // Under --out.
  std::vector<ExerciseGrade> exercises = {};
  std::vector<std::string> notes = {};  // Sentences on the submission as a whole.
  double late_penalty = 0;

  double out_of() const;
  bool needs_review() const;

  // The points earned so far, less the late penalty.
  double earned() const;

  // The same, or nothing while an exercise needs review, so that no gap is taken for a zero.
  std::optional<double> total() const;
};

// Rounds a mark as it is shown, so that the parts of a total add up to it.
double to_hundredths(double points);

// Scores one exercise. Speed counts only as far as the settings say, and only where the reference
// was timed.
ExerciseGrade grade_exercise(const std::string& name, double points, Result result,
                             const Settings& settings);

// Whether the platform or the settings call this student late, and the settings do not excuse it.
bool is_late(const Student& student, const Settings& settings);

}  // namespace warpbook::grader
