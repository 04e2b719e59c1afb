#include "publish.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "class_report.hpp"
#include "copying_report.hpp"
#include "gradebooks.hpp"
#include "student_page.hpp"
#include "student_report.hpp"
#include "system/text.hpp"
#include "term/history.hpp"
#include "term/marks_sheet.hpp"
#include "term/recording.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kMostStudentsPrinted = 30;
constexpr size_t kMostChangesPrinted = 40;

// The class's files need no long texts, so a class's feedback never sits in memory together.
StudentGrade without_feedback(StudentGrade grade) {
  for (LabGrade& lab : grade.labs) {
    for (ExerciseGrade& exercise : lab.exercises) {
      std::string().swap(exercise.verdict.feedback);
      std::string().swap(exercise.verdict.notes);
      for (LostMark& loss : exercise.verdict.losses)
        std::string(first_line(loss.text)).swap(loss.text);
    }
  }
  return grade;
}

std::vector<StudentGrade> part_of(const std::vector<StudentGrade>& grades,
                                  const Assignment& assignment) {
  std::vector<StudentGrade> parts;
  parts.reserve(grades.size());
  for (const StudentGrade& grade : grades) parts.push_back(grade.part(assignment.labs));
  return parts;
}

class Publisher {
 public:
  Publisher(const Syllabus& syllabus, const TextStore& store, const OutputFolder& out)
      : syllabus_(syllabus), store_(store), out_(out) {}

  const std::set<std::string>& files() const { return files_; }

  void write(const fs::path& file, std::string_view text) {
    out_.write(file, text);
    files_.insert(file);
  }

  void write_student(const StudentGrade& grade) {
    for (const LabGrade& lab : grade.labs) {
      if (!model_answers_.contains(lab.name))
        model_answers_[lab.name] = model_answers_of(syllabus_.root, lab.name);
    }
    const fs::path folder = grade.folder;
    write(folder / "results.json", results_json(grade));
    write(folder / "feedback.txt", feedback_text(grade));
    write(folder / "feedback.html", student_page(grade, syllabus_, store_));
    write(instructor_page_of(grade), instructor_page(grade, syllabus_, store_, model_answers_));
    for (const LabGrade& lab : grade.labs) {
      if (exported_.insert(lab.record).second) write_sources(lab, folder);
    }
  }

  // The files at the top are the last assignment's, and only its warnings are news.
  void write_imports(const std::vector<StudentGrade>& grades,
                     const std::vector<Assignment>& assignments, Warnings& warnings) {
    for (const Assignment& assignment : assignments) {
      const bool is_last = &assignment == &assignments.back();
      Warnings old_news;
      const auto write_both = [&](const char* name, const std::string& text) {
        if (is_last) write(name, text);
        if (assignments.size() == 1) return;
        write(
            fs::path("instructor/imports") / fmt::to_string(fmt::join(assignment.labs, "+")) / name,
            text);
      };
      const std::vector<StudentGrade> parts = part_of(grades, assignment);
      const std::optional<MoodleWorksheet> worksheet = stored_worksheet(assignment, store_);
      if (worksheet)
        write_both("moodle.csv",
                   to_exact_csv(moodle_import(parts, *worksheet, is_last ? warnings : old_news)));
      const auto is_on_canvas = [&](const StudentGrade& grade) {
        const std::vector<Student>& aliases = grade.person->known_as;
        const auto is_from = [&](Platform platform) {
          return std::any_of(aliases.begin(), aliases.end(),
                             [&](const Student& one) { return one.platform == platform; });
        };
        return is_from(Platform::kCanvas) ||
               (!worksheet && !is_from(Platform::kMoodle) && !grade.person->canvas_id().empty());
      };
      if (std::none_of(parts.begin(), parts.end(), is_on_canvas)) continue;
      write_both("canvas.csv",
                 to_csv(canvas_import(parts, name_of(assignment), is_last ? warnings : old_news)));
    }
  }

 private:
  // MOSS, JPlag and Dolos take a folder for each student, and know .cpp but not .cu.
  void write_sources(const LabGrade& lab, const fs::path& student) {
    const Lab& known = syllabus_.lab(lab.name);
    for (const ExerciseGrade& exercise : lab.exercises) {
      const Answer& answer = exercise.work.answer;
      if (answer.source_id.empty()) continue;
      const std::string name = short_name(exercise.name);
      write(fs::path("instructor/sources") / exercise.name / student / (name + ".cpp"),
            whole_code(answer.source_id, answer.headers_id, store_));
      const fs::path base = fs::path("instructor/skeletons") / exercise.name / (name + ".cpp");
      if (!files_.contains(base))
        write(base, read_text(skeleton_file(syllabus_.root, known, known.exercise(name))));
    }
  }

