// One results folder over many runs: labs that are added, regrades, lateness and weights.
#include "office.hpp"
#include "system/process.hpp"
#include "testing/catch.hpp"
#include "text/clock.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

Files first_week() {
  return {{"ann_101_9001_1_global.cu", Office::answer("1_global", "right")},
          {"bo_LATE_102_9002_1_global.cu", Office::answer("1_global", "race")}};
}

Files second_week() {
  return Office::lab2("ann_101_9101_", "right", "wrong") +
         Office::lab2("bo_LATE_102_9102_", "right", "right");
}

}  // namespace

TEST_CASE("Labs add up over the weeks, each under its own settings and with its weight") {
  Office office;
  office.grade(first_week(), "assignment = 'Lab 1'\nlate.penalty = 0.5");
  CHECK_THROWS_WITH(office.grade(second_week(), "assignment = 'Lab 1'"),
                    mentions("Two assignments"));
  office.grade(second_week(), "assignment = 'Lab 2'");
  CHECK(office.jobs == 3);
  CHECK(office.column("total") == Column{{"ann", "20"}, {"bo", "44"}});
  CHECK(office.column("percent") == Column{{"ann", "40"}, {"bo", "88"}});
  CHECK_THAT(office.read("canvas.csv"), mentions("Lab 2\nPoints Possible,,,,,40\nann,101,,,,10\n"));
  CHECK_THAT(office.read("instructor/imports/01-filter/canvas.csv"),
             mentions("Lab 1\n") && mentions("bo,102,,,,4\n"));

  office.grade({}, "lab.1.weight = 3\nlab.2.weight = 1");
  CHECK(office.jobs == 0);
  CHECK(office.column("percent") == Column{{"ann", "81.25"}, {"bo", "85"}});
}

TEST_CASE("A regrade changes one row, is listed, and outlasts the download that it corrected") {
  Office office;
  office.grade(first_week());
  office.grade(second_week(), "late.penalty = 0.5");
  const std::string printed =
      office.grade({{"4_warp.cu", Office::answer("4_warp", "race")}}, "", {.student = "102"});
  CHECK_THAT(
      printed,
      mentions(
          "changed: 2.\n  bo, 02-reductions/4_warp: 30 -> 24\n  bo, 02-reductions: 20 -> 17\n"));
  const Column regraded = {{"ann", "20"}, {"bo", "25"}};
  CHECK(office.column("total") == regraded);
  CHECK_THAT(office.read("canvas.csv"), mentions("ann,101,,,,10\nbo,102,,,,17\n"));

  CHECK_THAT(office.grade(second_week()),
             mentions("changed: 0.") && mentions("bo's regrade of 02-reductions stays"));
  CHECK(office.column("total") == regraded);
  office.grade(Office::lab2("bo_102_9200_", "wrong", "right") +
               Office::lab2("cy_103_9201_", "right", "right"));
  CHECK(office.column("total") == Column{{"ann", "20"}, {"bo", "38"}, {"cy", "40"}});
  CHECK_THAT(office.read("changes.csv"), mentions("3,bo,02-reductions/4_warp,30,24\n") &&
                                             mentions("5,bo,02-reductions,17,30\n"));
}

TEST_CASE("A later download never turns earlier work into a 0") {
  Office office;
  office.grade(Office::lab2("ann/", "right", "right") + Office::lab2("bo/", "right", "right"));
  office.grade({{"ann/3_tree.cu", Office::answer("3_tree", "race")}, {"bo/lab.zip", "cut short"}});
  CHECK(office.column("total") == Column{{"ann", "38"}, {"bo", ""}});
  CHECK_THAT(office.read("ann/feedback.txt"), mentions("from an earlier submission"));
  office.grade({{"3_tree.cu", Office::answer("3_tree", "wrong")}}, "", {.student = "bo"});
  CHECK(office.column("total").at("bo") == "30");
}

TEST_CASE("One student's files from another week do not join two labs") {
  Files week = second_week() + Office::lab2("cy_103_9103_", "right", "right");
  week.emplace_back("ann_101_9104_1_global.cu", Office::answer("1_global", "wrong"));
  Office office;
  SECTION("A lab of the term is left as it was") {
    office.grade(first_week());
    CHECK_THAT(office.grade(week), mentions("1 of 3 also handed in work for 01-filter"));
    CHECK(office.column("01-filter").at("ann") == "10");
  }
  SECTION("A new one is warned of, and --lab takes it out again") {
    CHECK_THAT(office.grade(week), mentions("1 of 3 worked on 01-filter"));
    office.grade(week, "", {.labs = {"2"}});
    CHECK(office.column("out_of").at("ann") == "40");
  }
  CHECK_THAT(office.read("canvas.csv"), mentions("Points Possible,,,,,40\n"));
}

