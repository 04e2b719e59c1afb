#include "student_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "intake/names.hpp"
#include "system/text.hpp"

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
  std::string text;
  for (const std::string& remark : remarks_on(exercise)) add_paragraph(text, remark);
  if (!exercise.comment.empty()) add_paragraph(text, "Instructor: " + exercise.comment);
  add_paragraph(text, verdict_text(exercise.verdict));
  return text;
}

std::string question_text(const QuestionGrade& question) {
  std::string text = question.score() ? "" : "This has not been marked yet. It is not a zero.\n";
  if (!question.comment.empty()) add_paragraph(text, "Instructor: " + question.comment);
  return text;
}

// Gradescope has no state for review, so the first words and a leaderboard entry stand in for one.
std::string overview(const StudentGrade& grade) {
  std::string text = fmt::format(
      "{}{:g} of {:g} points{}\n", grade.total() ? "" : "NEEDS REVIEW: ", grade.earned(),
      grade.out_of(),
      grade.total() ? "."
                    : " so far. Some work needs review by the instructor, and it is not a zero.");
  for (const LabGrade& lab : grade.labs) {
    std::vector<std::string> notes = lab.notes;
    notes.insert(notes.begin(), lab.lateness.note);
    notes.insert(notes.end(), lab.doubts.begin(), lab.doubts.end());
    if (lab.extra.by_hand) notes.push_back(fmt::format("Extra points: {:g}.", *lab.extra.by_hand));
    if (!lab.extra.comment.empty()) notes.push_back("Instructor: " + lab.extra.comment);
    for (const std::string& note : notes) {
      if (!note.empty()) text += (grade.labs.size() > 1 ? lab.name + ": " : "") + note + "\n";
    }
  }
  return text;
}

Json test_json(const Item& item, bool has_passed, const std::string& output) {
  Json test = {{"name", item.name}};
  if (item.score()) test["score"] = *item.score();
  test["max_score"] = item.points;
  test["status"] =
      has_passed || (item.points > 0 && item.score() == item.points) ? "passed" : "failed";
  test["output"] = output;
  test["output_format"] = "text";
  return test;
}

Json exercise_json(const ExerciseGrade& exercise) {
  Json test =
      test_json(exercise, exercise.verdict.status == Status::kPassed, exercise_text(exercise));
  const Json judged = nlohmann::json(exercise.verdict);
  test["extra_data"] = {{"status", judged.at("status")}, {"parts", judged.at("parts")}};
  const Credit& credit = exercise.credit;
  test["extra_data"]["credit"] = {
      {"correct", credit.correct}, {"safe", credit.safe}, {"technique", credit.technique}};
  return test;
}

std::string item_section(const Item& item, const std::string& text) {
  const std::string heading =
      item.score() ? fmt::format("{}: {:g} of {:g}", item.name, *item.score(), item.points)
                   : item.name + ": needs review";
  return fmt::format("\n\n{}\n{}\n{}", heading, std::string(heading.size(), '-'), text);
}

}  // namespace

std::vector<std::string> remarks_on(const ExerciseGrade& exercise) {
  const Status status = exercise.verdict.status;
  const Answer& answer = exercise.work.answer;
  std::vector<std::string> remarks;
  if (status == Status::kPassed || status == Status::kFailed)
    remarks.push_back(parts_line(exercise));
  if (exercise.by_hand) remarks.emplace_back("The instructor gave this mark by hand.");
  if (!exercise.by_hand && !exercise.remark.empty()) remarks.push_back(exercise.remark);
  if (!exercise.score())
    remarks.emplace_back("This needs review by the instructor. It is not a zero.");
  if (exercise.is_extra) remarks.emplace_back("This exercise is for extra credit.");
  if (exercise.work.is_kept)
    remarks.emplace_back("This is from an earlier submission, as the latest one lacks it.");
  const std::string stem = source_stem(fs::path(answer.file).filename()).value_or("");
  if (!answer.file.empty() && lower_case(stem) != short_name(exercise.name)) {
    remarks.push_back(fmt::format("The file that was marked is {}.", answer.file));
  }
  return remarks;
}

std::string verdict_text(const Verdict& verdict) {
  std::string text;
  if (verdict.feedback.find(verdict.summary) == std::string::npos)
    add_paragraph(text, verdict.summary);
  add_paragraph(text, verdict.feedback);
  add_paragraph(text, verdict.notes);
  return text;
}

std::string results_json(const StudentGrade& grade) {
  Json results = {{"score", grade.earned()}, {"output", overview(grade)}};
  results["output_format"] = "text";
  results["extra_data"] = {{"needs_review", !grade.total()}};
  for (const LabGrade& lab : grade.labs) {
    for (const ExerciseGrade& exercise : lab.exercises) {
      results["tests"].push_back(exercise_json(exercise));
      if (!exercise.speed) continue;
      results["leaderboard"].push_back({{"name", exercise.name + " (ms)"},
                                        {"value", exercise.speed->milliseconds},
                                        {"order", "asc"}});
    }
    for (const QuestionGrade& question : lab.questions) {
      if (question.points > 0)
        results["tests"].push_back(test_json(question, false, question_text(question)));
    }
  }
  if (!grade.total()) results["leaderboard"].push_back({{"name", "Needs review"}, {"value", 1}});
  return dump(results);
}

std::string feedback_text(const StudentGrade& grade) {
  std::string text = grade.name() + ": " + overview(grade);
  for (const LabGrade& lab : grade.labs) {
    for (const ExerciseGrade& exercise : lab.exercises)
      text += item_section(exercise, exercise_text(exercise));
    for (const QuestionGrade& question : lab.questions) {
      if (question.points > 0 || !question.comment.empty())
        text += item_section(question, question_text(question));
    }
  }
  return text;
}

std::string ratio_with_noise(const Speed& speed) {
  return fmt::format("{:.3f} ± {:.3f}", speed.ratio(), speed.noise);
}

}  // namespace warpbook::grader
