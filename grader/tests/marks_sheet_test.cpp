// Written work, and the sheet in which the instructor enters points and comments.
#include <algorithm>

#include "office.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

const std::string kWorth = "lab.2.question_points = [2, 3]";

Files writing_class() {
  return Office::lab2("ann/", "right", "right") + Office::lab2("Zoë/", "right", "race") +
         Files{
             {"ann/answers.md", "## Question 1\nLog depth.\n## Question 2\n1. Fast.\n2. Short.\n"},
             {"Zoë/My Answers.TXT",
              "\xEF\xBB\xBF"
              "2) It is fast.\r\n"}};
}

std::string widened(const std::string& latin1) {
  std::string wide = "\xFF\xFE";
  for (const char letter : latin1) wide += {letter, '\0'};
  return wide;
}

}  // namespace

TEST_CASE(
    "Written work has no points until the settings give it some, and then waits for its marks") {
  Office office;
  office.grade(writing_class());
  CHECK_THAT(office.read("marks.csv"),
             mentions("\"1. Fast.\n2. Short.\"") && mentions("It is fast."));
  office.enter("ann", "question-1", "points", "1.5");
  CHECK_THAT(office.run(), mentions("count only once [lab.02-reductions] has question_points"));
  CHECK(office.column("total") == Column{{"Zoë", "34"}, {"ann", "40"}});

  office.grade({}, kWorth);
  CHECK(office.column("total") == Column{{"Zoë", ""}, {"ann", ""}});
  office.enter("ann", "question-2", "points", "0");
  office.enter("Zoë", "question-1", "points", "0");
  office.enter("Zoë", "question-2", "points", "3");
  office.run();
  CHECK(office.column("total") == Column{{"Zoë", "37"}, {"ann", "41.5"}});
  CHECK(office.column("out_of").at("ann") == "45");

  CHECK_THAT(
      office.grade({{"answers.md", "Q1: Depth.\nQ2: New."}}, "", {.labs = {"2"}, .student = "ann"}),
      mentions("ann has 0 by hand for 02-reductions/question-2, and the work has changed"));
}

TEST_CASE("Answers that may be anywhere else are no 0") {
  Office office;
  const std::string readme = read_text(office.path("workbook/labs/02-reductions/README.md"));
  Files files = {{"ann/README.md", readme},  {"ann/a.out", ""},
                 {"bo/report.pdf", "%PDF"},  {"cy/README.md", readme + "Because.\n"},
                 {"di/IMG_1.HEIC", "photo"}, {"ed/answers.md", "1. First.\r1. Second.\r"}};
  for (const std::string name : {"ann", "bo", "cy", "di", "ed"})
    files = files + Office::lab2(name + "/", "right", "right");
  CHECK_THAT(office.grade(files, kWorth), mentions("until you enter points: ann."));
  CHECK_THAT(office.read("bo/feedback.html"), mentions("not marked: bo/report.pdf"));
  for (const char* name : {"bo", "cy", "di", "ed"}) office.enter(name, "question-1", "points", "0");
  files[2].second += " with more answers";
  CHECK_THAT(office.grade(files),
             mentions("bo has 0 by hand for 02-reductions/question-1, and the work has changed"));
  CHECK(office.column("total") ==
        Column{{"ann", "40"}, {"bo", ""}, {"cy", ""}, {"di", ""}, {"ed", ""}});
}

TEST_CASE("The sheet is read back however a spreadsheet saved it") {
  Office office;
  office.grade(writing_class(), kWorth);
  office.enter("Zoë", "question-1", "points", "0");
  office.enter("Zoë", "question-2", "points", "2,5");
  office.enter("Zoë", "4_warp", "comment", "- Très bien;\n\"almost\"");
  Sheet sheet = parse_csv(office.read("marks.csv"), "");
  std::reverse(sheet.rows.begin() + 1, sheet.rows.end());
  for (Row& row : sheet.rows) std::reverse(row.begin(), row.end());
  sheet.rows[0][3] = " Points ";
  sheet.rows.emplace_back(sheet.rows[0].size());
  sheet.separator = GENERATE(',', ';', '\t');
  const std::string text = replace_all(to_exact_csv(sheet), "\n", "\r\n");
  const std::string latin1 = replace_all(replace_all(text, "ë", "\xEB"), "è", "\xE8");
  const std::vector<std::string> forms = {"\xEF\xBB\xBF" + text, latin1, widened(latin1)};
  office.put({{"out/marks.csv", forms[GENERATE(0, 1, 2)]}});
  office.run();
  CHECK_THAT(office.run(), mentions("changed: 0."));
  CHECK(office.column("total").at("Zoë") == "36.5");
  CHECK_THAT(office.read("Zoë/feedback.txt"), mentions("Instructor: - Très bien;\n\"almost\"\n"));
  CHECK_FALSE(fs::exists(office.path("out/marks.edited-1.csv")));
}

