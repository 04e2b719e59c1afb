// grader/grade as an instructor runs it, with the real compiler and judges.
#include <chrono>
#include <thread>

#include "desk.hpp"
#include "intake/answers.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using nlohmann::json;
using testing::mentions;

const std::string kLab = "02-reductions";

std::string solution(const std::string& exercise) {
  return read_text(top_folder() / "solutions" / kLab / (exercise + ".cu"));
}

void kill_after_first_verdict(const Command& command, const fs::path& verdicts) {
  Process grader(command);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
  while (!fs::exists(verdicts) || fs::is_empty(verdicts)) {
    if (std::chrono::steady_clock::now() > deadline) FAIL(grader.output());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

// Each lab's own tests require that its solutions pass, so two labs are enough here.
TEST_CASE("The reference solutions score 100%", "[compiles]") {
  const Desk desk;
  const TemporaryFolder copy;
  fs::copy(top_folder() / "solutions", copy.path() / "solutions", fs::copy_options::recursive);
  // It would be a second answer to the same exercise.
  fs::remove_all(copy.path() / "solutions/01-constant-filter/tuned");
  desk.grade({copy.path() / "solutions", "--out=out", "--lab=1", "--lab=2"});
  double points = 0;
  for (const Lab& lab : find_labs(top_folder())) {
    if (lab.name > kLab) break;
    for (const Exercise& exercise : lab.exercises) {
      const json test = desk.test("solutions", full_name(lab, exercise));
      INFO(test.dump(2));
      CHECK(test.value("score", -1.0) == exercise.points);
      points += exercise.points;
    }
  }
  CHECK(desk.results("solutions").at("score") == points);
  CHECK_THAT(desk.read("out/gradebook.csv"), mentions(",100,no,"));
}

TEST_CASE("The skeletons score 0, and are not compiled") {
  const Desk desk;
  desk.grade({top_folder() / "build/skeletons", "--out", "out", "--student", "new"});
  const json results = desk.results("new");
  CHECK(results.at("score") == 0);
  for (const json& test : results.at("tests")) {
    CHECK(test.at("extra_data").at("status") == "not-started");
  }
  CHECK(fs::is_empty(desk.path() / "out/.warpbook/verdicts"));
}

TEST_CASE("What `make submit` packs is what the grader reads") {
  const Desk desk;
  desk.put({{"labs/" + kLab + "/lab.toml", ""}, {"labs/" + kLab + "/3_tree.cu", {"\0", 1}}});
  fs::create_directory(desk.path() / "grader");
  fs::copy_file(top_folder() / "grader/submit", desk.path() / "grader/submit");
  REQUIRE(run_process({{desk.path() / "grader/submit", kLab}}).succeeded());
  desk.grade({"build/" + kLab + ".tar.gz", "--out", "out", "--student", "ann"});
  CHECK_THAT(desk.read("out/ann/feedback.txt"), mentions("labs/" + kLab + "/3_tree.cu holds zero"));
}

TEST_CASE("`make answers` writes every question, and what `make submit` packs of it is shown") {
  const Syllabus syllabus = read_syllabus(top_folder());
  const Desk desk;
  for (const Lab& lab : syllabus.labs) {
    const fs::path home = fs::path("labs") / lab.name;
    const NumberedTexts& questions = syllabus.questions.at(lab.name);
    if (questions.empty()) continue;
    desk.put({{home / "README.md", read_text(home / "README.md")}, {home / "lab.toml", ""}});
    const Command start{{top_folder() / "common/make/start-answers", lab.name}, {}, desk.path()};
    REQUIRE(run_process(start).succeeded());
    const std::string blank = desk.read(home / "answers.md");
    CAPTURE(lab.name);
    CHECK(written_answers_in(blank, questions).empty());
    CHECK(model_answers_of(top_folder(), lab.name).contains(questions.rbegin()->first));
    desk.put({{home / "answers.md", blank + "Because.\r\n"}});
    run_process(start);
    CHECK(written_answers_in(desk.read(home / "answers.md"), questions) ==
          NumberedTexts{{questions.rbegin()->first, "Because."}});
  }
  fs::create_directory(desk.path() / "grader");
  fs::copy_file(top_folder() / "grader/submit", desk.path() / "grader/submit");
  REQUIRE(run_process({{desk.path() / "grader/submit", kLab}}).succeeded());
  desk.grade({"build/" + kLab + ".tar.gz", "--out=out", "--student=ann"});
  CHECK_THAT(desk.read("out/ann/feedback.html"), mentions("Because.") && !mentions("Model answer"));
  CHECK_THAT(desk.read("out/instructor/students/ann.html"), mentions("It is worth it when"));
}

TEST_CASE("The autograder stops before Gradescope does, and keeps what it has", "[compiles]") {
  const Desk desk;
  const std::string grade = "#!/bin/sh\nexec " +
                            quoted_for_shell(top_folder() / "build/bin/grade") +
                            " --isolation=none \"$@\"\n";
  desk.put({{"bin/grade", grade},
            {"source/labs", kLab + "\n"},
            {"source/seconds", "600\n"},
            {"source/course.toml", "limits.seconds = 600\n"},
            {"submission/3_tree.cu", solution("3_tree")},
            {"submission/4_warp.cu",
             solution("4_warp") +
                 "int forever = [] { for (volatile int on = 1; on;) {} return 0; }();\n"},
            {"results/results.json", "{}"}});
  fs::permissions(desk.path() / "bin/grade", fs::perms::owner_all);
  // In place of the clock, this ends the grader once it has given its first mark.
  desk.put({{"bin/timeout", R"(#!/bin/bash
      shift 2; "$@" & until grep -qs '"passed"' "$AUTOGRADER/results/results.json"; do sleep 0.1; done
      kill $!; exit 124)"}});
  fs::permissions(desk.path() / "bin/timeout", fs::perms::owner_all);
  const Ending ending = run_process(
      {{top_folder() / "grader/package/run_autograder"},
       {"AUTOGRADER=" + desk.path().string(), "GRADE=" + (desk.path() / "bin/grade").string(),
        "TMPDIR=" + desk.path().string(),
        "PATH=" + (desk.path() / "bin:").string() + environment_variable("PATH")}},
      {.wall_seconds = 600});
  INFO(ending.output);
  CHECK(ending.succeeded());
  const json results = json::parse(desk.read("results/results.json"));
  CHECK(results.at("score") == 20);
  CHECK(results.at("output").get<std::string>().starts_with("NEEDS REVIEW"));
}

TEST_CASE("An autograder that would not fit its container is refused when it is packed",
          "[compiles]") {
  const Desk desk;
  desk.put({{"course.toml", ""}});
  const fs::path zip = desk.path() / "autograder.zip";
  const Ending ending =
      run_process({{"grader/package/gradescope", zip, "nvcc", "", "1"}, {"MEMORY=100"}});
  CHECK_THAT(ending.output, mentions("does not fit") && mentions("MEMORY="));
  CHECK_FALSE(fs::exists(zip));
}

TEST_CASE("A student's own header is packed and used, and one that is left out is no zero",
          "[compiles]") {
  const Desk desk;
  const std::string home = "labs/" + kLab + "/";
  const std::string answer = "#include \"../mine/all.cuh\"\n" +
                             replaced(solution("3_tree"), "__syncthreads();", "BARRIER");
  desk.put({{home + "lab.toml", ""},
            {home + "3_tree.cu", answer},
            {home + "reductions.hpp", "changed"},
            {home + ".skeletons/3_tree.cu", "#include \"reductions.hpp\"\n"},
            {"labs/mine/all.cuh", "  #  include \"barrier.h\"\r\n"},
            {"labs/mine/barrier.h", "#define BARRIER __syncthreads();\n"},
            {"class/bo/3_tree.cu", answer}});
  fs::create_directory(desk.path() / "grader");
  fs::copy_file(top_folder() / "grader/submit", desk.path() / "grader/submit");
  const Ending packed = run_process({{desk.path() / "grader/submit", kLab}});
  CHECK_THAT(packed.output, mentions("labs/mine/barrier.h") && !mentions("reductions.hpp"));
  fs::rename(desk.path() / "build" / (kLab + ".tar.gz"), desk.path() / "class/ann.tar.gz");

  desk.grade({"class", "--out=out"});
  CHECK(desk.test("ann", kLab + "/3_tree").at("score") == 20);
  CHECK_FALSE(desk.test("bo", kLab + "/3_tree").contains("score"));
  CHECK_THAT(desk.read("out/bo/feedback.txt"), mentions("all.cuh, which was not handed in"));
}

TEST_CASE("A run that is killed and started again gives an unbroken run's files", "[compiles]") {
  const Desk desk;
  desk.put({{"class/ann/3_tree.cu", solution("3_tree")},
            {"class/bo/3_tree.cu", "#include \"mine.hpp\"\n"},
            {"class/cy/4_warp.cu", solution("4_warp")},
            {"class/damaged.zip", "cut short"}});
  const std::vector<std::string> arguments = {"class", "--out=out", "--seed=5", "--jobs=1"};
  kill_after_first_verdict(desk.command(arguments), desk.path() / "out/.warpbook/verdicts");
  CHECK_THAT(desk.grade(arguments), mentions("done already"));
  desk.grade({"class", "--out=unbroken", "--seed=5"});
  for (const std::string file : {"gradebook.csv", "report.html", "bo/results.json"}) {
    CHECK(desk.read("out/" + file) == desk.read("unbroken/" + file));
  }
  CHECK_THAT(desk.read("out/gradebook.csv"), mentions("damaged.zip cannot be read as an archive"));
  CHECK_THAT(desk.read("out/bo/feedback.txt"), mentions("mine.hpp, which was not handed in"));

  Command without_compiler = desk.command(arguments);
  without_compiler.environment.emplace_back("NVCC_APPEND_FLAGS=--out-of-order");
  CHECK_THAT(run_process(without_compiler).output, mentions("Marks that this run changed: 0."));
  CHECK(desk.read("out/bo/results.json") == desk.read("unbroken/bo/results.json"));
}

TEST_CASE("A compiler that fails in the sandbox stops the run, and gives no mark", "[compiles]") {
  if (best_isolation() == "none") return testing::skip("no kind of isolation works here");
  const Desk desk;
  desk.put({{"class/dee/3_tree.cu", "// new\n"}, {"class/eve/3_tree.cu", "// other\n"}});
  Command without_compiler = desk.command({"class", "--out=out"});
  without_compiler.environment.emplace_back("NVCC_APPEND_FLAGS=--out-of-order");
  CHECK_THAT(run_process(without_compiler).output, mentions("even a skeleton fails"));
  CHECK_FALSE(fs::exists(desk.path() / "out/dee"));
}

TEST_CASE("The installed grader and warpsim work from any folder", "[compiles]") {
  const Desk desk;
  const fs::path prefix = desk.path() / "tools";
  const Command install{{top_folder() / "grader/package/install", prefix, kLab}};
  desk.put({{"tools/bin/grade", "the instructor's own script"}});
  CHECK_THAT(run_process(install).output, mentions("is not Warpbook's"));
  fs::remove(prefix / "bin/grade");
  REQUIRE(run_process(install).succeeded());
  REQUIRE(run_process(install).succeeded());
  CHECK(fs::status(prefix / "lib/warpbook/solutions").permissions() == fs::perms::owner_all);
  CHECK_FALSE(fs::exists(prefix / "lib/warpbook/labs" / kLab / "3_tree.cu"));

  desk.put({{"ann/3_tree.cu", solution("3_tree")}});
  Command grade = desk.command({"ann", "--out=out", "--student=ann", "--results-file=copy.json"});
  grade.arguments.front() = prefix / "bin/grade";
  for (const std::string tool : {"make", "apt-get", "micromamba", "conda"}) {
    desk.put({{"spies/" + tool, "#!/bin/sh\ntouch \"$0.was-run\"\n"}});
    fs::permissions(desk.path() / "spies" / tool, fs::perms::all);
  }
  grade.environment.push_back("PATH=" + (desk.path() / "spies:").string() +
                              environment_variable("PATH"));
  desk.put({{"sheet.csv", "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann,,110\n"}});
  grade.arguments.emplace_back("--worksheet=sheet.csv");
  const Ending ending = run_process(grade);
  INFO(ending.output);
  CHECK_THAT(desk.read("out/moodle.csv"), mentions("Ann,22.00,110"));
  CHECK(std::distance(fs::directory_iterator(desk.path() / "spies"), {}) == 4);
  CHECK(desk.test("ann", kLab + "/3_tree").at("status") == "passed");
  CHECK(desk.read("copy.json") == desk.read("out/ann/results.json"));

  // Also when a blank submission leaves the earlier work in place.
  fs::remove(desk.path() / "copy.json");
  desk.put({{"ann/3_tree.cu", read_text(top_folder() / "build/skeletons" / kLab / "3_tree.cu")}});
  run_process(grade);
  CHECK(desk.read("copy.json") == desk.read("out/ann/results.json"));

  desk.put({{"overrun.cu", R"(__global__ void set(int* p) { p[threadIdx.x] = 1; }
                              int main() { int* p; cudaMalloc(&p, 4); set<<<1, 2>>>(p); })"}});
  const Command warpsim{{prefix / "bin/warpsim", "overrun.cu"}, {}, desk.path()};
  CHECK_THAT(run_process(warpsim).output, mentions("out-of-bounds"));
}

TEST_CASE("An array of tasks marks every job between them", "[compiles]") {
  const Desk desk;
  desk.put({{"class/solved/3_tree.cu", solution("3_tree")}});
  for (char name = 'a'; name < 'i'; ++name) {
    const std::string student(1, name);
    desk.put({{"class/" + student + "_3_tree.cu", "#include \"lost_by_" + student + "\"\n"}});
  }
  Command command = desk.command({"class", "--out", "out", "--slurm"});
  command.environment.push_back("PATH=" + (top_folder() / "grader/tests:").string() +
                                environment_variable("PATH"));
  const std::string output = run_process(command).output;
  CHECK_THAT(output, mentions("Submitted 2 tasks"));
  CHECK_THAT(output, mentions("9/9"));
  CHECK(desk.test("solved", kLab + "/3_tree").at("status") == "passed");
  CHECK_THAT(desk.read("out/h/feedback.txt"), mentions("lost_by_h"));
}

TEST_CASE("A mistaken command fails at once, names its cause, and touches nothing") {
  const Desk desk;
  desk.put({{"ann/3_tree.cu", "work"}, {"notes.txt", ""}, {"fast.toml", "speed.share = 0.1"}});
  const auto refusal = [&](const std::vector<std::string>& arguments) {
    const Ending ending = run_process(desk.command(arguments));
    CHECK_FALSE(ending.succeeded());
    return ending.output;
  };
  CHECK_THAT(refusal({"nobody", "--out", "out"}), mentions("nobody"));
  CHECK_THAT(refusal({"ann", "--out", "out", "--lab", "99"}), mentions("There is no lab \"99\""));
  CHECK_THAT(refusal({"notes.txt", "--out", "out"}), mentions("not a folder, an archive"));
  CHECK_THAT(refusal({"ann", "--out", "out", "--settings", "fast.toml"}), mentions("for speed"));
  CHECK_THAT(refusal({"ann", "--out", "ann"}), mentions("did not write"));
  CHECK_FALSE(fs::exists(desk.path() / "out/gradebook.csv"));
  CHECK(desk.read("ann/3_tree.cu") == "work");
}

}  // namespace warpbook::grader
