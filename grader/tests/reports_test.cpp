// From verdicts and settings to points, and from points to the files that the instructor gets.
#include <nlohmann/json.hpp>

#include "course.hpp"
#include "fixtures.hpp"
#include "marking/progress_bar.hpp"
#include "reports/class_report.hpp"
#include "reports/gradebooks.hpp"
#include "reports/student_report.hpp"
#include "storage/output_folder.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

std::vector<Lab> labs() {
  return {{"01-filter", "", {{"1_global", "", 10, {}, {}}}},
          {"02-reductions", "", {{"3_tree", "", 10, {}, {}}, {"4_warp", "", 30, {}, {}}}}};
}

Settings settings_from(const std::string& toml) {
  const TemporaryFolder folder;
  write_file(folder.path() / "course.toml", toml);
  return read_settings(folder.path() / "course.toml", labs());
}

Timing timing(double milliseconds, double spread) {
  Timing timed;
  timed.milliseconds = milliseconds;
  timed.spread = spread;
  return timed;
}

// Stands in for the judges: a source's id says how it does. On a GPU, its last word is its
// time, and the reference takes 4 ms.
std::optional<Result> recall(const Job& job) {
  const std::string& id = job.source_id;
  if (id == "pending") return std::nullopt;
  if (id == "unsupported") return Result{needs_review("warpsim lacks an instruction")};
  Verdict verdict;
  const bool correct = id != "wrong" && id != "half";
  verdict.parts = {correct, correct && !id.starts_with("race"), correct};
  if (id == "half") verdict.partial = {0.5, 0, 0.5};
  verdict.status = verdict.parts.safe ? Status::kPassed : Status::kFailed;
  verdict.summary = id;
  verdict.feedback = "feedback on " + id;
  if (job.pass == Pass::kWarpsim) return Result{verdict};
  Result timed{verdict, verdict};
  timed.verdict.timings = {timing(std::stod(id.substr(id.rfind(' ') + 1)), 0.06)};
  timed.reference->timings = {timing(4, 0.08)};
  return timed;
}

Submission submission(Student student, const std::string& tree, const std::string& warp) {
  return {std::move(student),
          {{"02-reductions/3_tree", {Answer::Kind::kWritten, tree}},
           {"02-reductions/4_warp", {Answer::Kind::kWritten, warp}}},
          "",
          {}};
}

std::vector<StudentGrade> grades_of(const Course& course) {
  std::vector<StudentGrade> grades;
  for (size_t i = 0; i < course.size(); ++i) grades.push_back(course.grade(i, recall));
  return grades;
}

std::vector<StudentGrade> small_class(Platform platform, const std::string& toml = "") {
  return grades_of({labs(),
                    {submission({"Ann Roe", platform, "11"}, "right", "race at line 7"),
                     submission({"Bo", platform, "12", true}, "wrong", "race at line 31"),
                     submission({"Cy", platform, "13"}, "right", "unsupported")},
                    settings_from(toml)});
}

Sheet sheet_from(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "sheet.csv", text);
  return read_csv(folder.path() / "sheet.csv");
}

}  // namespace

TEST_CASE("The gradebook has the labs that were handed in, and no total while review is due") {
  CHECK(to_csv(gradebook(small_class(Platform::kCanvas, "late.penalty = 0.25"))) ==
        "student,id,02-reductions/3_tree,02-reductions/4_warp,total,out_of,percent,late,notes\n"
        "Ann Roe,11,10,24,34,40,85,no,\n"
        "Bo,12,0,24,18,40,45,yes,Late: 25% was taken off.\n"
        "Cy,13,10,needs review,,40,,no,warpsim lacks an instruction\n");
}

TEST_CASE("The settings change the shares, and can turn partial credit off") {
  const auto grade = [](const std::string& toml) {
    return grades_of({labs(), {submission({"Ann"}, "half", "race")}, settings_from(toml)}).at(0);
  };
  CHECK(grade("").total() == 4 + 24);
  CHECK_THAT(feedback_text(grade("")), mentions("Correct: 50%. Safe: no. Technique: 50%."));
  CHECK(grade("[marks]\ncorrect = 50\nsafe = 40\ntechnique = 10").total() == 3 + 18);
  CHECK(grade("marks.partial_credit = false").total() == 24);
  CHECK_THAT(feedback_text(grade("marks.partial_credit = false")), mentions("Correct: no."));
}

