// Work that was handed in is marked under the right name, or needs review. It is never a silent 0.
#include <fmt/format.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <random>

#include "office.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

const std::string kRightTree = Office::answer("3_tree", "right");

// Changes one student's files in the ways that students, browsers and platforms do.
class Mangler {
 public:
  explicit Mangler(uint32_t seed) : random_(seed) {}

  size_t below(size_t count) { return random_() % count; }

  Files mangled(Files files) {
    for (auto& [name, text] : files) {
      name = renamed(name.substr(0, name.find('.')));
      if (below(4) == 0) text = "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n");
    }
    if (below(4) == 0)
      files.emplace_back(one_of({"report.pdf", "notes.txt", ".DS_Store", "a.out"}), "other");
    for (size_t layers = below(4); layers > 0; --layers) {
      if (below(2) == 0) {
        const std::string folder = one_of(
            {"final/", "Lab 2/", "labs/02-reductions/", "my work (1)/", ".hidden/", "lab1/"});
        for (auto& file : files) file.first.insert(0, folder);
        continue;
      }
      std::string packed = below(2) == 0 ? zip(files) : tar_gz(files);
      if (below(12) == 0) packed.resize(packed.size() / 2);
      files = {{one_of({"work.zip", "02-reductions.tar.gz", "02-reductions.tar (1).gz",
                        "a-1.tar.gz", "upload", "lab.tar.gz.txt", "final.rar", "Übung.ZIP"}),
                packed}};
    }
    return files;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  std::string renamed(const std::string& stem) {
    const std::string tag = stem.substr(2);
    return one_of({stem, stem, stem + "_bo", stem + " - Copy",
                   stem + "-3f2a9c1e-7b4d-4e0a-9c55-0d1e2f3a4b5c", stem + " (2)", "my " + tag,
                   "FINAL_" + stem, tag.substr(0, 1), "." + stem}) +
           one_of({".cu", ".cu", ".cu", ".CU", ".cu.txt", ".cpp", ".txt", ""});
  }

  std::mt19937 random_;
};

}  // namespace

TEST_CASE(
    "However a class's files are renamed, nested and packed, each student gets the clean marks or "
    "review") {
  const std::vector<std::string> names = {"ann", ".dot", "li_wei", "team_1", "zoë", "o'neil"};
  const std::vector<std::string> fates = {"right", "race", "half", "wrong"};
  size_t marked = 0;
  constexpr uint32_t kClasses = 60;
  for (uint32_t seed = 0; seed < kClasses; ++seed) {
    Mangler mangler(seed);
    Files clean;
    Files changed;
    for (size_t i = 0; i < names.size(); ++i) {
      const Files own = Office::lab2("", fates[(i + seed) % 3], fates[mangler.below(4)]);
      for (const auto& [name, text] : own) clean.emplace_back(names[i] + "/" + name, text);
      for (const auto& [name, text] : mangler.mangled(own)) {
        const std::string prefixes[] = {
            names[i] + "/", fmt::format("{}_{}_assignsubmission_file/", names[i], 100 + i),
            fmt::format("{}_{}_{}_", names[i], 100 + i, 9000 + changed.size())};
        changed.emplace_back(
            prefixes[seed % 3] + (seed % 3 == 2 ? fs::path(name).filename().string() : name), text);
      }
    }
    if (mangler.below(2) == 0) changed = {{"submissions.zip", zip(changed)}};
    Office expected;
    expected.grade(clean);
    Office office;
    office.grade(changed);
    INFO("Seed " << seed << "\n" << office.read("gradebook.csv"));
    const Column totals = office.column("total");
    REQUIRE(totals.size() == names.size());
    for (const auto& [name, total] : expected.column("total")) {
      REQUIRE(totals.contains(name));
      CHECK((totals.at(name) == total || totals.at(name).empty()));
      marked += totals.at(name) == total;
    }
  }
  // Sending everyone to review would pass the rest.
  CHECK(marked > 0.8 * kClasses * names.size());
}

