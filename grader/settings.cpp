#include "settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "intake/answers.hpp"
#include "system/toml_table.hpp"

namespace warpbook::grader {
namespace {

constexpr int kMostMebibytes = 1 << 20;

std::vector<std::string> read_labs(const TomlTable& top, const std::vector<Lab>& labs) {
  std::vector<std::string> names = top.texts("labs");
  try {
    for (std::string& name : names) name = lab_named(labs, name).name;
  } catch (const InputError& error) {
    top.reject("labs", error.what());
  }
  return names;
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
  table.allow_only({"penalty", "students", "excused"});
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

}  // namespace

Settings read_settings(const fs::path& file, const std::vector<Lab>& labs) {
  const TomlTable top = TomlTable::read(file);
  top.allow_only(
      {"labs", "assignment", "seed", "points", "marks", "limits", "late", "speed", "by_hand"});
  Settings settings;
  settings.labs = read_labs(top, labs);
  settings.assignment = top.text("assignment").value_or("");
  settings.seed = top.integer("seed", 0, std::numeric_limits<uint32_t>::max());
  settings.points = read_points(top.table("points"), labs);
  settings.shares = read_shares(top.table("marks"));
  read_limits(top.table("limits"), settings);
  read_late(top.table("late"), settings);
  read_speed(top.table("speed"), settings);
  const TomlTable by_hand = top.table("by_hand");
  for (const std::string& student : by_hand.keys()) {
    settings.by_hand[student] = read_points(by_hand.table(student), labs);
  }
  return settings;
}

const Lab& lab_named(const std::vector<Lab>& labs, const std::string& name) {
  std::vector<std::string> names;
  for (const Lab& lab : labs) {
    if (names_lab(name, lab.name) || names_lab("lab" + name, lab.name)) return lab;
    names.push_back(lab.name);
  }
  throw InputError(
      fmt::format("There is no lab \"{}\". The labs are: {}", name, fmt::join(names, ", ")));
}

}  // namespace warpbook::grader