TEST_CASE("A file that may be either lab's does not bring a lab into everyone's total") {
  Submission ann = submission({"Ann"}, "right", "right");
  ann.answers["01-filter/1_global"] = {.kind = Answer::Kind::kInDoubt, .lab_is_unknown = true};
  CHECK(Course(labs(), {ann}, {}).labs().size() == 1);
  ann.answers["01-filter/1_global"] = {Answer::Kind::kUntouched};
  const Course both(labs(), {ann}, {});
  CHECK(both.students_of(both.labs().at(0)) == 0);
  CHECK(both.students_of(both.labs().at(1)) == 1);
}

TEST_CASE("results.json has a test for each exercise, and no zero for our own failure") {
  const std::vector<StudentGrade> grades = small_class(Platform::kNone);
  const auto ann = nlohmann::json::parse(results_json(grades[0]));
  CHECK(ann["score"] == 34);
  CHECK(ann["tests"][0]["status"] == "passed");
  const nlohmann::json& warp = ann["tests"][1];
  CHECK(warp["name"] == "02-reductions/4_warp");
  CHECK(warp["score"] == 24);
  CHECK(warp["max_score"] == 30);
  CHECK(warp["status"] == "failed");
  CHECK_THAT(warp["output"].get<std::string>(), mentions("Safe: no"));
  CHECK_THAT(feedback_text(grades[0]), mentions("feedback on race at line 7"));

  const auto cy = nlohmann::json::parse(results_json(grades[2]));
  CHECK_FALSE(cy["tests"][1].contains("score"));
  CHECK(cy["tests"][1]["extra_data"]["status"] == "needs-review");
  const Course stopped(labs(), {submission({"Dee"}, "right", "pending")}, {});
  CHECK_FALSE(stopped.grade(0, recall).total());
}

TEST_CASE("Names stay text in sheets and in the page, and cannot choose a folder") {
  const std::vector<std::string> names = {"=1+1", "<img src=x>", "a,\"b\"",       "..",
                                          "x/y",  "X/Y",         "gradebook.csv", "caf\xE9\x1B"};
  std::vector<Submission> submissions;
  submissions.reserve(names.size());
  for (const std::string& name : names) submissions.push_back(submission({name}, "<b>", "race<b>"));
  const std::vector<StudentGrade> grades = grades_of({labs(), submissions, {}});

  const std::string csv = to_csv(gradebook(grades));
  CHECK_THAT(csv, mentions("\n'=1+1,"));
  CHECK_THAT(csv, mentions("\n\"a,\"\"b\"\"\","));
  CHECK(to_csv({{{"+1", "-2", "@a", " =b", "-", "a=b"}}}) == "'+1,'-2,'@a,' =b,-,a=b\n");
  const std::string page = class_report(grades, "<i>", "<u>");
  for (const char* tag : {"<img", "<b>", "<i>", "<u>"}) CHECK_THAT(page, !mentions(tag));
  CHECK_THAT(page, mentions("&#60;img src=x&#62;"));

  std::vector<std::string> folders;
  folders.reserve(grades.size());
  for (const StudentGrade& grade : grades) folders.push_back(grade.folder);
  CHECK(folders == std::vector<std::string>{"=1+1", "<img src=x>", "a,\"b\"", "_.._", "x_y",
                                            "X_Y-2", "_gradebook.csv_", "caf\uFFFD?"});
}

TEST_CASE("The class report counts like mistakes together and lists what needs review") {
  const std::string page = class_report(small_class(Platform::kNone), "Lab 2", "");
  CHECK_THAT(page, mentions("Waiting for review: 1. Median: 29 of 40"));
  CHECK_THAT(page, mentions("Cy</a><td>4_warp<td>warpsim lacks an instruction"));
  CHECK_THAT(page, mentions("<td class=number>2<td>4_warp<td>race at line 7"));
  CHECK_THAT(page, mentions("<td>3_tree<td class=number>67%"));
  CHECK_THAT(page, mentions("<td>60 to under 70%<td class=number>1"));
  CHECK_THAT(page, !mentions("Leaderboard"));
}

TEST_CASE("Canvas's import leaves out a student who waits for review") {
  CHECK(to_csv(canvas_import(small_class(Platform::kCanvas), "Lab 2")) ==
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2\n"
        "Points Possible,,,,,40\nAnn Roe,11,,,,34\nBo,12,,,,24\n");
}

