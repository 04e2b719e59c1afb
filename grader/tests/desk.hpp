// Runs grader/grade as an instructor does, with the real compiler and judges.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "fixtures.hpp"
#include "marking/sandbox.hpp"
#include "system/process.hpp"

namespace warpbook::grader {

inline const std::string& best_isolation() {
  static const std::string best = []() -> std::string {
    try {
      return Sandbox(top_folder(), "auto", {}).isolation();
    } catch (const InputError&) {
      return "none";
    }
  }();
  return best;
}

// An instructor's folder, which is not the workbook's and has a space in its name.
class Desk {
 public:
  // Other users may pass through, for a grader that is installed here and isolates by user.
  Desk() { fs::permissions(temporary_.path(), fs::perms::others_exec, fs::perm_options::add); }

  fs::path path() const { return temporary_.path() / "my course"; }
  void put(const Files& files) const { write_files(path(), files); }
  std::string read(const fs::path& file) const { return read_text(path() / file); }

  Command command(const std::vector<std::string>& arguments) const {
    fs::create_directories(path());
    Command grade{.arguments = {top_folder() / "grader/grade", "--isolation", best_isolation()},
                  .environment = {"BACKEND=sim"},
                  .folder = path()};
    grade.arguments.insert(grade.arguments.end(), arguments.begin(), arguments.end());
    return grade;
  }

  // Runs the grader, which must succeed, and returns what it printed.
  std::string grade(const std::vector<std::string>& arguments) const {
    const Ending ending = run_process(command(arguments));
    if (!ending.succeeded()) throw std::runtime_error("The grader failed:\n" + ending.output);
    return ending.output;
  }

  nlohmann::json results(const std::string& student) const {
    return nlohmann::json::parse(read(fs::path("out") / student / "results.json"));
  }

  nlohmann::json test(const std::string& student, const std::string& exercise) const {
    const nlohmann::json all = results(student);
    for (const nlohmann::json& one : all.at("tests")) {
      if (one.at("name") == exercise) return one;
    }
    throw std::logic_error("There is no test " + exercise);
  }

 private:
  TemporaryFolder temporary_;
};

}  // namespace warpbook::grader
