// A course's settings, as docs/grading.md and docs/term.md describe them. Every one has a default.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "course/shares.hpp"
#include "intake/syllabus.hpp"
#include "intake/tree.hpp"
#include "marking/sandbox.hpp"
#include "system/toml_table.hpp"

namespace warpbook::grader {

// A [lab.NAME] table. Students are given by name or id.
struct LabSettings {
  std::optional<double> weight;
  std::string assignment;
  std::set<std::string> extra_credit;     // Exercises, by full name.
  std::map<int, double> question_points;  // By the question's number.

  std::optional<ClockTime> deadline;
  std::optional<double> per_day;
  int free_days = 0;  // For this lab alone.
  std::map<std::string, ClockTime> extensions;
  std::map<std::string, ClockTime> handed_in;
  std::vector<std::string> late;
  std::vector<std::string> excused;
};

struct Settings {
  std::vector<std::string> labs;  // Empty: those that anyone handed in a file for.
  std::string assignment;         // The column in Canvas. Empty: named after the labs.
  std::optional<uint32_t> seed;
  std::map<std::string, double> points;  // By an exercise's full name, where not the lab's own.
  Shares shares;
  Quota quota;
  ArchiveLimits archives;
  std::map<std::string, LabSettings> by_lab;

  std::string timezone;
  double late_penalty = 0;  // The share of a late student's marks that is taken off, once.
  double late_per_day = 0;
  int free_days = 0;  // For the whole term.
  std::vector<std::string> late_students;
  std::vector<std::string> excused_students;

  // Marks that the instructor gave, by a student's name or id, and then by exercise.
  std::map<std::string, std::map<std::string, double>> by_hand;

  double speed_share = 0;         // The share of a timed exercise's points that speed earns.
  double full_marks_speed = 0.8;  // The share of the reference's speed that earns all of it.

  const LabSettings& of(const std::string& lab) const;

  // Whether any key names the lab or one of its exercises.
  bool names(const std::string& lab) const;
};

// Reads the text of a TOML file. Throws, naming the line, for a key, lab or exercise that does not
// exist and for a value out of range: a typing error must not silently change a class's grades.
Settings parse_settings(const std::string& text, const fs::path& file, const Syllabus& syllabus);

}  // namespace warpbook::grader
