// From verdicts and settings to points, and from points to the files that the instructor gets.
#include <nlohmann/json.hpp>

#include "office.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

Files canvas_class() {
  return {{"annroe_11_901_lab.zip", zip(Office::lab2("", "right", "race at line 7"))},
          {"bo_LATE_12_902_lab.zip", zip(Office::lab2("", "wrong", "race at line 31"))},
          {"cy_13_903_lab.zip", zip(Office::lab2("", "right", "unsupported"))}};
}

Settings settings_from(const std::string& toml) {
  return parse_settings(toml, "course.toml", Office().syllabus());
}

}  // namespace

TEST_CASE("The gradebook has the labs that were handed in, and no total while review is due") {
  Office office;
  office.grade(canvas_class(), "assignment = 'Lab 2'\nlate.penalty = 0.25");
  CHECK(office.read("gradebook.csv") ==
        "student,id,02-reductions/3_tree,02-reductions/4_warp,total,out_of,percent,late,notes\n"
        "annroe,11,10,24,34,40,85,no,\n"
        "bo,12,0,24,18,40,45,yes,Late: 25% was taken off.\n"
        "cy,13,10,needs review,,40,,no,warpsim lacks an instruction\n");
  CHECK(office.read("canvas.csv") ==
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2\n"
        "Points Possible,,,,,40\nannroe,11,,,,34\nbo,12,,,,18\n");
}

TEST_CASE("The settings change the shares, and can turn partial credit off") {
  Office office;
  office.grade(Office::lab2("ann/", "half", "race"));
  CHECK(office.column("total").at("ann") == "28");
  CHECK_THAT(office.read("ann/feedback.txt"), mentions("Correct: 50%. Safe: no. Technique: 50%."));
  office.grade({}, "[marks]\ncorrect = 50\nsafe = 40\ntechnique = 10");
  CHECK(office.column("total").at("ann") == "21");
  office.grade({}, "marks.partial_credit = false");
  CHECK(office.column("total").at("ann") == "24");
  CHECK_THAT(office.read("ann/feedback.txt"), mentions("Correct: no."));
}

TEST_CASE("results.json has a test for each exercise, and no zero for our own failure") {
  Office office;
  office.grade(canvas_class() + Office::lab2("dee_14_904_", "right", "pending"));
  const auto ann = nlohmann::json::parse(office.read("annroe/results.json"));
  CHECK(ann["score"] == 34);
  CHECK(ann["tests"][0]["status"] == "passed");
  CHECK_FALSE(ann.contains("leaderboard"));
  const nlohmann::json& warp = ann["tests"][1];
  CHECK(warp["name"] == "02-reductions/4_warp");
  CHECK(warp["score"] == 24);
  CHECK(warp["max_score"] == 30);
  CHECK(warp["status"] == "failed");
  CHECK_THAT(warp["output"].get<std::string>(), mentions("Safe: no"));
  CHECK_THAT(office.read("annroe/feedback.txt"), mentions("feedback on race at line 7"));

  const auto cy = nlohmann::json::parse(office.read("cy/results.json"));
  CHECK_FALSE(cy["tests"][1].contains("score"));
  CHECK(cy["tests"][1]["extra_data"]["status"] == "needs-review");
  CHECK(cy["output"].get<std::string>().starts_with("NEEDS REVIEW"));
  CHECK(cy["leaderboard"][0]["name"] == "Needs review");
  CHECK(office.column("total").at("dee").empty());
}