TEST_CASE("No entry is lost to an old copy, a missing row, a missing file or a new download") {
  Office office;
  office.grade(writing_class());
  office.put(
      {{"assistant.csv", office.read("marks.csv")}, {"stale.csv", office.read("marks.csv")}});
  office.enter("ann", "3_tree", "points", "7");
  office.enter("ann", "3_tree", "comment", "好, but see me");
  office.enter("Zoë", "3_tree", "points", "5", "assistant.csv");
  office.run({.marks = {"assistant.csv"}});
  const Column entered = {{"Zoë", "29"}, {"ann", "37"}};
  const std::string whole = office.read("marks.csv");
  for (const std::string& saved :
       {read_text(office.path("stale.csv")), std::string(first_line(whole)), std::string(),
        replaced(whole, "好", "?")}) {
    office.put({{"out/marks.csv", saved}});
    office.grade(writing_class());
    CHECK(office.column("total") == entered);
    CHECK(office.read("marks.csv") == whole);
  }

  office.enter("ann", "3_tree", "points", "6", "stale.csv");
  CHECK_THAT(office.run({.marks = {"stale.csv"}}), mentions("\"6\" replaces \"7\""));
  office.enter("ann", "3_tree", "points", "");
  office.enter("ann", "3_tree", "comment", "");
  office.run({.marks = {"stale.csv"}});
  CHECK(office.column("total").at("ann") == "40");
  CHECK_THAT(office.read("changes.csv"), mentions("but see me"));
}

TEST_CASE("An entry that is taken back in a sheet that stayed open is kept, with a warning") {
  Office office;
  office.grade(writing_class());
  office.put({{"open.csv", office.read("marks.csv")}});
  for (const char* points : {"3", ""}) {
    office.enter("ann", "3_tree", "points", points, "open.csv");
    office.enter("ann", "extra", "comment", points + std::string("."), "open.csv");
    office.put({{"out/marks.csv", read_text(office.path("open.csv"))}});
    CHECK(holds(office.run(), "ann in 02-reductions/3_tree were not read") == (*points == 0));
    CHECK(office.column("total").at("ann") == "33");
  }
}

TEST_CASE("An entry that is saved while the marking runs is kept") {
  Office office;
  office.grade(writing_class());
  const GradingOptions options{.out = office.path("out")};
  TermUpdate update(office.syllabus(), options);
  office.enter("ann", "3_tree", "points", "1");
  update.publish("");
  CHECK(office.column("total").at("ann") == "31");
}

TEST_CASE(
    "A row without a key is placed by its names, and a column of the instructor's own is kept") {
  Office office;
  office.grade(writing_class());
  office.put({{"out/marks.csv",
               "student,item,points,comment,mine\nann,02-reductions/extra,-2,,ask her\n"}});
  office.run();
  CHECK(office.column("total").at("ann") == "38");
  CHECK_THAT(office.read("marks.edited-1.csv"), mentions("ask her"));
}

TEST_CASE("A faulty entry stops the run, names its row, and leaves the sheet as it is") {
  Office office;
  office.grade(writing_class(), kWorth);
  const std::string clean = office.read("marks.csv");
  const std::string gradebook = office.read("gradebook.csv");
  const auto refuses = [&](const std::string& header, const std::string& value,
                           const std::string& complaint) {
    office.put({{"out/marks.csv", clean}});
    office.enter("ann", "3_tree", "comment", "Good.");
    office.enter("ann", "3_tree", header, value);
    const std::string saved = office.read("marks.csv");
    CHECK_THROWS_WITH(office.run(), mentions(complaint));
    CHECK(office.read("marks.csv") == saved);
    CHECK(office.read("gradebook.csv") == gradebook);
  };
  refuses("points", "02. Mai", "row 3: \"02. Mai\" under \"points\" is not a number");
  refuses("points", "11", "has 10 points");
  refuses("points", "-1", "below 0");
  refuses("automatic", "7", "under \"automatic\" was changed");
  refuses("student", "Zoë", "another student or item");
  refuses("item", "02-reductions/4_warp", "another student or item");
  refuses("key", "k00000000-1", "row 3");
  office.put({{"out/marks.csv", zip({{"content.xml", ""}})}});
  CHECK_THROWS_WITH(office.run(), mentions("is not a CSV file"));
}

}  // namespace warpbook::grader
