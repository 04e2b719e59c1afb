// What one student gets back as text.
#pragma once

#include <string>
#include <vector>

#include "term/grades.hpp"

namespace warpbook::grader {

// results.json in Gradescope's format: a test for each exercise. One that needs review has no
// score.
std::string results_json(const StudentGrade& grade);

// feedback.txt: the marks, and for each loss its cause and how to replay it.
std::string feedback_text(const StudentGrade& grade);

// Sentences on how an exercise's score came about.
std::vector<std::string> remarks_on(const ExerciseGrade& exercise);

// All that the judge said.
std::string verdict_text(const Verdict& verdict);

// Such as "0.934 ± 0.012".
std::string ratio_with_noise(const Speed& speed);

}  // namespace warpbook::grader