TEST_CASE("Users' text stays text in sheets and pages, and cannot choose a folder") {
  Files files;
  for (const std::string name : {"=1+1", "<img src=x>", "a,\"b\"", "xy", "XY", "gradebook.csv",
                                 "instructor", "caf\xE9\x1B"}) {
    files = files + Office::lab2(name + "/", "<b>", "race<b>") +
            Files{{name + "/answers.md", "1. =<u>"}};
  }
  Office office;
  office.grade(files, "assignment = '<i>'");
  office.enter("xy", "3_tree", "comment", "<s>");
  office.grade(Office::lab2("", "right", "right"), "", {.student = "../x"});

  CHECK_THAT(office.read("gradebook.csv"), mentions("\n'=1+1,") && mentions("\n\"a,\"\"b\"\"\","));
  CHECK_THAT(office.read("marks.csv"), mentions(",'=<u>,"));
  CHECK(to_csv({{{"+1", "-2+3", "-2", "@a", " =b", "-", "a=b"}}}) ==
        "'+1,'-2+3,-2,'@a,' =b,-,a=b\n");
  CHECK_THAT(office.read("report.html"), mentions("&#60;img src=x&#62;"));
  for (const fs::path& file : fs::recursive_directory_iterator(office.path("out"))) {
    if (file.extension() != ".html" || fs::is_directory(file)) continue;
    for (const char* tag : {"<img", "<b>", "<i>", "<u>", "<s>"})
      CHECK_THAT(read_text(file), !mentions(tag));
  }
  for (const std::string folder :
       {"=1+1", "XY", "xy-2", "_gradebook.csv_", "instructor-2", "caf\uFFFD?", "_.._x_"}) {
    CHECK(fs::exists(office.path("out") / folder / "feedback.html"));
  }
}

TEST_CASE("The class report counts mistakes by their cause, and lists what needs review") {
  Office office;
  office.grade(canvas_class() + Office::lab2("dee_14_904_", "budget of barriers: 9", "right") +
               Office::lab2("eve_15_905_", "budget of barriers: 12", "right") +
               Office::lab2("flo_16_906_", "budget of atomics: 3", "right"));
  const std::string page = office.read("report.html");
  CHECK_THAT(page, mentions("Waiting for review: 1. Median: 38 of 40"));
  CHECK_THAT(
      page,
      mentions("instructor/students/cy.html\">cy</a><td>4_warp<td>warpsim lacks an instruction"));
  CHECK_THAT(page, mentions("<td class=number>2<td>4_warp<td>race at line 7"));
  CHECK_THAT(page, mentions("<td class=number>2<td>3_tree<td>budget of barriers"));
  CHECK_THAT(page, mentions("<td class=number>1<td>3_tree<td>budget of atomics"));
  CHECK_THAT(page, mentions("<td>3_tree<td class=number>33%"));
  CHECK_THAT(page, mentions("<td>60 to under 70%<td class=number>1"));
  CHECK_THAT(page, !mentions("Leaderboard"));
}

TEST_CASE(
    "A student's page has each finding at its line, and only the instructor's has model answers") {
  Office office;
  office.grade(Office::lab2("ann/", "right", "race on x") +
               Files{{"ann/answers.md", "## Question 2\nLockstep."}});
  office.enter("ann", "question-2", "comment", "Not since Volta.");
  office.run();
  for (const char* file : {"ann/feedback.html", "instructor/students/ann.html"}) {
    CHECK_THAT(office.read(file),
               mentions("class=marked>  x[0] = n;</div><pre class=finding>race on x</pre>") &&
                   mentions("Why a\nwarp?") && mentions("Lockstep.") &&
                   mentions("Not since Volta."));
  }
  CHECK_THAT(office.read("instructor/students/ann.html"), mentions("It needs no barrier."));
  for (const fs::path& file : fs::directory_iterator(office.path("out/ann"))) {
    CHECK_THAT(read_text(file), !mentions("It needs no barrier.") && !mentions("instructor/"));
  }
}

TEST_CASE("Settings choose the labs, the points and who is late") {
  Office office;
  CHECK_THROWS_WITH(office.grade(canvas_class(), "late.students = ['Anne']"), mentions("\"Anne\""));
  office.grade(canvas_class(), R"(
      labs = ["1", "reductions"]
      points."02-reductions/4_warp" = 5
      late = { penalty = 0.5, students = ["annroe"], excused = ["12"] })");
  CHECK(office.column("out_of").at("bo") == "25");
  CHECK(office.column("total") == Column{{"annroe", "7"}, {"bo", "4"}, {"cy", ""}});
  CHECK(settings_from("labs = '1'").labs == std::vector<std::string>{"01-filter"});
  CHECK(settings_from("\xEF\xBB\xBFseed = 7\r\n[limits]\r\nseconds = 3\r\n").quota.seconds == 3);
}

