// What users made with the first release still works. released/README.md lists the files.
#include <nlohmann/json.hpp>

#include "course/lab.hpp"
#include "system/text.hpp"
#include "workbook_copy.hpp"

namespace warpbook {
namespace {

using testing::mentions;

fs::path released(const fs::path& name) {
  return top_folder() / "common/tests/released" / name;
}

std::string output_of(const Command& command) {
  const Ending ending = run_process(command);
  INFO(ending.output);
  REQUIRE(ending.succeeded());
  return ending.output;
}

}  // namespace

TEST_CASE("a lab in the flat layout works unchanged") {
  const WorkbookCopy copy;
  // Its number must be free, whatever a teacher has added to this checkout.
  for (const Lab& lab : find_labs(copy.top)) {
    if (lab.name < "07") continue;
    for (const char* side : {"labs", "solutions"}) fs::remove_all(copy.top / side / lab.name);
  }
  fs::copy(released("flat-lab"), copy.top, fs::copy_options::recursive);
  copy.made("", {"skeletons"});
  CHECK_THAT(copy.made("labs/07-halves", {"run", "SOLUTION=1"}), mentions("passed         10/10"));
  CHECK_THAT(copy.made("labs/07-halves", {"run"}), mentions("not started"));
  copy.made("", {"mistakes", "LAB=halves"});
}

TEST_CASE("an answer that names headers by their flat paths gets full marks") {
  const TemporaryFolder work;
  const std::string verdict =
      output_of({{judge_of("06-pipeline"), "mark", "--exercise=3", "--backend=sim", "--source",
                  released("answers/3_decode.cu"), "--work", work.path()}});
  CHECK(nlohmann::json::parse(verdict).at("share") == 1);
}

TEST_CASE("compressed files of the first release open whole") {
  using Names = std::pair<std::string, std::string>;
  const auto [compressed, plain] =
      GENERATE(Names{"03-cnat.cnat", "03-cnat.npy"}, Names{"04-bitmap.wah", "04-bitmap.bin"},
               Names{"05-ans.ans", "05-ans.bin"}, Names{"06-pipeline.grad", "06-pipeline.npy"});
  const TemporaryFolder folder;
  const fs::path input = released("files") / compressed;
  output_of({{judge_of(input.stem()), "decompress", "--solution=1", "--input", input, "--output",
              folder.path() / plain}});
  CHECK(read_bytes(folder.path() / plain) == read_bytes(released("files") / plain));
}

TEST_CASE("settings and results of the first release give the same gradebook again") {
  const TemporaryFolder folder;
  output_of({{"tar", "-xf", released("results.tar.gz"), "-C", folder.path()}});
  const fs::path gradebook = folder.path() / "results/gradebook.csv";
  const std::string before = read_text(gradebook);
  fs::remove(gradebook);
  const std::string printed =
      output_of({{"grader/grade", released("class"), "--settings", released("course.toml"), "--out",
                  gradebook.parent_path(), "--isolation=none", "--backend=sim"}});
  CHECK_THAT(printed, !mentions("was edited"));
  CHECK(read_text(gradebook) == before);
}

TEST_CASE(
    "a results folder of the first release keeps every hand mark, with or without its files") {
  const TemporaryFolder folder;
  output_of({{"tar", "-xf", released("canvas.tar.gz"), "-C", folder.path()}});
  const fs::path results = folder.path() / "results";
  const auto sheets = [&] {
    // The notes give the words of the library that reads archives.
    return output_of({{"cut", "-d,", "-f1-11", results / "gradebook.csv", results / "canvas.csv"}});
  };
  const auto grade = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {top_folder() / "grader/grade", "--out=results", "--isolation=none",
                                 "--backend=sim"});
    return output_of({.arguments = words, .folder = folder.path()});
  };
  const std::string before = sheets();
  for (const fs::path& source : fs::directory_iterator(results / ".warpbook/sources")) {
    CHECK(digest(read_text(source)) == source.filename());
  }
  grade({});
  CHECK(sheets() == before);
  CHECK_THAT(grade({"download"}), mentions("Marks that this run changed: 0."));
  CHECK(sheets() == before);
  CHECK_THAT(grade({"download", "--settings=course.toml"}), !mentions("Warning"));
  CHECK(sheets() == before);
}

TEST_CASE("warpsim's report has every field that it had in the first release") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "report.json";
  run_process({{"build/bin/warpsim", "--json", file, released("warpsim/copy.cu")}});
  const nlohmann::json now = nlohmann::json::parse(read_text(file)).flatten();
  const nlohmann::json then =
      nlohmann::json::parse(read_text(released("warpsim/report.json"))).flatten();
  for (const auto& field : then.items()) {
    CAPTURE(field.key());
    REQUIRE(now.contains(field.key()));
    CHECK(now.at(field.key()).type() == field.value().type());
  }
}

}  // namespace warpbook
