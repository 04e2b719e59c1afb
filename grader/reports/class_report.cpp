#include "class_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "copying_report.hpp"
#include "page.hpp"
#include "student_page.hpp"
#include "student_report.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

using Grades = std::vector<StudentGrade>;
using html::cell;
using html::number_cell;

constexpr size_t kListLength = 10;
constexpr size_t kLeadsListed = 20;
constexpr size_t kChangesListed = 50;
constexpr int kWithinLab = 3;  // The level of a heading.

std::string student_cell(const StudentGrade& grade) {
  return "<td>" + html::link(instructor_page_of(grade), grade.person->label);
}

std::string segment(const char* style, size_t count, size_t whole) {
  return fmt::format("<span class={} style=\"width:{:.1f}%\"></span>", style,
                     100.0 * count / whole);
}

// Of those who handed in something.
std::vector<double> sorted_totals(const Grades& grades, size_t lab) {
  std::vector<double> totals;
  for (const StudentGrade& grade : grades) {
    const std::optional<double> total = grade.labs[lab].total();
    if (total && grade.labs[lab].record != nullptr) totals.push_back(*total);
  }
  std::sort(totals.begin(), totals.end());
  return totals;
}

std::string headline(const Grades& grades, size_t lab) {
  const std::vector<double> totals = sorted_totals(grades, lab);
  const size_t submissions =
      std::count_if(grades.begin(), grades.end(),
                    [&](const StudentGrade& grade) { return grade.labs[lab].record != nullptr; });
  std::string text = fmt::format("Submissions: {}. Waiting for review: {}.", submissions,
                                 submissions - totals.size());
  if (totals.empty()) return text;
  const double median = (totals[(totals.size() - 1) / 2] + totals[totals.size() / 2]) / 2;
  return text +
         fmt::format(" Median: {:g} of {:g} points.", median, grades.front().labs[lab].out_of());
}

// A whole class waits for its written marks, and a row for each would hide the other causes.
std::string review_section(const Grades& grades) {
  std::vector<std::string> rows;
  std::map<std::string, size_t> unmarked;
  for (const StudentGrade& grade : grades) {
    for (const LabGrade& lab : grade.labs) {
      std::map<std::string, std::vector<std::string>> exercises_by_cause;
      for (const ExerciseGrade& exercise : lab.exercises) {
        if (exercise.score()) continue;
        exercises_by_cause[exercise.verdict.summary].push_back(
            grade.labs.size() > 1 ? exercise.name : short_name(exercise.name));
      }
      for (const std::string& doubt : lab.doubts) exercises_by_cause[doubt] = {lab.name};
      for (const auto& [cause, names] : exercises_by_cause) {
        const std::string more =
            names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
        rows.push_back(student_cell(grade) + cell(names.front() + more) + cell(cause));
      }
      if (!lab.written().score()) ++unmarked[lab.name];
    }
  }
  for (const auto& [lab, count] : unmarked) {
    rows.push_back(cell(fmt::format("{} of the class", count)) + cell(lab) +
                   cell("Written answers wait for your points in marks.csv."));
  }
  return html::section("Needs review", {"Student", "Exercise", "Cause"}, rows);
}

std::string changes_section(const std::vector<Change>& changes) {
  std::vector<std::string> rows;
  for (const Change& change : changes) {
    if (rows.size() == kChangesListed) {
      rows.push_back(cell(fmt::format("changes.csv has {} more", changes.size() - kChangesListed)));
      break;
    }
    rows.push_back(cell(change.student) + cell(change.item) + cell(change.before) +
                   cell(change.after));
  }
  return html::section("Changed by this run", {"Student", "Mark", "Before", "Now"}, rows);
}

std::string distribution_section(const Grades& grades, size_t lab) {
  const double out_of = grades.front().labs[lab].out_of();
  const std::vector<double> totals = sorted_totals(grades, lab);
  if (totals.empty() || out_of == 0) return "";
  std::array<size_t, 10> counts{};
  for (const double total : totals) {
    ++counts[static_cast<size_t>(std::clamp(to_hundredths(100 * total / out_of) / 10, 0.0, 9.0))];
  }
  const size_t most = *std::max_element(counts.begin(), counts.end());
  std::vector<std::string> rows;
  for (size_t tenth = counts.size(); tenth-- > 0;) {
    const std::string range =
        tenth == 9 ? "90% or more" : fmt::format("{} to under {}%", 10 * tenth, 10 * tenth + 10);
    rows.push_back(cell(range) + number_cell(counts[tenth]) + "<td><div class=bar>" +
                   segment("full", counts[tenth], most) + "</div>");
  }
  return html::section("Marks", {"Total", "#Students", ""}, rows, kWithinLab);
}

struct Outcome {
  const char* style;
  const char* label;
};
constexpr std::array<Outcome, 5> kOutcomes = {{{"full", "Passed"},
                                               {"partial", "Correct only"},
                                               {"failed", "Failed"},
                                               {"review", "Needs review"},
                                               {"blank", "Not started"}}};

size_t outcome_of(const Verdict& verdict) {
  if (verdict.status == Status::kPassed) return 0;
  if (verdict.status == Status::kFailed) return verdict.parts.correct ? 1 : 2;
  return verdict.status == Status::kNeedsReview ? 3 : 4;
}

