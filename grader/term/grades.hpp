// From verdicts to points, and from points to totals.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lateness.hpp"
#include "marking/marker.hpp"
#include "people.hpp"

namespace warpbook::grader {

// An answer's time on the GPU, beside the reference solution's in the same run.
struct Speed {
  double milliseconds = 0;
  double reference_milliseconds = 0;
  double noise = 0;  // Of the ratio: half the interquartile range of both times, combined.

  double ratio() const { return reference_milliseconds / milliseconds; }
};

// Whatever has a row in marks.csv: an exercise, a question, or a lab's extra points.
struct Item {
  std::string name;  // Such as "02-reductions/3_tree".
  double points = 0;
  std::optional<double> automatic = {};  // Nothing if a person must look.
  std::optional<double> by_hand = {};
  std::string comment = {};
  std::string work_id = {};  // It changes when the work does.

  std::optional<double> score() const { return by_hand ? by_hand : automatic; }
};

struct ExerciseGrade : Item {
  Verdict verdict = {};
  std::optional<Speed> speed = {};  // Of a correct and safe answer that was timed.
  std::string remark = {};          // A sentence on a score that the verdict does not explain.
  Credit credit = {};               // As the course counts it.
  bool is_extra = false;            // Its points are not among those that the lab is out of.
  Work work = {};
};

struct QuestionGrade : Item {
  int number = 0;
  std::string answer = {};
};

struct LabGrade {
  std::string name;
  const Record* record = nullptr;  // If anything was handed in.
  double weight = 0;
  std::vector<ExerciseGrade> exercises = {};
  std::vector<QuestionGrade> questions = {};
  std::string unnumbered_answer = {};
  Item extra = {};
  Lateness lateness = {};
  std::vector<std::string> notes = {};   // Sentences on the submission as a whole.
  std::vector<std::string> doubts = {};  // The same, where they keep the lab from having a total.

  std::vector<const Item*> items() const;

  // The questions as one item.
  Item written() const;

  // Why there is no total, each cause once.
  std::vector<std::string> review_causes() const;

  double out_of() const;

  // The points earned so far, less the late penalty.
  double earned() const;

  // The same, or nothing while any of it needs review, so that no gap is taken for a zero.
  std::optional<double> total() const;
};

struct StudentGrade {
  const Person* person = nullptr;
  std::string folder;  // Under --out.

  std::vector<LabGrade> labs = {};

  const std::string& name() const { return person->student.name; }
  double out_of() const;
  double earned() const;
  std::optional<double> total() const;

  // The labs' percentages, averaged by weight.
  std::optional<double> percent() const;

  // The notes of all labs that an instructor should see in the gradebook.
  std::vector<std::string> notes() const;

  // The same student with only these labs.
  StudentGrade part(const std::vector<std::string>& lab_names) const;
};

// Rounds a mark as it is shown, so that the parts of a total add up to it.
double to_hundredths(double points);

// "needs review" for no mark.
std::string mark_text(std::optional<double> mark);

// Scores one exercise. Speed counts only as far as the settings say, and only where the reference
// was timed.
ExerciseGrade grade_exercise(const std::string& name, double points, Result result,
                             const Settings& settings);

}  // namespace warpbook::grader