TEST_CASE("A row under a wrong name is warned of, and can be forgotten") {
  Office office;
  office.grade(second_week());
  CHECK_THAT(office.grade(Office::lab2("", "right", "right"), "", {.student = "anne"}),
             mentions("New in this term: anne"));
  CHECK_THAT(office.run({.forget = {"anne"}}), mentions("anne, 02-reductions: 40 -> removed"));
  CHECK(office.column("total").size() == 2);
  CHECK_FALSE(fs::exists(office.path("out/anne")));
  CHECK_THROWS_WITH(office.run({.forget = {"anne"}}), mentions("no submission to forget"));
}

TEST_CASE("A team is regraded as a whole, or one member alone") {
  Office office;
  office.put({{"roster.csv", "student,team\nAnn,red\nBo,red\n"}});
  office.grade(Office::lab2("red/", "right", "wrong"), "", {.roster = "roster.csv"});
  office.grade({{"4_warp.cu", Office::answer("4_warp", "race")}}, "", {.student = "red"});
  CHECK(office.column("total") == Column{{"Ann", "34"}, {"Bo", "34"}});
  office.grade({{"4_warp.cu", Office::answer("4_warp", "right")}}, "", {.student = "Bo"});
  CHECK(office.column("total") == Column{{"Ann", "34"}, {"Bo", "40"}});
}

TEST_CASE("A student with a submission of their own and a team's needs review") {
  Office office;
  office.put({{"roster.csv", "student,team\nAnn,red\nBo,red\n"}});
  office.grade(Office::lab2("red/", "right", "wrong") + Office::lab2("Ann/", "right", "right"), "",
               {.roster = "roster.csv"});
  CHECK(office.column("total") == Column{{"Ann", ""}, {"Bo", "10"}});
  office.grade(Office::lab2("", "right", "right"), "", {.student = "Ann"});
  CHECK(office.column("total") == Column{{"Ann", "40"}, {"Bo", "10"}});
}

TEST_CASE("A mark by hand that hides a new result is warned of until it is confirmed") {
  Office office;
  const std::string hidden =
      "ann has 12 by hand for 02-reductions/4_warp, and the automatic mark has gone from needs "
      "review to 30";
  CHECK_THAT(office.grade(Office::lab2("ann/", "right", "unsupported"),
                          "by_hand.ann.'02-reductions/4_warp' = 12"),
             !mentions("by hand"));
  CHECK_THAT(office.grade(Office::lab2("ann/", "right", "right")), mentions(hidden));
  CHECK_THAT(office.run(), mentions(hidden));
  CHECK(office.column("total").at("ann") == "22");
  office.enter("ann", "4_warp", "comment", "The fix came after the review.");
  CHECK_THAT(office.run(), !mentions("by hand"));
}

TEST_CASE("Late days cost a share each, after extensions and the term's free days") {
  Office office;
  const std::string settings = R"(
      timezone = "UTC"
      late = { per_day = 0.1, free_days = 2 }
      [lab.1]
      deadline = 2026-10-05
      handed_in.bo = 2026-10-06T00:00:00
      [lab.2]
      deadline = 2026-10-19T12:00:00
      per_day = 0.25
      extensions.ann = 2026-10-25
      handed_in.ann = 2026-10-25T23:59:59
  )";
  office.grade(first_week(), settings);
  CHECK(office.column("total") == Column{{"ann", "10"}, {"bo", "8"}});
  office.grade(second_week());
  CHECK(office.column("02-reductions") == Column{{"ann", "10"}, {"bo", "needs review"}});
  CHECK_THAT(office.column("notes").at("bo"), mentions("nothing says by how many days"));
  office.grade({}, settings + "handed_in.bo = 2.5");
  CHECK(office.column("02-reductions").at("bo") == "20");
  CHECK_THAT(office.column("notes").at("bo"),
             mentions("from the course's settings") && mentions("3 days late, less 1 free day"));
  office.grade({}, settings + "handed_in.bo = 30\nextensions.anne = 1");
  CHECK(office.column("02-reductions").at("bo") == "0");
  CHECK_THAT(office.read("report.html"), mentions("anne"));
}

