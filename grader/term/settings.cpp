#include "settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "text/clock.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr int kMostMebibytes = 1 << 20;
constexpr int kMostDays = 365;
constexpr double kMostWeight = 1e6;

// Gives an error of `read` the key's file and line.
template <typename Read>
auto at_line(const TomlTable& table, const std::string& key, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    table.reject(key, error.what());
  }
}

std::map<std::string, double> read_points(const TomlTable& table, const std::vector<Lab>& labs) {
  std::vector<std::string> exercises;
  for (const Lab& lab : labs) {
    for (const Exercise& exercise : lab.exercises) exercises.push_back(full_name(lab, exercise));
  }
  table.allow_only(exercises);
  std::map<std::string, double> points;
  for (const std::string& name : table.keys()) points[name] = *table.number(name, 0, kMostPoints);
  return points;
}

void read_limits(const TomlTable& table, Settings& settings) {
  table.allow_only({"seconds", "memory_mib", "processes", "disk_mib", "archive_mib"});
  Quota& quota = settings.quota;
  quota.seconds = table.integer("seconds", 1, 600).value_or(quota.seconds);
  quota.memory_mib = table.integer("memory_mib", 512, kMostMebibytes).value_or(quota.memory_mib);
  quota.processes = table.integer("processes", 64, 1 << 16).value_or(quota.processes);
  quota.disk_mib = table.integer("disk_mib", 64, kMostMebibytes).value_or(quota.disk_mib);
  if (const auto mebibytes = table.integer("archive_mib", 1, kMostMebibytes)) {
    settings.archives.bytes = *mebibytes * kMebibyte;
  }
}

void read_late(const TomlTable& table, Settings& settings) {
  table.allow_only({"penalty", "per_day", "free_days", "students", "excused"});
  settings.late_per_day = table.number("per_day", 0, 1).value_or(0);
  settings.free_days = table.integer("free_days", 0, kMostDays).value_or(0);
  settings.late_penalty = table.number("penalty", 0, 1).value_or(settings.late_penalty);
  settings.late_students = table.texts("students");
  settings.excused_students = table.texts("excused");
}

void read_speed(const TomlTable& table, Settings& settings) {
  table.allow_only({"share", "full_marks_at"});
  settings.speed_share = table.number("share", 0, 1).value_or(settings.speed_share);
  settings.full_marks_speed =
      table.number("full_marks_at", 0.01, 2).value_or(settings.full_marks_speed);
}

// Each is a time, or a number of days after the deadline.
std::map<std::string, ClockTime> read_times(const TomlTable& lab, const std::string& key,
                                            const std::optional<ClockTime>& deadline) {
  std::map<std::string, ClockTime> times;
  const TomlTable table = lab.table(key);
  for (const std::string& student : table.keys()) {
    if (!deadline) lab.reject(key, key + " needs a deadline in the same table");
    if (!table.has_number(student)) {
      times[student] = *table.time(student);
      continue;
    }
    times[student] = *deadline;
    times[student].seconds += std::llround(*table.number(student, 0, kMostDays) * kSecondsInDay);
  }
  return times;
}

std::map<int, double> read_question_points(const TomlTable& table, const NumberedTexts& questions) {
  const std::string key = "question_points";
  const std::vector<double> points =
      table.has_number(key) ? std::vector(questions.size(), *table.number(key, 0, kMostPoints))
                            : table.numbers(key, 0, kMostPoints);
  if (points.empty()) return {};
  if (points.size() != questions.size()) {
    table.reject(key, fmt::format("give one number, or one for each of the lab's {} questions",
                                  questions.size()));
  }
  std::map<int, double> by_number;
  auto next = points.begin();
  for (const auto& question : questions) by_number[question.first] = *next++;
  return by_number;
}