  const Syllabus& syllabus_;
  const TextStore& store_;
  const OutputFolder& out_;
  ModelAnswers model_answers_;
  std::set<const Record*> exported_;
  std::set<std::string> files_;
};

std::string marks_text(const std::vector<StudentGrade>& grades) {
  std::string text;
  size_t waiting = 0;
  for (const StudentGrade& grade : grades) {
    waiting += !grade.total();
    if (grades.size() > kMostStudentsPrinted) continue;
    const std::string mark =
        grade.total() ? fmt::format("{:g} / {:g}", *grade.total(), grade.out_of()) : "needs review";
    const std::vector<std::string> notes = grade.notes();
    text += fmt::format("  {:<24} {:>14}{}\n", grade.person->label, mark,
                        notes.empty() ? "" : "  " + notes.front());
  }
  return text + fmt::format("Graded: {}. Waiting for review: {}{}.\n", grades.size() - waiting,
                            waiting, waiting > 0 ? " (report.html gives the causes)" : "");
}

std::string news_text(const RunNews& news, bool is_first_run) {
  std::string text;
  if (!is_first_run || !news.changes.empty())
    text = fmt::format("Marks that this run changed: {}.\n", news.changes.size());
  for (size_t i = 0; i < std::min(news.changes.size(), kMostChangesPrinted); ++i) {
    const Change& change = news.changes[i];
    text += printable(fmt::format("  {}, {}: {} -> {}", change.student, change.item, change.before,
                                  change.after)) +
            "\n";
  }
  if (news.changes.size() > kMostChangesPrinted) text += "  changes.csv has the rest.\n";
  if (!news.leads.empty())
    text += fmt::format("Pairs of similar answers: {} (similar.csv).\n", news.leads.size());
  for (const std::string& warning : news.warnings) text += "Warning: " + warning + "\n";
  return text;
}

}  // namespace

std::string name_of(const Assignment& assignment) {
  return assignment.name.empty() ? fmt::format("Warpbook {}", fmt::join(assignment.labs, " + "))
                                 : assignment.name;
}

std::string publish(const Syllabus& syllabus, Ledger& ledger, const Term& term,
                    const TextStore& store, const OutputFolder& out, const std::string& conditions,
                    Warnings warnings) {
  std::vector<StudentGrade> grades;
  grades.reserve(term.size());
  for (size_t i = 0; i < term.size(); ++i) grades.push_back(without_feedback(term.grade(i)));
  record_changes(grades, ledger);
  const Assignment& last = ledger.assignments.back();
  RunNews news{ledger.assignments.size() > 1 ? "Warpbook: the term" : name_of(last), conditions,
               std::move(warnings)};
  for (const Warnings& more : {check_hand_marks(grades, ledger), term.warnings()}) {
    news.warnings.insert(news.warnings.end(), more.begin(), more.end());
  }
  std::copy_if(ledger.changes.begin(), ledger.changes.end(), std::back_inserter(news.changes),
               [&](const Change& change) { return change.run == ledger.run; });
  write_ledger(out.state(), ledger);

  // The sheet goes first, so that little can be typed into it between its reading and this.
  Publisher publisher(syllabus, store, out);
  publisher.write(kMarksSheetName, marks_sheet(grades, term));
  publisher.write("gradebook.csv", to_csv(gradebook(grades)));
  publisher.write("changes.csv", to_csv(changes_sheet(ledger.changes)));
  publisher.write_imports(grades, ledger.assignments, news.warnings);
  for (size_t i = 0; i < term.size(); ++i) publisher.write_student(term.grade(i));
  news.leads = find_leads(syllabus, ledger, term, store);
  publisher.write("similar.csv", to_csv(similar_sheet(news.leads)));
  for (size_t i = 0; i < news.leads.size() && !news.leads[i].student.code.empty(); ++i) {
    publisher.write(side_by_side_of(i), side_by_side(news.leads[i]));
  }
  publisher.write("report.html", class_report(grades, news));
  out.remove_all_but(publisher.files());

  std::string text = marks_text(part_of(grades, last)) + news_text(news, ledger.run == 1);
  for (const std::string& file : publisher.files()) {
    if (!holds(file, "/")) text += fmt::format("  {}\n", (out.path() / file).string());
  }
  return text +
         fmt::format("  {}\n",
                     (out.path() / "<student>/{feedback.html,feedback.txt,results.json}").string());
}

}  // namespace warpbook::grader