TEST_CASE("A renamed file is known by its functions, and an archive by its bytes") {
  Office office;
  office.grade({{"a/3_tree_bo.cu", kRightTree},
                {"b/3_tree - Copy.cu", kRightTree},
                {"c/3_tree-3f2a9c1e-7b4d-4e0a-9c55-0d1e2f3a4b5c.cu", kRightTree},
                {"d/02-reductions.tar (1).gz", tar_gz({{"3_tree.cu", kRightTree}})},
                {"e/4_warp.cu", kRightTree},
                {"f/upload.txt", zip({{"kernel.cu", kRightTree}})},
                {".g/3_tree.cu", kRightTree},
                {"h/answer.txt", kRightTree}});
  const Column marks = office.column("02-reductions/3_tree");
  CHECK(marks.size() == 8);
  for (const auto& mark : marks) CHECK(mark.second == "10");
  CHECK_THAT(office.read("a/feedback.txt"), mentions("a/3_tree_bo.cu"));
}

TEST_CASE("What may be work but cannot be marked needs review") {
  Office office;
  office.grade({{"clean/3_tree.cu", kRightTree},
                {"essay/lab.pdf", "%PDF"},
                {"notebook/lab.ipynb",
                 R"({"source": "__global__ void k() {}\nvoid do_tree(float* x, int n)\n"})"},
                {"printed/3_tree.cu", kRightTree},
                {"printed/4_warp.pdf", "%PDF"},
                {"nameless/mine.cu", "__global__ void sum() {}"},
                {"guess/tree.cpp", "// __global__\n" + Office::answer("3_tree", "no-compile")},
                {"rival/3_tree.cu", Office::answer("3_tree", "wrong")},
                {"rival/3_tree_fixed.cu", kRightTree},
                {"week/1_global.cu", Office::answer("1_global", "right")},
                {"3_tree.cu", kRightTree}},
               "labs = ['2']", {.is_class = true});
  const Column totals = office.column("total");
  CHECK(totals.size() == 9);
  for (const auto& [student, total] : totals) {
    CAPTURE(student);
    CHECK(total == (student == "clean" ? "10" : ""));
  }
}

TEST_CASE("A Canvas group's name keeps its digits") {
  Office office;
  office.grade({{"team_1_103_9003_3_tree.cu", kRightTree},
                {"team_2_104_9004_3_tree.cu", Office::answer("3_tree", "race")}});
  CHECK_THAT(office.read("canvas.csv"), mentions("\nteam_1,103,,,,10\nteam_2,104,,,,8\n"));
  office.put({{"roster.csv", "student,id,team\nAnn,103,Team 1\nBo,200,Team 1\nCy,104,Team 2\n"}});
  office.run({.roster = "roster.csv"});
  CHECK_THAT(office.read("canvas.csv"), mentions("\nAnn,103,,,,10\nBo,200,,,,10\nCy,104,,,,8\n"));
}

TEST_CASE("A folder of two Canvas downloads is one class") {
  const std::string first = zip(Office::lab2("ann_101_9001_", "right", "right"));
  Office office;
  SECTION("of two labs") {
    office.grade({{"a.zip", first},
                  {"b.zip", zip({{"ann_101_9500_1_pack.cu", Office::answer("1_pack", "race")}})}});
    CHECK(office.column("total") == Column{{"ann", "56"}});
    CHECK_THAT(office.read("instructor/imports/02-reductions/canvas.csv"),
               mentions("ann,101,,,,40"));
    CHECK_THAT(office.read("instructor/imports/03-cnat/canvas.csv"), mentions("ann,101,,,,16"));
  }
  SECTION("of two sections") {
    office.grade(
        {{"a.zip", first}, {"b.zip", zip(Office::lab2("bo_102_9002_", "right", "wrong"))}});
    CHECK(office.column("total") == Column{{"ann", "40"}, {"bo", "10"}});
  }
  SECTION("in which a student's two different files need review") {
    office.grade(
        {{"a.zip", first}, {"a (1).zip", zip(Office::lab2("ann_101_9002_", "right", "wrong"))}});
    CHECK(office.column("02-reductions/3_tree").at("ann") == "10");
    CHECK(office.column("02-reductions/4_warp").at("ann") == "needs review");
  }
}