LabSettings read_lab_table(const TomlTable& table, const Lab& lab, const Syllabus& syllabus) {
  table.allow_only({"weight", "assignment", "extra_credit", "question_points", "deadline",
                    "per_day", "free_days", "extensions", "handed_in", "late", "excused"});
  LabSettings settings;
  settings.weight = table.number("weight", 0, kMostWeight);
  settings.assignment = table.text("assignment").value_or("");
  for (const std::string& name : table.texts("extra_credit")) {
    settings.extra_credit.insert(full_name(
        lab, at_line(table, "extra_credit", [&] { return lab.exercise(short_name(name)); })));
  }
  settings.question_points = read_question_points(table, syllabus.questions.at(lab.name));
  settings.deadline = table.time("deadline");
  settings.per_day = table.number("per_day", 0, 1);
  settings.free_days = table.integer("free_days", 0, kMostDays).value_or(0);
  settings.extensions = read_times(table, "extensions", settings.deadline);
  settings.handed_in = read_times(table, "handed_in", settings.deadline);
  settings.late = table.texts("late");
  settings.excused = table.texts("excused");
  return settings;
}

void read_lab_tables(const TomlTable& tables, const Syllabus& syllabus, Settings& settings) {
  for (const std::string& name : tables.keys()) {
    const Lab lab = at_line(tables, name, [&] { return syllabus.lab(name); });
    if (settings.by_lab.contains(lab.name)) tables.reject(name, lab.name + " has two tables");
    const TomlTable table = tables.table(name);
    const LabSettings& read = settings.by_lab[lab.name] = read_lab_table(table, lab, syllabus);
    // The clock of the machine that grades may be any other.
    if (read.deadline && !read.deadline->offset_minutes && settings.timezone.empty()) {
      table.reject("deadline",
                   "say which clock this is on: put a line such as timezone = \"Europe/Berlin\" at "
                   "the top of the file, or end the time with an offset such as +02:00");
    }
  }
}

}  // namespace

const LabSettings& Settings::of(const std::string& lab) const {
  static const LabSettings defaults;
  return by_lab.contains(lab) ? by_lab.at(lab) : defaults;
}

bool Settings::names(const std::string& lab) const {
  const auto has_exercise = [&](const std::map<std::string, double>& marks) {
    return std::any_of(marks.begin(), marks.end(),
                       [&](const auto& mark) { return lab_of(mark.first) == lab; });
  };
  return is_among(lab, labs) || by_lab.contains(lab) || has_exercise(points) ||
         std::any_of(by_hand.begin(), by_hand.end(),
                     [&](const auto& student) { return has_exercise(student.second); });
}

Settings parse_settings(const std::string& text, const fs::path& file, const Syllabus& syllabus) {
  const TomlTable top = TomlTable::parse(text, file);
  top.allow_only({"labs", "assignment", "seed", "timezone", "points", "marks", "limits", "late",
                  "speed", "by_hand", "lab"});
  Settings settings;
  for (const std::string& name : top.texts("labs")) {
    settings.labs.push_back(at_line(top, "labs", [&] { return syllabus.lab(name).name; }));
  }
  settings.assignment = top.text("assignment").value_or("");
  settings.seed = top.integer("seed", 0, std::numeric_limits<uint32_t>::max());
  settings.timezone = top.text("timezone").value_or("");
  if (!settings.timezone.empty() && !CourseClock::is_zone(settings.timezone)) {
    top.reject("timezone", "/usr/share/zoneinfo has no such zone. One is \"America/New_York\"");
  }
  settings.points = read_points(top.table("points"), syllabus.labs);
  settings.shares = read_shares(top.table("marks"));
  read_limits(top.table("limits"), settings);
  read_late(top.table("late"), settings);
  read_speed(top.table("speed"), settings);
  read_lab_tables(top.table("lab"), syllabus, settings);
  const TomlTable by_hand = top.table("by_hand");
  for (const std::string& student : by_hand.keys()) {
    settings.by_hand[student] = read_points(by_hand.table(student), syllabus.labs);
  }
  return settings;
}

}  // namespace warpbook::grader
