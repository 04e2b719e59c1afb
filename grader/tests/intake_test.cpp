// From what was handed in to each student's answers, against a small made-up workbook.
#include <map>

#include "fixtures.hpp"
#include "intake/answers.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

const std::string kTree = "02-reductions/3_tree";
const std::string kWork = "int tree;\nint leaf;\n";
const std::string kSkeleton = "// TODO\n";

Lab lab_with(const std::string& name, const std::vector<std::string>& exercises) {
  Lab lab{name, "", {}};
  for (const std::string& exercise : exercises) lab.exercises.emplace_back().name = exercise;
  return lab;
}

class Intake {
 public:
  Intake() {
    for (const Lab& lab : labs_) {
      for (const Exercise& exercise : lab.exercises) {
        write_files(root(), {{skeleton_file("", lab, exercise), kSkeleton}});
      }
    }
    // The instructor has worked one exercise, which must not make that text a skeleton.
    write_files(root(), {{"labs/01-filter/filter.hpp", ""},
                         {"labs/02-reductions/3_tree.cu", kWork},
                         {"labs/02-reductions/given/scan.cuh", ""},
                         {"labs/03-cnat/cnat.hpp", ""}});
  }

  fs::path inbox() const { return root() / "inbox"; }

  // Puts the files in the inbox and reads `path`, which is relative to it.
  std::vector<Submission> read(const Files& files, const std::string& path = ".") {
    write_files(inbox(), files);
    const Roll roll = RollTaker(labs_).split(read_tree(inbox() / path, store_, limits));
    ignored = roll.ignored;
    Syllabus syllabus{root(), labs_, {}};
    for (const Lab& lab : labs_) syllabus.questions[lab.name] = {};
    const AnswerFinder finder(syllabus, chosen_labs, store_);
    std::vector<Submission> submissions;
    for (const Download& download : roll.downloads) {
      for (const HandIn& hand_in : download) submissions.push_back(finder.find(hand_in));
    }
    return submissions;
  }

  Submission read_one(const Files& files, const std::string& path = ".") {
    const std::vector<Submission> submissions = read(files, path);
    REQUIRE(submissions.size() == 1);
    return submissions.front();
  }

  // The text that would be marked, or why there is none.
  std::string text(const Submission& submission, const std::string& exercise = kTree) const {
    const Answer answer =
        submission.answers.contains(exercise) ? submission.answers.at(exercise) : Answer{};
    if (answer.is_blank() && !submission.doubt.empty()) return "in doubt: " + submission.doubt;
    if (answer.kind == Answer::Kind::kWritten) return store_.read(answer.source_id);
    if (answer.kind == Answer::Kind::kInDoubt) return "in doubt: " + answer.doubt;
    return answer.kind == Answer::Kind::kMissing ? "missing" : "untouched";
  }

  Headers headers(const Submission& submission) const {
    return read_headers(submission.answers.at(kTree).headers_id, store_);
  }

  std::map<std::string, std::string> texts(const std::vector<Submission>& submissions) const {
    std::map<std::string, std::string> by_name;
    for (const Submission& one : submissions) by_name[one.student.name] = text(one);
    return by_name;
  }

  ArchiveLimits limits;
  std::vector<std::string> chosen_labs;
  std::vector<std::string> ignored;

 private:
  const fs::path& root() const { return root_.path(); }

  TemporaryFolder root_;
  TextStore store_{root() / "store"};
  std::vector<Lab> labs_ = {lab_with("01-filter", {"1_global", "4_fast"}),
                            lab_with("02-reductions", {"3_tree", "4_warp"}),
                            lab_with("03-cnat", {"4_fast"})};
};

using Texts = std::map<std::string, std::string>;

}  // namespace