TEST_CASE("A Moodle group's marks go to its members, and not to the participant with its number") {
  const Files teams = Office::lab2("Team Red_12_assignsubmission_file/", "right", "right") +
                      Office::lab2("Team Blue_13_assignsubmission_file/", "right", "wrong");
  const std::string rows =
      "Participant 11,Ann Roe,Team Red,,40.00\nParticipant 12,Bo Li,Team Blue,,40.00\n"
      "Participant 13,Cy Ng,Team Red,,40.00\nParticipant 14,Di Red,Team Green,,40.00\n";
  const std::string header = GENERATE("Identifier,Full name,Group,Grade,Maximum Grade\n",
                                      "ID,Name,Gruppe,Grade,Bestwertung\n");
  Office office;
  office.put({{"sheet.csv", header + rows}});
  if (GENERATE(true, false)) {
    office.grade(teams, "", {.worksheet = "sheet.csv"});
  } else {
    office.grade(teams);
    office.run({.worksheet = "sheet.csv"});
  }
  CHECK(office.read("moodle.csv") ==
        header + replace_all(replace_all(rows, "Team Red,", "Team Red,40.00"), "Team Blue,",
                             "Team Blue,10.00"));
  CHECK(office.column("total") == Column{{"Ann Roe", "40"}, {"Bo Li", "10"}, {"Cy Ng", "40"}});
  CHECK_FALSE(fs::exists(office.path("out/Team Red")));
}

TEST_CASE("A worksheet with no groups gives a group's marks to nobody, and says so") {
  Office office;
  const std::string sheet =
      "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\nParticipant 12,Bo "
      "Li,,40.00,2026-10-05 10:00\n";
  office.put({{"sheet.csv", sheet}});
  CHECK_THAT(
      office.grade(Office::lab2("Team Red_12_assignsubmission_file/", "right", "right"), "",
                   {.worksheet = "sheet.csv"}),
      mentions("no row for Team Red") && mentions("Bo Li handed in work, but no download had it"));
  CHECK(office.read("moodle.csv") == sheet);
}

TEST_CASE("Moodle's worksheet is filled in however it was saved, and its other cells stay") {
  Office office;
  office.grade(Office::lab2("Ann Roe_11_assignsubmission_file/", "right", "race") +
               Office::lab2("Cy_13_assignsubmission_file/", "right", "unsupported"));
  const auto filled = [&](const std::string& saved, const std::string& column = "Grade") {
    office.put({{"sheet.csv", saved}});
    office.run({.worksheet = "sheet.csv", .grade_column = column});
    return office.read("moodle.csv");
  };
  const std::string header = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n";
  const std::string blank = header +
                            "Participant 11,\"Roe, Ann\",,100.00,- good\n"
                            "Participant 13,Cy,50.00,100.00, =see me \n"
                            "Participant 112,007,,100.00,\"+two\r\n\"\"lines\"\"\"\n";
  for (const std::string& saved :
       {blank, "\xEF\xBB\xBF" + replaced(blank, "comments\n", "comments\r\n"),
        "\xEF\xBB\xBF" + replaced(blank, "Identifier", "\"Identifier\""), blank + ",,,,\n\n"}) {
    CHECK(filled(saved) == replaced(blank, "\",,", "\",85.00,"));
  }
  CHECK_THAT(
      filled("Maximum Grade, Grade ,Attempt,Identifier\n 10.00,,2,Participant 11\n  \n,,,Total\n"),
      mentions(",8.50,2,"));
  const std::string german = "ID;Bewertung;Bestwertung\nTeilnehmer/in11;;10,00\n";
  CHECK_THAT(filled(german, "bewertung"), mentions("in11;\"8,50\";"));
  CHECK_THROWS_WITH(filled(header), mentions("no rows"));
  CHECK_THROWS_WITH(filled(german), mentions("--grade-column"));
  CHECK_THROWS_WITH(filled(header + "Participant 1,A,,Pass,-\n"), mentions("Row 2"));
}

