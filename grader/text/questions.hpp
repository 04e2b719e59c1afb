// A lab's questions, the model answers, and a student's written answers. All are numbered lists in
// Markdown.
#pragma once

#include <map>
#include <string>

#include "system/files.hpp"

namespace warpbook::grader {

// By the question's number. Number 0 is whatever stands before the first.
using NumberedTexts = std::map<int, std::string>;

// Those under "## Questions" in the lab's README.md.
NumberedTexts questions_of(const fs::path& root, const std::string& lab);

// Those in the solutions' ANSWERS.md, if this user may read it.
NumberedTexts model_answers_of(const fs::path& root, const std::string& lab);

// A student's answers, without the title and the quoted questions that `make answers` wrote.
NumberedTexts written_answers_in(const std::string& text, const NumberedTexts& questions);

// A question's name across the workbook, such as "02-reductions/question-3".
std::string question_name(const std::string& lab, int number);

}  // namespace warpbook::grader