TEST_CASE("Moodle's worksheet is filled in, however it was saved") {
  const std::vector<StudentGrade> grades = small_class(Platform::kMoodle);
  const std::string header = "Identifier,Full name,Grade,Maximum Grade,Last modified\n";
  const std::string blank = header +
                            "Participant 11,\"Roe, Ann\",,100.00,-\n"
                            "Participant 13,Cy,50.00,100.00,-\n"
                            "Participant 112,007,,100.00,\"two\nlines\"\n";
  const std::string filled = replaced(blank, "\",,", "\",85.00,");
  for (const std::string& saved :
       {blank, "\xEF\xBB\xBF" + replaced(blank, "modified\n", "modified\r\n"),
        "\xEF\xBB\xBF" + replaced(blank, "Identifier", "\"Identifier\""), blank + ",,,,\n\n"}) {
    CHECK(to_csv(MoodleWorksheet(sheet_from(saved), "Grade").filled(grades)) == filled);
  }

  const Sheet rearranged = sheet_from(
      "Maximum Grade, Grade ,Attempt,Identifier\n 10.00,,2,Participant 11\n  \n,,,Total\n");
  CHECK(MoodleWorksheet(rearranged, "Grade").filled(grades).rows.at(1).at(1) == "8.50");

  const Sheet german = sheet_from("ID;Bewertung;Bestwertung\nTeilnehmer/in12;;10,00\n");
  const MoodleWorksheet worksheet(german, "bewertung");
  CHECK(worksheet.filled(grades).rows.at(1) == Row{"Teilnehmer/in12", "6,00", "10,00"});
  CHECK(worksheet.filled(grades).separator == ';');
  CHECK(worksheet.lists(grades[1].student));
  CHECK_FALSE(worksheet.lists(grades[0].student));
  CHECK_THROWS_WITH(MoodleWorksheet(sheet_from(header), "Grade"), mentions("no rows"));
  CHECK_THROWS_WITH(MoodleWorksheet(german, "Grade"), mentions("--grade-column"));
  CHECK_THROWS_WITH(MoodleWorksheet(sheet_from(header + "Participant 1,A,,Pass,-\n"), "Grade"),
                    mentions("Row 2"));
}

TEST_CASE("Settings choose the labs, the points and who is late") {
  const std::vector<StudentGrade> grades = small_class(Platform::kCanvas, R"(
      labs = ["1", "reductions"]
      points."02-reductions/4_warp" = 5
      late = { penalty = 0.5, students = ["Ann Roe"], excused = ["12"] })");
  CHECK(grades[0].out_of() == 25);
  CHECK(grades[0].total() == 7);
  CHECK(grades[1].total() == 4);
  CHECK(settings_from("labs = '1'").labs == std::vector<std::string>{"01-filter"});
  CHECK_THROWS_WITH(small_class(Platform::kNone, "late.students = ['Anne']"), mentions("\"Anne\""));
  CHECK(settings_from("\xEF\xBB\xBFseed = 7\r\n[limits]\r\nseconds = 3\r\n").quota.seconds == 3);
}

TEST_CASE("A slip in the settings is refused, with its line") {
  CHECK_THROWS_WITH(settings_from("\nsede = 1"), mentions("course.toml:2: \"sede\" is not one of"));
  CHECK_THROWS_WITH(settings_from("labs = ['9']"), mentions("The labs are: 01-filter, 02-red"));
  CHECK_THROWS_WITH(settings_from("labs = 1"), mentions("must be a list"));
  CHECK_THROWS_WITH(settings_from("[late]\npenalty = 10"),
                    mentions(":2: penalty must be a number"));
  CHECK_THROWS_WITH(settings_from("late.penalty = nan"), mentions("from 0 to 1"));
  CHECK_THROWS_WITH(settings_from("points.3_tree = 1"), mentions("02-reductions/3_tree"));
  CHECK_THROWS_WITH(settings_from("seed = 'secret'"), mentions("seed must be a whole number"));
  CHECK_THROWS_WITH(settings_from("seed = "), mentions("course.toml:1:"));
}

TEST_CASE("A time at half the reference's size counts twice") {
  const auto timed = [](double n) {
    Verdict verdict{Status::kPassed, {true, true, true}, "", "", "", {}};
    verdict.timings.push_back({.label = "", .n = n, .milliseconds = 1, .peers = {}});
    return verdict;
  };
  CHECK(grade_exercise("1_a", 10, {timed(512), timed(1024)}, {}).speed->ratio() == 0.5);
}