TEST_CASE("A slip in the settings is refused, with its line") {
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"\nsede = 1", "course.toml:2: \"sede\" is not one of"},
      {"labs = ['9']", "The labs are: 01-filter, 02-red"},
      {"labs = 1", "must be a list"},
      {"[late]\npenalty = 10", ":2: penalty must be a number"},
      {"late.penalty = nan", "from 0 to 1"},
      {"points.3_tree = 1", "02-reductions/3_tree"},
      {"seed = 'secret'", "seed must be a whole number"},
      {"seed = ", "course.toml:1:"},
      {"timezone = 'Mars/Olympus'", "no such zone"},
      {"[lab.9]", "There is no lab \"9\""},
      {"[lab.2]\n[lab.reductions]", "two tables"},
      {"[lab.2]\ndeadline = 2026-10-05", ":2: say which clock"},
      {"[lab.2]\ndeadline = 'Monday'", ":2: deadline"},
      {"[lab.2]\nextensions.ann = 2", "needs a deadline"},
      {"[lab.2]\nquestion_points = [1, 2, 3]", "2 questions"},
      {"[lab.2]\nextra_credit = ['9_none']", "3_tree"}};
  for (const auto& [toml, complaint] : slips)
    CHECK_THROWS_WITH(settings_from(toml), mentions(complaint));
}

TEST_CASE("A time at half the reference's size counts twice") {
  const auto timed = [](double n) {
    Verdict verdict{Status::kPassed, {true, true, true}, "", "", "", {}};
    verdict.timings.push_back({.label = "", .n = n, .milliseconds = 1, .peers = {}});
    return verdict;
  };
  CHECK(grade_exercise("1_a", 10, {timed(512), timed(1024)}, {}).speed->ratio() == 0.5);
}

TEST_CASE("The GPU times each correct file, and speed counts only where it is turned on") {
  Office office;
  office.has_gpu = true;
  office.grade(Office::lab2("Ann/", "2", "wrong") + Office::lab2("Bo/", "10", "wrong") +
               Office::lab2("Cy/", "10", "wrong") + Office::lab2("Dee/", "race 1", "wrong"));
  CHECK(office.jobs == 4);
  CHECK_THAT(office.read("Bo/feedback.txt"),
             mentions("0.400 ± 0.020 of the reference's (10 ms against 4"));
  CHECK(office.column("total") == Column{{"Ann", "10"}, {"Bo", "10"}, {"Cy", "10"}, {"Dee", "8"}});
  CHECK(nlohmann::json::parse(office.read("Ann/results.json"))["leaderboard"][0]["value"] == 2);
  CHECK_FALSE(nlohmann::json::parse(office.read("Dee/results.json")).contains("leaderboard"));
  CHECK_THAT(office.read("report.html"),
             mentions("Ann</a><td class=number>2.000<td class=number>2.000 ± 0.100\n"
                      "<tr><td class=number>2<td>"));
  office.grade({}, "speed.share = 0.2");
  CHECK(office.column("total") == Column{{"Ann", "10"}, {"Bo", "9"}, {"Cy", "9"}, {"Dee", "6.4"}});
  CHECK_THAT(office.read("Bo/feedback.txt"), mentions("Speed earns 1 of 2 points"));
}

TEST_CASE("A mark given by hand settles a review") {
  Office office;
  office.grade(canvas_class(), "by_hand.13.'02-reductions/4_warp' = 22.5");
  CHECK(office.column("total") == Column{{"annroe", "34"}, {"bo", "24"}, {"cy", "32.5"}});
  CHECK_THAT(office.read("cy/feedback.txt"), mentions("by hand"));
  CHECK_THROWS_WITH(office.grade({}, "by_hand.cy.'02-reductions/4_warp' = 31"),
                    mentions("has 30 points"));
  CHECK_THROWS_WITH(office.grade({}, "by_hand.Sy.'02-reductions/4_warp' = 1"),
                    mentions("\"Sy\" under [by_hand]"));
}

TEST_CASE("Each text has a seed of its own, which follows from the course's") {
  const Office office;
  office.put(Office::lab2("ann/", "first", "second"));
  const auto jobs = [&](uint32_t seed) {
    const GradingOptions options{
        .input = office.path("ann"), .out = office.path("out"), .seed = seed};
    return open_jobs(TermUpdate(office.syllabus(), options).ledger());
  };
  CHECK(jobs(7) == jobs(7));
  CHECK(jobs(7)[0].seed != 7);
  CHECK(jobs(7)[0].seed != jobs(7)[1].seed);
  CHECK(jobs(7)[0].seed != jobs(8)[0].seed);
}

}  // namespace warpbook::grader
