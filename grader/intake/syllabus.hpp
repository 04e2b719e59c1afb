// What the workbook asks of a student: its labs, their exercises and their questions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "text/questions.hpp"

namespace warpbook::grader {

struct Syllabus {
  fs::path root;
  std::vector<Lab> labs;
  std::map<std::string, NumberedTexts> questions;  // By lab.

  // The lab that `name` stands for: "02-reductions", "reductions", "lab2" or "2". Throws if none.
  const Lab& lab(const std::string& name) const;
};

Syllabus read_syllabus(const fs::path& root);

// An exercise's name across the workbook, such as "02-reductions/3_tree".
inline std::string full_name(const Lab& lab, const Exercise& exercise) {
  return lab.name + "/" + exercise.name;
}

// The two parts of an exercise's or a question's full name.
inline std::string lab_of(const std::string& full_name) {
  return full_name.substr(0, full_name.find('/'));
}
inline std::string short_name(const std::string& full_name) {
  return full_name.substr(full_name.find('/') + 1);
}

}  // namespace warpbook::grader
