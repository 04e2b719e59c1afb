// Writes a class from a lab's solutions and known mistakes: a small one for `make grade-example`,
// or one of any size for grader/trials.
// Usage: example-class LAB FOLDER [STUDENTS FILES_EACH]
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "course/lab.hpp"
#include "mistakes/collection.hpp"

namespace warpbook::grader {
namespace {

void copy_lab(const Lab& lab, const char* side, const fs::path& student) {
  fs::create_directories(student);
  for (const Exercise& exercise : lab.exercises) {
    fs::copy_file(top_folder() / side / lab.name / exercise.file(), student / exercise.file());
  }
}

void make_class(const Lab& lab, const fs::path& folder) {
  copy_lab(lab, "solutions", folder / "solved");
  copy_lab(lab, "build/skeletons", folder / "untouched");
  write_file(folder / "damaged.zip", "This upload was cut short.");

  // One more student for each exercise, who makes its first known mistake and no other.
  for (const Exercise& exercise : lab.exercises) {
    const auto known = read_known_answers(top_folder(), lab.name, exercise.name);
    if (known.empty()) continue;
    const fs::path student = folder / ("slip-in-" + exercise.name);
    copy_lab(lab, "solutions", student);
    write_file(student / exercise.file(), known.front().source);
  }
}

// Students take the exercises in turn. Half of the files are right, and no two are the same.
void make_large_class(const Lab& lab, const fs::path& folder, size_t students, size_t files_each) {
  std::mt19937 random(1);
  for (size_t student = 0; student < students; ++student) {
    const std::string name = std::to_string(student);
    fs::create_directories(folder / name);
    for (size_t i = 0; i < std::min(files_each, lab.exercises.size()); ++i) {
      const std::string& exercise = lab.exercises[(student + i) % lab.exercises.size()].name;
      const auto known = read_known_answers(top_folder(), lab.name, exercise);
      const std::string source =
          known.empty() || random() % 2 == 0
              ? read_text(top_folder() / "solutions" / lab.name / (exercise + ".cu"))
              : known[random() % known.size()].source;
      write_file(folder / name / (exercise + ".cu"),
                 fmt::format("{}// By student {}.\n", source, name));
    }
  }
}

}  // namespace
}  // namespace warpbook::grader

int main(int argc, char** argv) try {
  using namespace warpbook;
  if (argc != 3 && argc != 5) {
    throw InputError("Usage: example-class LAB FOLDER [STUDENTS FILES_EACH]");
  }
  const Lab lab = load_lab(top_folder(), argv[1]);
  if (argc == 3) grader::make_class(lab, argv[2]);
  if (argc == 5) grader::make_large_class(lab, argv[2], std::stoul(argv[3]), std::stoul(argv[4]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