TEST_CASE("However a submission is packed and saved, the same text is marked") {
  const Files clean = {{"labs/02-reductions/3_tree.cu", kWork}};
  const std::vector<Files> forms = {
      {{"ann/labs/02-reductions/3_tree.cu", kWork}},
      {{"ann/3_tree.cu", kWork}, {"ann/report.pdf", "%PDF"}},
      {{"ann/homework/final/Lab 2/3_Tree.CU", kWork}},
      {{"ann/3_tree-1.cu", kWork}},
      {{"ann/3_tree (2).cu", kWork}},
      {{"ann/3_tree.cu.txt", kWork}},
      {{"ann/3_tree.cu", "\xEF\xBB\xBFint tree;\r\nint leaf;\r\n"}},
      {{"ann/3_tree.cu", kWork}, {"ann/copy/3_tree.cu", "int tree;\r\nint leaf;\r\n"}},
      {{"ann/3_tree.cu", kWork}, {"ann/labs/02-reductions/3_tree.cu", kSkeleton}},
      {clean[0], {"solutions/02-reductions/3_tree.cu", "ours"}, {".git/3_tree.cu", "old"}},
      {{"ann_3_tree.cu", kWork}},
      {{"ann.zip", zip(clean)}},
      {{"ann.TAR.GZ", tar_gz({{"./labs/02-reductions/3_tree.cu", kWork}})}},
      {{"ann.zip", zip({{"labs\\02-reductions\\3_tree.cu", kWork}})}},
      {{"ann.zip", zip({{"w/3_tree.cu", kWork}, {"__MACOSX/w/._3_tree.cu", {"\0\5", 2}}})}},
      {{"ann.zip", zip({{"wrapper/inner.zip", zip({{"deeper.tgz", tar_gz(clean)}})}})}},
  };
  for (const Files& form : forms) {
    INFO(form.front().first);
    Intake intake;
    const Submission submission = intake.read_one(form);
    CHECK(intake.text(submission) == kWork);
    CHECK(submission.student.name == (form.front() == clean.front() ? "inbox" : "ann"));
    CHECK(intake.text(submission, "02-reductions/4_warp") == "missing");
  }
}

TEST_CASE("One submission is named after the path that was given") {
  Intake intake;
  const Files files = {{"ann/3_tree.cu", kWork}, {"bo.zip", zip({{"wrapper/3_tree.cu", kWork}})}};
  CHECK(intake.texts(intake.read(files, "ann/")) == Texts{{"ann", kWork}});
  CHECK(intake.texts(intake.read(files, "bo.zip")) == Texts{{"bo", kWork}});
  CHECK(intake.texts(intake.read(files, "ann/3_tree.cu")) == Texts{{"student", kWork}});
}

TEST_CASE("A class may mix folders, archives and loose files, inside a wrapper") {
  Intake intake;
  const Files files = {{"class/ann/3_tree.cu", "a"},
                       {"class/Zoë Ng.zip", zip({{"Übung/3_tree.cu", "z"}})},
                       {"class/cy-3_tree.cu", "c"},
                       {"class/dee/notes.txt", ""},
                       {"class/eve/3_tree.cu", "// TODO\r\n"},
                       {"class/roster.csv", ""}};
  const Texts expected = {
      {"ann", "a"}, {"Zoë Ng", "z"}, {"cy", "c"}, {"dee", "missing"}, {"eve", "untouched"}};
  CHECK(intake.texts(intake.read(files, "class")) == expected);
  CHECK(intake.ignored == std::vector<std::string>{"roster.csv"});
  CHECK(intake.texts(intake.read({{"all.zip", zip(files)}}, "all.zip")) == expected);
}

TEST_CASE("A Canvas download") {
  Intake intake;
  const std::string download =
      zip({{"doejane_LATE_123_456_3_tree-1.cu", "jane"},
           {"doejane_LATE_123_457_4_warp.cu", "warp"},
           {"doejane_999_458_3_tree.cu", "namesake"},
           {"müller_jo_77_500_lab-1.tar.gz", tar_gz({{"3_tree.cu", "jo"}})},
           {"roeann_88_501_essay.pdf", ""},
           {"LATE_anon_x7Yz2_502_3_tree.cu", "anonymous"}});
  const std::vector<Submission> all = intake.read({{"s.zip", download}}, "s.zip");
  std::vector<std::string> rows;
  for (const Submission& one : all) {
    const Student& student = one.student;
    rows.push_back(student.name + " " + student.id + (student.late ? " late " : " ") +
                   intake.text(one));
  }
  CHECK(rows == std::vector<std::string>{"anon_x7Yz2  late anonymous", "doejane 123 late jane",
                                         "doejane 999 namesake", "müller_jo 77 jo",
                                         "roeann 88 missing"});
  CHECK(intake.text(all.at(1), "02-reductions/4_warp") == "warp");
}