TEST_CASE("The time comes from Moodle's worksheet, on the course's clock") {
  if (!CourseClock::is_zone("Europe/Berlin"))
    return testing::skip("this machine has no time zones");
  Office office;
  office.put({{"sheet.csv",
               "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
               "Participant 1,Ann,,40,\"Sunday, 25 October 2026, 11:59 PM\"\n"
               "Participant 2,Bo,,40,\"Monday, 26 October 2026, 12:00 AM\"\n"
               "Participant 3,Cy,,40,10/11/26 10:00\n"}});
  Files files;
  for (const std::string name : {"Ann_1", "Bo_2", "Cy_3"})
    files = files + Office::lab2(name + "_assignsubmission_file/", "right", "right");
  const std::string settings =
      "timezone = 'Europe/Berlin'\nlate.per_day = 0.1\nlab.2.deadline = 2026-10-25T22:59:00Z";
  CHECK_THAT(office.grade(files, settings), mentions("count as on time: Ann, Bo, Cy"));
  office.run({.worksheet = "sheet.csv"});
  CHECK(office.column("total") == Column{{"Ann", "40"}, {"Bo", "36"}, {"Cy", ""}});
  CHECK_THAT(office.column("notes").at("Bo"),
             mentions("2026-10-26 00:00:00 +0100, from Moodle's worksheet"));
}

TEST_CASE("The time of a clone is that of the last commit to the lab's files") {
  Office office;
  office.put(Office::lab2("class/ann/", "right", "right") +
             Office::lab2("class/bo/", "right", "right"));
  commit_all(office.path("class/ann"), "2026-10-05T23:00:00+02:00");
  commit_all(office.path("class/bo"), "2026-10-05T23:00:00-02:00");
  office.put({{"class/ann/README.md", "later"}});
  commit_all(office.path("class/ann"), "2026-11-01T00:00:00Z");
  office.grade({}, "late.per_day = 0.1\nlab.2.deadline = 2026-10-05T23:59:00+02:00",
               {.input = "class"});
  CHECK(office.column("total") == Column{{"ann", "40"}, {"bo", "36"}});
  CHECK_THAT(office.column("notes").at("bo"),
             mentions("2026-10-06 03:00:00 +0200, from the Git commit"));
}

