// A course's settings, as docs/grading.md describes them. Every one has a default.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "course/shares.hpp"
#include "intake/tree.hpp"
#include "marking/sandbox.hpp"
#include "system/files.hpp"

namespace warpbook::grader {

struct Settings {
  std::vector<std::string> labs;  // Empty: those that anyone handed in a file for.
  std::string assignment;         // The column in Canvas. Empty: named after the labs.
  std::optional<uint32_t> seed;
  std::map<std::string, double> points;  // By an exercise's full name, where not the lab's own.
  Shares shares;
  Quota quota;
  ArchiveLimits archives;

  double late_penalty = 0;  // The share of a late student's marks that is taken off.
  std::vector<std::string> late_students;
  std::vector<std::string> excused_students;

  // Marks that the instructor gave, by a student's name or id, and then by exercise.
  std::map<std::string, std::map<std::string, double>> by_hand;

  double speed_share = 0;         // The share of a timed exercise's points that speed earns.
  double full_marks_speed = 0.8;  // The share of the reference's speed that earns all of it.
};

// Reads a TOML file. Throws, naming the line, for a key, lab or exercise that does not exist and
// for a value out of range: a typing error must not silently change a class's grades.
Settings read_settings(const fs::path& file, const std::vector<Lab>& labs);

// The lab that `name` stands for: "02-reductions", "reductions", "lab2" or "2". Throws if none.
const Lab& lab_named(const std::vector<Lab>& labs, const std::string& name);

}  // namespace warpbook::grader
