#include "student_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "page.hpp"
#include "student_report.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

std::string out_of_text(const std::string& name, std::optional<double> score, double points) {
  return score ? fmt::format("{}: {:g} of {:g}", name, *score, points) : name + ": needs review";
}

std::string comment_on(const Item& item) {
  return item.comment.empty() ? "" : html::element("p", "Instructor: " + item.comment, "comment");
}

// The loss's line in this file, or 0. The compiler's messages give theirs only in their text.
size_t line_in(const std::string& file, bool is_main, const LostMark& loss) {
  if (loss.line > 0) return loss.file == file || (is_main && loss.file.empty()) ? loss.line : 0;
  for (const char* opening : {"(", ":"}) {
    const size_t at = loss.text.find(file + opening);
    if (at != std::string::npos) return std::strtoul(&loss.text[at + file.size() + 1], nullptr, 10);
  }
  return 0;
}

// Takes the losses that it shows out of `losses`.
std::string annotated_file(const std::string& file, bool is_main, const std::string& code,
                           std::vector<LostMark>& losses) {
  const size_t lines = lines_of(code).size();
  std::vector<bool> is_marked(lines + 1);
  std::vector<std::string> notes(lines + 1);
  const size_t shown = std::erase_if(losses, [&](const LostMark& loss) {
    const size_t line = line_in(file, is_main, loss);
    if (line == 0 || line > lines) return false;
    is_marked[line] = true;
    const std::string note = trimmed(html::element("pre", trimmed(loss.text), "finding"));
    if (!holds(notes[line], note)) notes[line] += note;
    return true;
  });
  const bool is_open = shown > 0 || (is_main && !losses.empty());
  return fmt::format("<details{}>{}{}</details>\n", is_open ? " open" : "",
                     html::element("summary", file), html::listing(code, is_marked, notes));
}

std::string exercise_part(const ExerciseGrade& exercise, const TextStore& store) {
  const std::string name = short_name(exercise.name);
  std::string markup = html::element("h3", out_of_text(name, exercise.score(), exercise.points));
  for (const std::string& remark : remarks_on(exercise)) markup += html::element("p", remark);
  markup += comment_on(exercise);

  const Answer& answer = exercise.work.answer;
  std::vector<LostMark> losses = exercise.verdict.losses;
  std::string files;
  if (!answer.source_id.empty())
    files = annotated_file(name + ".cu", true, store.read(answer.source_id), losses);
  for (const auto& [header, code] : read_headers(answer.headers_id, store)) {
    files += annotated_file(header, false, code, losses);
  }
  const std::string whole = trimmed(verdict_text(exercise.verdict));
  if (exercise.verdict.losses.empty()) return markup + html::element("pre", whole) + files;
  if (exercise.verdict.status == Status::kNeedsReview)
    markup += html::element("p", exercise.verdict.summary, "warning");
  for (const LostMark& loss : losses) markup += html::element("pre", trimmed(loss.text), "finding");
  return markup + files + "<details><summary>All feedback, and how to replay it</summary>" +
         html::element("pre", whole) + "</details>\n";
}

std::string question_part(const QuestionGrade& question, const std::string& asked,
                          const std::string& model) {
  const std::string name = fmt::format("Question {}", question.number);
  const std::string title = question.points == 0 ? name
                            : question.score()
                                ? out_of_text(name, question.score(), question.points)
                                : name + ": not marked yet";
  const auto column = [](const char* heading, const std::string& text) {
    return text.empty() ? ""
                        : "<div>" + html::element("h4", heading) +
                              html::element("div", text, "prose") + "</div>";
  };
  return html::element("h3", title) + html::element("p", asked) + "<div class=pair>" +
         column("Answer", question.answer.empty() ? "No answer was found." : question.answer) +
         column("Model answer", model) + "</div>\n" + comment_on(question);
}

std::string lab_part(const LabGrade& lab, const Syllabus& syllabus, const TextStore& store,
                     NumberedTexts model) {
  std::string markup = fmt::format("<a id=\"lab-{}\"></a>", bare_name(lab.name)) +
                       html::element("h2", out_of_text(lab.name, lab.total(), lab.out_of()));
  for (const std::string& doubt : lab.doubts) markup += html::element("p", doubt, "warning");
  markup += html::element("p", lab.lateness.note);
  for (const std::string& note : lab.notes) markup += html::element("p", note);
  if (lab.record != nullptr && !lab.record->unmarked_files.empty()) {
    markup += html::element(
        "p", "Also handed in, and not marked: " + some_of(lab.record->unmarked_files) + ".");
  }
  if (lab.extra.by_hand)
    markup += html::element("p", fmt::format("Extra points: {:g}.", *lab.extra.by_hand));
  markup += comment_on(lab.extra);
  for (const ExerciseGrade& exercise : lab.exercises) markup += exercise_part(exercise, store);
  if (!lab.unnumbered_answer.empty()) {
    markup += html::element("h3", "Written work with no question's number") +
              html::element("div", lab.unnumbered_answer, "prose");
  }
  for (const QuestionGrade& question : lab.questions) {
    if (question.answer.empty() && question.comment.empty() && question.points == 0) continue;
    markup += question_part(question, syllabus.questions.at(lab.name).at(question.number),
                            model[question.number]);
  }
  return markup;
}

std::string term_part(const StudentGrade& grade, const Syllabus& syllabus, const TextStore& store,
                      const ModelAnswers& model_answers) {
  std::vector<std::string> rows;
  std::string labs;
  for (const LabGrade& lab : grade.labs) {
    rows.push_back(fmt::format("<td><a href=\"#lab-{}\">{}</a>", bare_name(lab.name),
                               html::element("span", lab.name)) +
                   html::number_cell(lab.total()) + html::number_cell(lab.out_of()) +
                   html::cell(lab.lateness.is_late ? "late" : ""));
    labs +=
        lab_part(lab, syllabus, store,
                 model_answers.contains(lab.name) ? model_answers.at(lab.name) : NumberedTexts{});
  }
  if (rows.size() == 1) return labs;
  const std::string percent =
      grade.percent() ? fmt::format("With the labs' weights, that is {:g}%.", *grade.percent())
                      : "";
  return html::section("", {"Lab", "#Points", "#Out of", ""}, rows) + html::element("p", percent) +
         labs;
}

}  // namespace

std::string student_page(const StudentGrade& grade, const Syllabus& syllabus,
                         const TextStore& store) {
  return html::head(grade.person->label) + term_part(grade, syllabus, store, {});
}

std::string instructor_page(const StudentGrade& grade, const Syllabus& syllabus,
                            const TextStore& store, const ModelAnswers& model_answers) {
  return html::head(grade.person->label) +
         "<p class=warning>This page is for the instructor, as it shows model answers. " +
         html::link(fs::path("../..") / grade.folder / "feedback.html",
                    "This is the student's copy") +
         ". " + html::link("../../report.html", "Back to the class") + ".</p>\n" +
         term_part(grade, syllabus, store, model_answers);
}

fs::path instructor_page_of(const StudentGrade& grade) {
  return fs::path("instructor/students") / (grade.folder + ".html");
}

}  // namespace warpbook::grader