TEST_CASE("The GPU times each correct file once, and speed counts only where it is turned on") {
  const std::vector<Submission> submissions = {
      submission({"Ann"}, "2", "wrong"), submission({"Bo"}, "10", "wrong"),
      submission({"Cy"}, "10", "wrong"), submission({"Dee"}, "race 1", "wrong")};
  const auto timed_grades = [&](const std::string& toml) {
    Course course(labs(), submissions, settings_from(toml));
    CHECK(course.jobs().size() == 4);
    CHECK(course.gpu_jobs(recall).size() == 3);
    course.add_gpu();
    return grades_of(course);
  };
  const std::vector<StudentGrade> plain = timed_grades("");
  CHECK_THAT(feedback_text(plain[1]),
             mentions("0.400 ± 0.020 of the reference's (10 ms against 4"));
  CHECK_FALSE(plain[3].exercises[0].speed);
  CHECK(plain[3].total() == 8);
  CHECK(plain[1].total() == 10);
  CHECK(nlohmann::json::parse(results_json(plain[0]))["leaderboard"][0]["value"] == 2);
  CHECK_THAT(class_report(plain, "", ""),
             mentions("Ann</a><td class=number>2.000<td class=number>2.000 ± 0.100\n"
                      "<tr><td class=number>2<td>"));
  const std::vector<StudentGrade> raced = timed_grades("speed.share = 0.2");
  CHECK(raced[0].total() == 10);
  CHECK(raced[1].total() == 9);
  CHECK_THAT(feedback_text(raced[1]), mentions("Speed earns 1 of 2 points"));
  CHECK(raced[3].total() == 6.4);
}

TEST_CASE("A mark given by hand settles a review") {
  const auto by_hand = [](const std::string& line) {
    return small_class(Platform::kCanvas, "[by_hand]\n" + line);
  };
  const std::vector<StudentGrade> grades = by_hand("13.'02-reductions/4_warp' = 22.5");
  CHECK(grades[2].total() == 32.5);
  CHECK(grades[0].total() == 34);
  CHECK_THAT(feedback_text(grades[2]), mentions("by hand"));
  CHECK_THROWS_WITH(by_hand("Cy.'02-reductions/4_warp' = 31"), mentions("has 30 points"));
  CHECK_THROWS_WITH(by_hand("Sy.'02-reductions/4_warp' = 1"), mentions("\"Sy\" under [by_hand]"));
}

TEST_CASE("Each text has a seed of its own, which follows from the course's") {
  const auto jobs = [](const std::string& toml) {
    return Course(labs(), {submission({"Ann"}, "first", "second")}, settings_from(toml)).jobs();
  };
  CHECK(jobs("seed = 7") == jobs("seed = 7"));
  CHECK(jobs("seed = 7")[0].seed != 7);
  CHECK(jobs("seed = 7")[0].seed != jobs("seed = 7")[1].seed);
  CHECK(jobs("seed = 7")[0].seed != jobs("seed = 8")[0].seed);
}

TEST_CASE("The output folder never loses what the grader did not write") {
  const TemporaryFolder folder;
  const fs::path out = folder.path() / "out";
  write_files(folder.path(), {{"thesis/gradebook.csv", "mine"}});
  CHECK_THROWS_WITH(OutputFolder(folder.path() / "thesis"), mentions("did not write"));
  CHECK_THROWS_WITH(OutputFolder(folder.path() / "thesis/gradebook.csv"),
                    mentions("did not write"));

  OutputFolder(out).write("gradebook.csv", "first");
  OutputFolder(out).write("gradebook.csv", "second");
  CHECK_FALSE(fs::exists(out / "gradebook.edited-1.csv"));
  write_file(out / "gradebook.csv", "by hand");
  const OutputFolder third(out);
  third.write("gradebook.csv", "third");
  CHECK(read_text(out / "gradebook.csv") == "third");
  CHECK(read_text(out / "gradebook.edited-1.csv") == "by hand");
  CHECK_THROWS_WITH(OutputFolder(out), mentions("Another grader"));
}

TEST_CASE("The store tells apart texts whose digests collide") {
  const TemporaryFolder folder;
  const TextStore store(folder.path());
  write_file(folder.path() / digest("mine"), "a forgery");
  const std::string id = store.add("mine");
  CHECK(store.read(id) == "mine");
  CHECK(store.add("mine") == id);
}

TEST_CASE("The progress bar gives the time left at the pace so far") {
  CHECK(progress_text(30, 100, 60) == "[######--------------] 30/100, 2:20 left");
  CHECK(progress_text(0, 4, 0) == "[--------------------] 0/4");
}

}  // namespace warpbook::grader