TEST_CASE("A Moodle download") {
  Intake intake;
  const std::vector<Submission> all = intake.read({
      {"Ann Roe_11_assignsubmission_file/3_tree.cu", "a"},
      {"Ann Roe_11_assignsubmission_onlinetext/onlinetext.html", ""},
      {"José Díaz_12_assignsubmission_file_/work.zip", zip({{"3_tree.cu", "j"}})},
      {"Li Wei_13_assignsubmission_file_3_tree.cu", "l"},
      {"Participant_14_assignsubmission_file/3_tree.cu", "p"},
  });
  CHECK(intake.texts(all) ==
        Texts{{"Ann Roe", "a"}, {"José Díaz", "j"}, {"Li Wei", "l"}, {"Participant 14", "p"}});
  CHECK(all.at(1).student.id == "12");
  CHECK(all.at(1).student.platform == Platform::kMoodle);
}

TEST_CASE("Two different files for one exercise are both named, and neither is chosen") {
  Intake intake;
  const Submission ann = intake.read_one(
      {{"3_tree.cu", "new"}, {"old/3_TREE-1.cu", "old"}, {"4_warp.cu", "w"}, {"tree.cu", "t"}});
  CHECK_THAT(intake.text(ann), mentions("in doubt: Different files"));
  CHECK_THAT(intake.text(ann), mentions("inbox/3_tree.cu and inbox/old/3_TREE-1.cu"));
  CHECK(intake.text(ann, "02-reductions/4_warp") == "w");
  CHECK(ann.strays == std::vector<std::string>{"inbox/tree.cu"});
}

TEST_CASE("A name that two labs share") {
  Intake intake;
  const auto texts_of = [&](const Files& files) {
    const Submission ann = intake.read_one(files);
    return std::pair(intake.text(ann, "01-filter/4_fast"), intake.text(ann, "03-cnat/4_fast"));
  };
  const std::string cnat = "#include \"cnat.hpp\"\n";
  using Pair = std::pair<std::string, std::string>;
  SECTION("is told by its folder") {
    CHECK(texts_of({{"Lab1/4_fast.cu", "f"}, {"cnat/4_fast.cu", "c"}}) == Pair("f", "c"));
  }
  SECTION("or by its header, even when only the other lab is graded") {
    intake.chosen_labs = {"01-filter"};
    CHECK(texts_of({{"4_fast.cu", cnat}}) == Pair("missing", cnat));
  }
  SECTION("or by the lab being graded") {
    intake.chosen_labs = {"01-filter"};
    CHECK(texts_of({{"4_fast.cu", "f"}}) == Pair("f", "missing"));
  }
  SECTION("and is otherwise in doubt") {
    CHECK_THAT(texts_of({{"4_fast.cu", "f"}}).first, mentions("could belong to several labs"));
  }
}

TEST_CASE("What cannot be read is in doubt, with the cause, and costs its owner alone") {
  const std::string whole = tar_gz({{"3_tree.cu", kWork}});
  std::string nested = zip({{"3_tree.cu", kWork}});
  for (int depth = 0; depth < 4; ++depth) nested = zip({{"again.zip", nested}});
  const std::string third(kMebibyte * 3 / 2, 'x');
  const std::string padded = zip({{"padding", third}});

  const std::vector<std::pair<Files::value_type, std::string>> faults = {
      {{"bad.zip", "not an archive"}, "bad.zip cannot be read as an archive"},
      {{"bad.tgz", whole.substr(0, 60)}, "bad.tgz cannot be read as an archive"},
      {{"bad.zip", zip({{"../3_tree.cu", kWork}})}, "leaves its folder"},
      {{"bad.tgz", tar_gz({{"/tmp/3_tree.cu", kWork}})}, "leaves its folder"},
      {{"bad.zip", zip({{"a", third}, {"b", third}, {"c", third}})}, "more than 4 MiB"},
      {{"bad.zip", zip({{"a.zip", padded}, {"b.zip", padded}, {"c.zip", padded}})}, "4 MiB"},
      {{"bad.zip", zip(Files(51, {"empty", ""}))}, "more than 50 files"},
      {{"bad.zip", nested}, "nested in too many"},
      {{"bad/3_tree.cu", third}, "larger than 1 MiB"},
      {{"bad/3_tree.cu", {"\xFF\xFEi\0n\0t\0", 8}}, "UTF-16"},
  };
  for (const auto& fault : faults) {
    Intake intake;
    intake.limits = {.bytes = 4 * kMebibyte, .members = 50};
    const Files files = {{"ann/3_tree.cu", kWork}, fault.first};
    for (const auto& all :
         {intake.read(files), intake.read({{"all.zip", zip(files)}}, "all.zip")}) {
      CHECK(intake.texts(all).at("ann") == kWork);
      CHECK_THAT(intake.texts(all).at("bad"), mentions("in doubt"));
      CHECK_THAT(intake.texts(all).at("bad"), mentions(fault.second));
    }
  }
}