TEST_CASE("Times are read as platforms write them, and a doubtful one is not guessed") {
  const int64_t expected = read_clock_time("2026-03-03 15:04").value().seconds;
  CHECK(expected == 1'772'550'240);
  for (const char* text :
       {"Tuesday, 3 March 2026, 3:04 PM", "Tuesday, March 3, 2026, 3:04\u202FPM",
        "Dienstag, 3. März 2026, 15:04", "mardi 3 mars 2026, 15:04",
        "martes, 3 de marzo de 2026, 3:04 p. m.", "2026年 03月 3日(火曜日) 15:04"}) {
    CAPTURE(text);
    CHECK(read_clock_time(text).value_or(ClockTime{}).seconds == expected);
  }
  CHECK(read_clock_time("2026-03-03T15:04:00.5-03:30").value().offset_minutes == -210);
  for (const char* text : {"-", "3/4/2026 15:04", "30 February 2026, 15:04", "3 March 2026",
                           "3 Maaliskuu 2026, 15:04"}) {
    CHECK_FALSE(read_clock_time(text));
  }
}

TEST_CASE("Extra credit is above the total, and Moodle gets no more than its maximum") {
  Office office;
  office.put({{"sheet.csv", "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann,,100\n"}});
  office.grade(Office::lab2("Ann_1_assignsubmission_file/", "right", "race"),
               "lab.2.extra_credit = ['3']", {.worksheet = "sheet.csv"});
  office.enter("Ann", "extra", "points", "2");
  office.run();
  CHECK_THAT(office.read("gradebook.csv"),
             mentions("02-reductions/extra,") && mentions("Ann,1,10,24,2,36,30,120,"));
  CHECK_THAT(office.read("moodle.csv"), mentions("Ann,100.00,"));
}

TEST_CASE("An old download does not replace a newer submission") {
  Office office;
  office.grade(second_week());
  office.grade(Office::lab2("ann_101_9300_", "right", "right") +
               Office::lab2("cy_103_9301_", "right", "right"));
  CHECK_THAT(office.grade(second_week()),
             mentions("ann's newer submission of 02-reductions stays"));
  CHECK(office.column("total").at("ann") == "40");
}

TEST_CASE("Runs can be undone one by one, and neither that nor --forget loses an entry") {
  Office office;
  office.grade(first_week());
  CHECK_THROWS_WITH(office.run({.undo = true}), mentions("no earlier run"));
  office.grade(second_week());
  office.enter("ann", "4_warp", "points", "5");
  office.grade(first_week(), "", {.labs = {"3"}});
  office.run({.undo = true});
  const Column both = {{"ann", "25"}, {"bo", "48"}};
  CHECK(office.column("total") == both);
  office.run({.undo = true});
  CHECK(office.column("total") == Column{{"ann", "10"}, {"bo", "8"}});
  office.grade(second_week());
  CHECK(office.column("total") == both);
  office.run({.labs = {"2"}, .forget = {"ann"}});
  office.grade(second_week());
  CHECK(office.column("total") == both);
}

TEST_CASE("A roster with new teams leaves the earlier lab's as they were") {
  Office office;
  office.put({{"old.csv", "student,team\nAnn,red\nBo,red\nCy,blue\n"},
              {"new.csv", "student,team\nAnn,red\nBo,blue\nCy,blue\n"}});
  const Files first = {{"red/1_global.cu", Office::answer("1_global", "right")},
                       {"blue/1_global.cu", Office::answer("1_global", "wrong")}};
  office.grade(first, "", {.roster = "old.csv"});
  CHECK_THAT(office.run({.roster = "new.csv"}),
             mentions("red keeps the members that it had for 01-filter"));
  office.grade(Office::lab2("red/", "right", "right") + Office::lab2("blue/", "right", "race"));
  office.grade(first);
  CHECK(office.column("total") == Column{{"Ann", "50"}, {"Bo", "44"}, {"Cy", "34"}});
  office.run({.labs = {"1"}, .roster = "new.csv"});
  CHECK(office.column("total").at("Bo") == "34");
}

TEST_CASE("Members who handed in alone are not regraded as a team") {
  Office office;
  office.put({{"roster.csv", "student,team\nAnn,red\nBo,red\n"}});
  office.grade(Office::lab2("Ann/", "right", "right") + Office::lab2("Bo/", "right", "wrong"), "",
               {.roster = "roster.csv"});
  CHECK_THROWS_WITH(office.grade(Office::lab2("", "race", "race"), "", {.student = "red"}),
                    mentions("Regrade each member"));
}

TEST_CASE("A document that comes later leaves the exercises' marks") {
  Office office;
  office.grade(second_week());
  office.grade({{"answers.pdf", "%PDF"}}, "", {.labs = {"2"}, .student = "bo"});
  CHECK(office.column("total").at("bo") == "40");
  CHECK_THAT(office.column("notes").at("bo"), mentions("answers.pdf"));
}

TEST_CASE("A mark by hand is imported, though nothing was handed in") {
  Office office;
  office.grade(first_week());
  office.grade(Office::lab2("ann_101_9101_", "right", "wrong"),
               "by_hand.bo.'02-reductions/4_warp' = 12");
  CHECK_THAT(office.read("canvas.csv"), mentions("bo,102,,,,12\n"));
}

TEST_CASE("A clone that hides the work or its time needs review, or is warned of") {
  Office office;
  const auto git = [&](const std::string& script) {
    REQUIRE(run_process({{"sh", "-ec", script}, {}, office.path("class")}).succeeded());
  };
  office.put({{"class/branch/notes", ""}, {"class/dirty/3_tree.cu", "// wrong"}});
  office.put(Office::lab2("class/whole/", "right", "right"));
  for (const char* clone : {"class/branch", "class/dirty", "class/whole"})
    commit_all(office.path(clone), "2026-10-01T00:00:00Z");
  git("git -C branch checkout -qb lab2");
  office.put(Office::lab2("class/branch/", "right", "right") +
             Office::lab2("class/dirty/", "right", "right") + Files{{"class/whole/notes", ""}});
  for (const char* clone : {"class/branch", "class/whole"})
    commit_all(office.path(clone), "2026-11-01T00:00:00Z");
  git("git -C branch checkout -q -; git clone -q --depth=1 \"file://$PWD/whole\" shallow; git "
      "clone -qn whole bare");
  CHECK_THAT(office.grade({}, "late.per_day = 0.1\nlab.2.deadline = 2026-10-05T23:59:00Z",
                          {.input = "class"}),
             mentions("count as on time: bare, branch, dirty."));
  CHECK(office.column("total") ==
        Column{{"bare", ""}, {"branch", ""}, {"dirty", "40"}, {"shallow", ""}, {"whole", "40"}});
  CHECK_THAT(office.column("notes").at("branch"),
             mentions("3_tree.cu has been changed only on a branch"));
}

TEST_CASE("A lab that came in by chance gets an assignment of its own with its download") {
  Office office;
  const Files third = {{"ann_101_9104_1_pack.cu", Office::answer("1_pack", "right")},
                       {"bo_102_9105_1_pack.cu", Office::answer("1_pack", "race")}};
  office.grade(second_week() + Office::lab2("cy_103_9103_", "right", "right") + Files{third[0]});
  office.grade(Office::lab2("", "right", "right"), "", {.student = "ann"});
  CHECK(office.column("03-cnat").at("ann") == "20");
  office.grade(third);
  CHECK_THAT(office.read("canvas.csv"), mentions(",20\nann,101,,,,20\nbo,102,,,,16\n"));
}

TEST_CASE("A review is not ended by the same files again, or by files that do not answer it") {
  Office office;
  const Files two = {
      {"a.zip", zip(Office::lab2("ann_101_9001_", "right", "right"))},
      {"b.zip", zip(Office::lab2("ann_101_9002_", "right", "wrong") +
                    Files{{"bo_102_9003_lab.zip", "cut short"},
                          {"cy_103_9004_3_tree.cu", Office::answer("3_tree", "right")},
                          {"cy_103_9005_3_tree-1.cu", Office::answer("3_tree", "wrong")}})}};
  office.grade(two);
  office.grade(two);
  office.grade({{"bo_102_9100_answers.md", "1. Yes."},
                {"cy_103_9101_4_warp.cu", Office::answer("4_warp", "right")}});
  CHECK(office.column("total") == Column{{"ann", ""}, {"bo", ""}, {"cy", ""}});
}

TEST_CASE("A member's regrade lies over the team's work and entries, as those are now") {
  Office office;
  office.put({{"roster.csv", "student,team\nAnn,red\nBo,red\n"}});
  const Files team = Office::lab2("red/", "right", "wrong");
  office.grade(team, "", {.roster = "roster.csv"});
  office.enter("red", "extra", "points", "1");
  office.grade({{"3_tree.cu", Office::answer("3_tree", "race")}}, "", {.student = "Ann"});
  office.grade(team);
  CHECK(office.column("total") == Column{{"Ann", "9"}, {"Bo", "11"}});
  office.grade({{"4_warp.cu", Office::answer("4_warp", "right")}}, "", {.student = "red"});
  office.enter("red", "extra", "points", "2");
  office.enter("red", "3_tree", "points", "5");
  office.run();
  CHECK(office.column("total") == Column{{"Ann", "40"}, {"Bo", "37"}});
  CHECK_THAT(
      office.grade(Office::lab2("red/", "wrong", "race") + Office::lab2("blue/", "right", "half")),
      mentions("Ann keeps a regrade of 02-reductions/3_tree, though the team's file has changed"));
  CHECK(office.column("total").at("Ann") == "34");
  office.put({{"roster.csv", "student,team\nAnn,blue\nBo,red\nCy,blue\n"}});
  office.run({.labs = {"2"}, .roster = "roster.csv"});
  CHECK(office.column("total").at("Ann") == "20");
}

TEST_CASE("A damaged ledger is refused, and the one before it is at hand") {
  Office office;
  office.grade(first_week());
  office.grade(second_week());
  office.put({{"out/.warpbook/term.json", ""}});
  CHECK_THROWS_WITH(office.run(), mentions(".warpbook/runs over it"));
  office.put({{"out/.warpbook/term.json", office.read(".warpbook/runs/1.json")}});
  office.grade(second_week());
  CHECK(office.column("total") == Column{{"ann", "20"}, {"bo", "48"}});
}

}  // namespace warpbook::grader
