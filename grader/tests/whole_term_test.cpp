// A term of 120 students and three labs, with the real judges. Lab 1 comes from Moodle, lab 2 from
// Canvas and lab 3 from Git. The expected gradebook is worked out here, in whole numbers, from the
// plan of the term alone.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <thread>

#include "desk.hpp"
#include "intake/syllabus.hpp"
#include "testing/catch.hpp"
#include "text/csv.hpp"

namespace warpbook::grader {
namespace {

constexpr int kClassSize = 120;
constexpr int kTeamSize = 3;  // Students 0 to 2 hand in lab 1 together.
constexpr int kExtended = 13;
constexpr int kRegraded = 31;
constexpr int kFreeDays = 2;

struct PlannedLab {
  const char* name;
  const char* exercise;
  int points;  // Of that exercise, which is the only one that is handed in.
  int out_of;
  int weight;
  int percent_a_day;
};
constexpr std::array<PlannedLab, 3> kPlan = {{{"01-constant-filter", "1_global", 10, 60, 2, 10},
                                              {"02-reductions", "3_tree", 20, 100 + 6 * 2, 3, 10},
                                              {"03-cnat", "1_decode", 15, 100, 5, 25}}};

int leader_of(int student, int lab) {
  return lab == 0 && student < kTeamSize ? 0 : student;
}
bool is_absent(int student, int lab) {
  return student % 17 == 5 + lab;
}
bool is_broken(int student, int lab) {
  return student % 5 == lab && student >= kTeamSize;
}
bool is_unsafe(int student, int lab) {
  return lab == 0 && student % 5 == 3;
}
int hours_late(int student, int lab) {
  return (student + lab) % 7 == 0 ? 1 + student * 7 % 90 : -2;
}
int written_halves(int student) {
  return student % 3 == 0 ? student % 5 : -1;
}

std::string pupil(int student) {
  return fmt::format("Pupil {:03}", student);
}

// Every deadline is at noon, on 5 October, November or December.
std::string time_of(int student, int lab) {
  const int hours = 5 * 24 + 12 + hours_late(student, lab);
  return fmt::format("2026-{}-{:02}T{:02}:00:00", 10 + lab, hours / 24, hours % 24);
}

std::string file_of(int student, int lab) {
  if (is_broken(student, lab)) return "int broken(\n";
  const std::string solved =
      read_text(fmt::format("solutions/{}/{}.cu", kPlan[lab].name, kPlan[lab].exercise));
  return is_unsafe(student, lab) ? replaced(solved, "if (i < n) ", "") : solved;
}

// In hundredths of a point.
std::array<long, 3> expected_totals(int student) {
  std::array<long, 3> totals{};
  int free_days = kFreeDays;
  for (int lab = 0; lab < 3; ++lab) {
    const int leader = leader_of(student, lab);
    if (is_absent(leader, lab)) continue;
    const bool is_zero = is_broken(leader, lab) && (student != kRegraded || lab != 1);
    long earned = is_zero ? 0 : kPlan[lab].points * (is_unsafe(leader, lab) ? 80 : 100);
    if (lab == 1) earned += 50L * std::max(written_halves(student), 0);
    const int hours = hours_late(leader, lab) - (student == kExtended && lab == 1 ? 24 : 0);
    const int days = std::max(hours + 23, 0) / 24;
    const int charged = std::max(days - free_days, 0);
    free_days -= days - charged;
    totals[lab] = (earned * std::max(100 - charged * kPlan[lab].percent_a_day, 0) + 50) / 100;
  }
  return totals;
}

void write_term(const Desk& desk) {
  std::string roster = "student,id,email,clone\n";
  std::string worksheet =
      "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)\n";
  std::string handed_in;
  Files moodle;
  Files canvas;
  for (int n = 0; n < kClassSize; ++n) {
    roster += fmt::format("{},{},p{}@x.edu,git{}\n", pupil(n), 1000 + n, n, n);
    const int leader = leader_of(n, 0);
    worksheet += fmt::format("Participant {},{},p{}@x.edu,Group {},,60,{}\n", 200 - n, pupil(n), n,
                             leader, is_absent(leader, 0) ? "-" : time_of(leader, 0));
    if (leader == n && !is_absent(n, 0)) {
      moodle.emplace_back(fmt::format("Group {}_{}_assignsubmission_file/1_global.cu", n, 100 + n),
                          file_of(n, 0));
    }
    if (!is_absent(n, 1)) {
      Files own = {{"3_tree.cu", file_of(n, 1)}};
      if (written_halves(n) >= 0) own.emplace_back("answers.md", "## Question 2\nRounding.\n");
      const bool is_late = hours_late(n, 1) > 0;
      canvas.emplace_back(
          fmt::format("pupil{}{}_{}_{}_lab.zip", n, is_late ? "_LATE" : "", 1000 + n, 70000 + n),
          zip(own));
      if (is_late) handed_in += fmt::format("{} = {}\n", 1000 + n, time_of(n, 1));
    }
    if (is_absent(n, 2)) continue;
    const std::string clone = fmt::format("clones/lab3-git{}", n);
    desk.put({{clone + "/labs/03-cnat/1_decode.cu", file_of(n, 2)}});
    commit_all(desk.path() / clone, time_of(n, 2) + "Z");
  }
  desk.put({{"roster.csv", roster},
            {"worksheet.csv", worksheet},
            {"moodle.zip", zip(moodle)},
            {"canvas.zip", zip(canvas)},
            {"fixed/3_tree.cu", file_of(0, 1)},
            {"course.toml", fmt::format(R"(timezone = "UTC"
                late = {{ per_day = 0.1, free_days = {} }}
                lab.1 = {{ weight = 2, deadline = 2026-10-05T12:00:00 }}
                lab.3 = {{ weight = 5, deadline = 2026-12-05T12:00:00, per_day = 0.25 }}
                [lab.2]
                weight = 3
                deadline = 2026-11-05T12:00:00
                question_points = 2
                extensions."{}" = 1
                [lab.2.handed_in]
                {})",
                                        kFreeDays, pupil(kExtended), handed_in)}});
}

void enter_written_marks(const Desk& desk) {
  Sheet sheet = parse_csv(desk.read("out/marks.csv"), "");
  for (Row& row : sheet.rows) {
    if (!row[2].starts_with("02-reductions/question")) continue;
    const int halves = written_halves(std::stoi(row[1]) - 1000);
    if (halves >= 0) row[5] = row[2].ends_with("2") ? fmt::format("{}", halves / 2.0) : "0";
  }
  desk.put({{"out/marks.csv", to_exact_csv(sheet)}});
}

void kill_once_changed(const Command& command, const fs::path& watched) {
  const auto before = fs::last_write_time(watched);
  Process grader(command);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
  while (fs::last_write_time(watched) == before) {
    if (std::chrono::steady_clock::now() > deadline) FAIL(grader.output());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

TEST_CASE("A whole term gives the gradebook of a separate calculation, though runs are killed",
          "[compiles]") {
  const Desk desk;
  write_term(desk);
  desk.grade({"moodle.zip", "--out=out", "--settings=course.toml", "--roster=roster.csv",
              "--worksheet=worksheet.csv"});
  desk.grade({"canvas.zip", "--out=out"});
  enter_written_marks(desk);
  // First while it marks, and then while it writes its files.
  kill_once_changed(desk.command({"clones", "--out=out"}), desk.path() / "out/.warpbook/verdicts");
  kill_once_changed(desk.command({"clones", "--out=out"}), desk.path() / "out/marks.csv");
  desk.grade({"fixed", "--out=out", "--student", pupil(kRegraded)});

  const Sheet gradebook = parse_csv(desk.read("out/gradebook.csv"), "");
  REQUIRE(gradebook.rows.size() == 1 + kClassSize);
  for (int n = 0; n < kClassSize; ++n) {
    const auto hundredths = [&](const char* header) {
      return std::lround(
          100 * number_in(cell_at(gradebook.rows[n + 1], gradebook.column({header}))).value_or(-1));
    };
    INFO(to_csv({{gradebook.rows[n + 1]}}));
    const std::array<long, 3> totals = expected_totals(n);
    const long whole = long{kPlan[0].out_of} * kPlan[1].out_of * kPlan[2].out_of;
    long weighted = 0;
    for (int lab = 0; lab < 3; ++lab) {
      CHECK(hundredths(kPlan[lab].name) == totals[lab]);
      weighted += kPlan[lab].weight * totals[lab] * (whole / kPlan[lab].out_of);
    }
    CHECK(hundredths("total") == totals[0] + totals[1] + totals[2]);
    CHECK(hundredths("percent") == (20 * weighted + whole) / (2 * whole));
  }
}

}  // namespace warpbook::grader