std::string pass_rate_section(const Grades& grades, size_t lab) {
  std::vector<std::string> rows;
  const std::vector<ExerciseGrade>& exercises = grades.front().labs[lab].exercises;
  for (size_t i = 0; i < exercises.size(); ++i) {
    std::array<size_t, kOutcomes.size()> counts{};
    for (const StudentGrade& grade : grades)
      ++counts[outcome_of(grade.labs[lab].exercises[i].verdict)];
    std::string row = cell(short_name(exercises[i].name)) +
                      fmt::format("<td class=number>{:.0f}%", 100.0 * counts[0] / grades.size());
    std::string bar;
    for (size_t j = 0; j < counts.size(); ++j) {
      row += number_cell(counts[j]);
      bar += segment(kOutcomes[j].style, counts[j], grades.size());
    }
    rows.push_back(row.append("<td><div class=bar>").append(bar).append("</div>"));
  }
  std::vector<std::string> headers = {"Exercise", "#Pass rate"};
  std::string key = "<p>";
  for (const Outcome& outcome : kOutcomes) {
    headers.push_back(std::string("#") + outcome.label);
    key += fmt::format("<span class=\"key {}\"></span>{} &ensp;", outcome.style, outcome.label);
  }
  headers.emplace_back();
  return html::section("Exercises", headers, rows, kWithinLab) + key + "</p>\n";
}

// Each budget and each kind of finding is a cause of its own, and one answer may have several.
std::string mistakes_section(const Grades& grades, size_t lab) {
  struct Mistake {
    std::string row;
    std::set<const StudentGrade*> students = {};
  };
  std::map<std::pair<std::string, std::string>, Mistake> by_cause;
  for (const StudentGrade& grade : grades) {
    for (const ExerciseGrade& exercise : grade.labs[lab].exercises) {
      const Verdict& verdict = exercise.verdict;
      if (verdict.status != Status::kFailed) continue;
      for (const LostMark& loss :
           verdict.losses.empty() ? std::vector{lost_mark(verdict.summary)} : verdict.losses) {
        const Mistake first{cell(short_name(exercise.name)) + cell(first_line(loss.text)) +
                            student_cell(grade)};
        by_cause.try_emplace({exercise.name, loss.cause}, first)
            .first->second.students.insert(&grade);
      }
    }
  }
  std::multimap<size_t, std::string, std::greater<>> ranked;
  for (const auto& entry : by_cause) ranked.emplace(entry.second.students.size(), entry.second.row);
  std::vector<std::string> rows;
  for (const auto& [students, row] : ranked) {
    if (rows.size() < kListLength) rows.push_back(number_cell(students) + row);
  }
  return html::section("Commonest mistakes", {"#Students", "Exercise", "Mistake", "As made by"},
                       rows, kWithinLab);
}

std::string leaderboard_section(const Grades& grades, size_t lab, size_t index) {
  std::multimap<double, const StudentGrade*, std::greater<>> by_speed;
  for (const StudentGrade& grade : grades) {
    if (const auto speed = grade.labs[lab].exercises[index].speed)
      by_speed.emplace(speed->ratio(), &grade);
  }
  std::vector<std::string> rows;
  for (const auto& [ratio, grade] : by_speed) {
    if (rows.size() == kListLength) break;
    const Speed& speed = grade->labs[lab].exercises[index].speed.value();
    rows.push_back(number_cell(rows.size() + 1) + student_cell(*grade) +
                   fmt::format("<td class=number>{:.3f}<td class=number>{}", speed.milliseconds,
                               ratio_with_noise(speed)));
  }
  return html::section("Leaderboard: " + short_name(grades.front().labs[lab].exercises[index].name),
                       {"#Place", "Student", "#Time (ms)", "#Speed (reference = 1)"}, rows,
                       kWithinLab);
}

// A column for each lab, or with one lab for each exercise.
std::string students_section(const Grades& grades) {
  std::vector<std::string> headers;
  std::vector<std::string> rows;
  for (const StudentGrade& grade : grades) {
    headers = {"Student", "#Total", "#Percent"};
    std::string row =
        student_cell(grade) + number_cell(grade.total()) + number_cell(grade.percent());
    const auto add = [&](const std::string& name, std::optional<double> mark) {
      headers.push_back("#" + name);
      row += number_cell(mark);
    };
    for (const LabGrade& lab : grade.labs) {
      if (grade.labs.size() > 1) add(lab.name, lab.total());
      if (lab.lateness.is_late) row += " (late)";
      if (grade.labs.size() > 1) continue;
      for (const Item& exercise : lab.exercises) add(short_name(exercise.name), exercise.score());
      if (lab.written().points > 0) add("written", lab.written().score());
    }
    rows.push_back(row);
  }
  return html::section("Students", headers, rows);
}

}  // namespace

std::string class_report(const Grades& grades, const RunNews& news) {
  std::string markup = html::head(news.title) + html::element("p", news.conditions);
  for (const std::string& warning : news.warnings) markup += html::element("p", warning, "warning");
  markup += review_section(grades) + changes_section(news.changes) +
            leads_section(news.leads, kLeadsListed);
  const std::vector<LabGrade>& labs = grades.front().labs;
  for (size_t lab = 0; lab < labs.size(); ++lab) {
    markup += html::element("h2", labs[lab].name) + html::element("p", headline(grades, lab)) +
              distribution_section(grades, lab) + pass_rate_section(grades, lab) +
              mistakes_section(grades, lab);
    for (size_t i = 0; i < labs[lab].exercises.size(); ++i)
      markup += leaderboard_section(grades, lab, i);
  }
  return markup + students_section(grades);
}

}  // namespace warpbook::grader