TEST_CASE("A roster gives clones their ids, and a clone that it lacks makes nobody's 0") {
  Office office;
  office.put({{"roster.csv",
               "\xEF\xBB\xBFStudent;ID;Clone\r\nAnn Roe;101.0;ann\r\nJo Ann;102;Jo-Ann\r\nCy "
               "Ng;103;cyng\r\n"}});
  const Files clones =
      Office::lab2("lab2-ann/", "right", "right") + Office::lab2("lab2-jo-ann/", "right", "wrong");
  CHECK_THAT(office.grade(clones + Office::lab2("lab2-cy99/", "right", "race"), "",
                          {.roster = "roster.csv"}),
             mentions("not on the roster: lab2-cy99"));
  CHECK(office.column("total") ==
        Column{{"Ann Roe", "40"}, {"Cy Ng", ""}, {"Jo Ann", "10"}, {"lab2-cy99", "34"}});
  CHECK_THAT(office.read("canvas.csv"),
             mentions(",40\nAnn Roe,101,,,,40\nJo Ann,102,,,,10\n") && !mentions("Cy"));

  office.put({{"roster.csv", read_text(office.path("roster.csv")) + "Cy Ng;103;cy99\r\n"}});
  CHECK_THAT(office.run(), mentions("roster.csv has changed"));
  office.run({.roster = "roster.csv"});
  CHECK(office.column("total") == Column{{"Ann Roe", "40"}, {"Cy Ng", "34"}, {"Jo Ann", "10"}});
  office.put({{"roster.csv", "student,id\nAnn,1\nBo,1\n"}});
  CHECK_THROWS_WITH(office.run({.roster = "roster.csv"}),
                    mentions("row 3: Ann and Bo have the same id"));
  office.put({{"roster.csv", ""}});
  CHECK_THROWS_WITH(office.run({.roster = "roster.csv"}), mentions("no rows"));
}

TEST_CASE("Namesakes on Moodle are joined across labs by their addresses, and never by chance") {
  Office office;
  const std::string header = "Identifier,Full name,Email address,Grade,Maximum Grade\n";
  office.put(
      {{"1.csv", header + "Participant 1,Li Wei,a@x.edu,,10\nParticipant 2,Li Wei,b@x.edu,,10\n"},
       {"2.csv", header + "Participant 7,Li Wei,b@x.edu,,10\nParticipant 8,Li Wei,a@x.edu,,10\n"}});
  office.grade(
      {{"Li Wei_1_assignsubmission_file/1_global.cu", Office::answer("1_global", "right")},
       {"Li Wei_2_assignsubmission_file/1_global.cu", Office::answer("1_global", "wrong")}},
      "", {.worksheet = "1.csv"});
  CHECK_THAT(office.grade(Office::lab2("Li Wei_7_assignsubmission_file/", "race", "wrong")),
             mentions("Several students are called Li Wei"));
  CHECK(office.column("total").size() == 3);
  office.run({.worksheet = "2.csv"});
  CHECK(office.column("total") == Column{{"Li Wei", "10"}, {"Li Wei 2", "8"}});
  CHECK_THAT(office.read("moodle.csv"), mentions("b@x.edu,2.00,") && mentions("a@x.edu,,"));
  CHECK_THROWS_WITH(office.grade(Office::lab2("", "right", "right"), "", {.student = "Li Wei"}),
                    mentions("Give the id"));
  office.grade(Office::lab2("", "right", "right"), "", {.student = "b@x.edu"});
  CHECK(office.column("total") == Column{{"Li Wei", "10"}, {"Li Wei 2", "40"}});
}

