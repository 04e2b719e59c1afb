#include "student_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpbook::grader {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void add_paragraph(std::string& text, std::string_view paragraph) {
  const size_t end = paragraph.find_last_not_of('\n');
  if (end == std::string_view::npos) return;
  if (!text.empty()) text += '\n';
  text.append(paragraph.substr(0, end + 1)) += '\n';
}

std::string speed_text(const ExerciseGrade& exercise) {
  if (!exercise.speed) return exercise.verdict.timings.empty() ? "not measured" : "not until safe";
  return fmt::format("{} of the reference's ({:.3g} ms against {:.3g} ms)",
                     ratio_with_noise(*exercise.speed), exercise.speed->milliseconds,
                     exercise.speed->reference_milliseconds);
}

std::string earned_text(double credit) {
  return credit == 1 ? "yes" : credit == 0 ? "no" : fmt::format("{:.0f}%", 100 * credit);
}

std::string parts_line(const ExerciseGrade& exercise) {
  const Credit& credit = exercise.credit;
  if (credit.correct == 0)
    return "Correct: no. Safe and Technique count once the output is correct.";
  return fmt::format("Correct: {}. Safe: {}. Technique: {}. Speed: {}.",
                     earned_text(credit.correct), earned_text(credit.safe),
                     earned_text(credit.technique), speed_text(exercise));
}

std::string exercise_text(const ExerciseGrade& exercise) {
  const Verdict& verdict = exercise.verdict;
  const bool was_run = verdict.status == Status::kPassed || verdict.status == Status::kFailed;
  std::string text;
  if (was_run) add_paragraph(text, parts_line(exercise));
  add_paragraph(text, exercise.remark);
  if (!exercise.score)
    add_paragraph(text, "This needs review by the instructor. It is not a zero.");
  if (verdict.feedback.find(verdict.summary) == std::string::npos)
    add_paragraph(text, verdict.summary);
  add_paragraph(text, verdict.feedback);
  add_paragraph(text, verdict.notes);
  return text;
}

std::string overview(const StudentGrade& grade) {
  std::string text = fmt::format("{:g} of {:g} points{}\n", grade.earned(), grade.out_of(),
                                 grade.needs_review() ? " so far. Some work needs review." : ".");
  for (const std::string& note : grade.notes) text += note + "\n";
  return text;
}

Json test_json(const ExerciseGrade& exercise) {
  const Verdict& verdict = exercise.verdict;
  Json test = {{"name", exercise.name}};
  if (exercise.score) test["score"] = *exercise.score;
  test["max_score"] = exercise.points;
  const bool passed = verdict.status == Status::kPassed ||
                      (exercise.points > 0 && exercise.score == exercise.points);
  test["status"] = passed ? "passed" : "failed";
  test["output"] = exercise_text(exercise);
  test["output_format"] = "text";
  const Json judged = nlohmann::json(verdict);
  test["extra_data"] = {{"status", judged.at("status")}, {"parts", judged.at("parts")}};
  const Credit& credit = exercise.credit;
  test["extra_data"]["credit"] = {
      {"correct", credit.correct}, {"safe", credit.safe}, {"technique", credit.technique}};
  return test;
}

}  // namespace

std::string results_json(const StudentGrade& grade) {
  Json results = {{"score", grade.earned()}, {"output", overview(grade)}};
  results["output_format"] = "text";
  results["extra_data"] = {{"needs_review", grade.needs_review()}};
  for (const ExerciseGrade& exercise : grade.exercises) {
    results["tests"].push_back(test_json(exercise));
    if (!exercise.speed) continue;
    results["leaderboard"].push_back({{"name", exercise.name + " (ms)"},
                                      {"value", exercise.speed->milliseconds},
                                      {"order", "asc"}});
  }
  return dump(results);
}

std::string feedback_text(const StudentGrade& grade) {
  std::string text = grade.student.name + ": " + overview(grade);
  for (const ExerciseGrade& exercise : grade.exercises) {
    const std::string heading = exercise.score ? fmt::format("{}: {:g} of {:g}", exercise.name,
                                                             *exercise.score, exercise.points)
                                               : exercise.name + ": needs review";
    text += fmt::format("\n\n{}\n{}\n{}", heading, std::string(heading.size(), '-'),
                        exercise_text(exercise));
  }
  return text;
}

std::string ratio_with_noise(const Speed& speed) {
  return fmt::format("{:.3f} ± {:.3f}", speed.ratio(), speed.noise);
}

std::string printable(const std::string& text) {
  std::string clean = Json::parse(dump(text));
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  std::replace_if(clean.begin(), clean.end(), is_control, '?');
  return clean;
}

}  // namespace warpbook::grader
