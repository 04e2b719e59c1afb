// A student's whole term on one page: the code with each finding at its line, the written answers,
// and the instructor's comments.
#pragma once

#include <map>
#include <string>

#include "term/grades.hpp"

namespace warpbook::grader {

using ModelAnswers = std::map<std::string, NumberedTexts>;  // By lab.

// The copy that goes back to the student. It is never given the model answers.
std::string student_page(const StudentGrade& grade, const Syllabus& syllabus,
                         const TextStore& store);

// The same, with the model answers beside the student's.
std::string instructor_page(const StudentGrade& grade, const Syllabus& syllabus,
                            const TextStore& store, const ModelAnswers& model_answers);

// Where that lies in the results folder.
fs::path instructor_page_of(const StudentGrade& grade);

}  // namespace warpbook::grader