TEST_CASE("Another lab's worksheet is refused") {
  Office office;
  office.put({{"1.csv",
               "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant "
               "1,Ann,a@x.edu,,10\n"}});
  office.grade({{"Ann_1_assignsubmission_file/1_global.cu", Office::answer("1_global", "right")}},
               "", {.worksheet = "1.csv"});
  const Files second = Office::lab2("Ann_4_assignsubmission_file/", "right", "wrong");
  CHECK_THROWS_WITH(office.grade(second, "", {.worksheet = "1.csv"}),
                    mentions("the participants of 01-filter's"));
  office.grade(second);
  CHECK_THROWS_WITH(office.run({.worksheet = "1.csv"}), mentions("the right --lab"));
  office.run({.labs = {"1"}, .worksheet = "1.csv"});
  CHECK_THAT(office.read("moodle.csv"), mentions("a@x.edu,10.00,"));
}

TEST_CASE(
    "Blind marking works in any language, and its entries reach the students once they are named") {
  Office office;
  office.put({{"blind.csv",
               "ID,Status,Bewertung,Bestwertung\nTeilnehmer/in41,Abgegeben,,40\nTeilnehmer/"
               "in42,Abgegeben,,40\n"},
              {"named.csv",
               "ID,Name,Bewertung,Bestwertung\nTeilnehmer/in41,Ann Roe,,40\nTeilnehmer/in42,Bo "
               "Li,,40\n"}});
  office.grade(Office::lab2("Teilnehmerin_41_assignsubmission_file/", "right", "wrong") +
                   Office::lab2("Teilnehmerin_42_assignsubmission_file/", "right", "right"),
               "", {.worksheet = "blind.csv", .grade_column = "Bewertung"});
  CHECK_THAT(office.read("moodle.csv"),
             mentions("in41,Abgegeben,10.00,") && mentions("in42,Abgegeben,40.00,"));
  office.enter("Participant 41", "4_warp", "points", "7");
  office.run({.worksheet = "named.csv", .grade_column = "Bewertung"});
  CHECK(office.column("total") == Column{{"Ann Roe", "17"}, {"Bo Li", "40"}});
  office.run({.input = "download-1", .worksheet = "blind.csv", .grade_column = "Bewertung"});
  CHECK(office.column("total") == Column{{"Ann Roe", "17"}, {"Bo Li", "40"}});
  CHECK_THAT(office.read("moodle.csv"), mentions("in41,Abgegeben,17.00,"));
}

TEST_CASE("A roster whose ids contradict Canvas's names is warned of") {
  Office office;
  office.put({{"roster.csv", "student,id\nAnn Roe,102\nBo Li,101\n"}});
  CHECK_THAT(office.grade(Office::lab2("roeann_101_9001_", "right", "right"), "",
                          {.roster = "roster.csv"}),
             mentions("Canvas user 101 is Bo Li here, and handed in as roeann"));
}

TEST_CASE("The autograder takes the student and the time from Gradescope") {
  Office office;
  office.put(
      {{"metadata.json",
        R"({"created_at": "2026-10-07T00:30:00.365935-07:00", "users": [{"name": "Ann", "sid": "4711"}]})"}});
  office.grade(
      Office::lab2("", "right", "right"), R"(
      late = { per_day = 0.1, excused = ["somebody else"] }
      [lab.2]
      deadline = 2026-10-05T23:59:00-07:00
      extensions.4711 = 1
      question_points = 5)",
      {.student = "student", .results_file = "results.json", .gradescope = "metadata.json"});
  const auto results = nlohmann::json::parse(read_text(office.path("results.json")));
  CHECK(results.at("score") == 36);
  CHECK_THAT(results.at("output").get<std::string>(),
             mentions("36 of 40") && mentions("from Gradescope"));
}

}  // namespace warpbook::grader