TEST_CASE("Links are not followed") {
  Intake intake;
  write_files(intake.inbox(), {{"ann/3_tree.cu", kWork}, {"bo/notes.txt", ""}});
  fs::create_symlink("../ann/3_tree.cu", intake.inbox() / "bo/3_tree.cu");
  fs::create_symlink("ann", intake.inbox() / "cy");
  const Texts texts = intake.texts(intake.read({}));
  CHECK_THAT(texts.at("bo"), mentions("bo/3_tree.cu is a link"));
  CHECK_THAT(texts.at("cy"), mentions("cy is a link"));
}

TEST_CASE("Results inside the class's folder are not taken for a student") {
  Intake intake;
  const Files files = {{"ann/3_tree.cu", "a"}, {"bo/3_tree.cu", "b"}, {"out/.warpbook/seed", "1"}};
  CHECK(intake.texts(intake.read(files)) == Texts{{"ann", "a"}, {"bo", "b"}});
}

TEST_CASE("An answer takes along the headers of its own that it includes, and no given one") {
  Intake intake;
  const Submission ann =
      intake.read_one({{"ann/labs/02-reductions/3_tree.cu",
                        "#include \"scan.cuh\"\n#include \"util\\Sums.cuh\"\n#include "
                        "\"cnat.hpp\"\n#include <vector>\n"},
                       {"ann/labs/02-reductions/scan.cuh", "changed"},
                       {"ann/labs/02-reductions/cnat.hpp", "// caf\xE9\r\n"},
                       {"ann/labs/02-reductions/unused.h", {"\0", 1}},
                       {"ann/labs/02-reductions/util/sums.cuh", "#include \"../../all.h\"\n"},
                       {"ann/labs/all.h", "#include \"02-reductions/util/sums.cuh\"\n"}});
  CHECK(intake.text(ann) ==
        "#include \"scan.cuh\"\n#include \"sums.cuh\"\n#include \"cnat.hpp\"\n#include <vector>\n");
  CHECK(intake.headers(ann) == Headers{{"all.h", "#include \"sums.cuh\"\n"},
                                       {"cnat.hpp", "// caf\xE9\n"},
                                       {"sums.cuh", "#include \"all.h\"\n"}});
  CHECK(ann.doubt.empty());
}

TEST_CASE("A header is found under the name that a platform gave it, or its doubt is told") {
  Intake intake;
  const std::string source = "#include \"sums.cuh\"\n";
  const std::vector<Submission> all = intake.read({{"ann_11_901_3_tree-1.cu", source},
                                                   {"ann_11_902_sums-1.cuh", "ann's"},
                                                   {"bo_12_903_3_tree.cu", source},
                                                   {"bo_12_904_sums-1.cuh", "one"},
                                                   {"bo_12_905_sums-2.cuh", "another"},
                                                   {"cy_13_906_3_tree.cu", source},
                                                   {"cy_13_907_sums.cuh", {"a\0", 2}},
                                                   {"di_14_908_3_tree.cu", source}});
  REQUIRE(all.size() == 4);
  CHECK(intake.headers(all[0]) == Headers{{"sums-1.cuh", "ann's"}});
  CHECK_THAT(intake.text(all[1]), mentions("in doubt") && mentions("sums-1.cuh or sums-2.cuh"));
  CHECK_THAT(intake.text(all[2]), mentions("in doubt") && mentions("UTF-16"));
  CHECK(all[3].answers.at(kTree).missing_headers == std::vector<std::string>{"sums.cuh"});
}

}  // namespace warpbook::grader
