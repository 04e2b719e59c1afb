// What goes into a handout, and what must not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "tests/packing/package.hpp"
#include "tests/workflows/workbook_copy.hpp"

namespace warpbook::testing {
namespace {

// What the handout rightly shows of a solution. A tuned one may repeat any of its lab's skeletons.
std::string skeleton_text(const fs::path& solution) {
  const fs::path cut = "build/skeletons" / solution.lexically_relative("solutions");
  if (cut.parent_path().filename() != "tuned") return fs::exists(cut) ? read_text(cut) : "";
  std::string all;
  for (const fs::path& file : files_under(cut.parent_path().parent_path())) all += read_text(file);
  return all;
}

// The lines of a solution that its skeleton lacks, and that are long enough to be its own.
std::set<std::string> secret_lines(const fs::path& solution) {
  constexpr size_t kTelling = 30;
  const std::string skeleton = skeleton_text(solution);
  std::istringstream text(read_text(solution));
  std::set<std::string> lines;
  for (std::string line; std::getline(text >> std::ws, line);) {
    const bool is_shown = line.starts_with("//>") || line.starts_with("#include") ||
                          skeleton.find(line) != std::string::npos;
    if (line.size() >= kTelling && !is_shown) lines.insert(line);
  }
  return lines;
}

// For each file, those of the lines that it holds, joined. grep searches for them all in one pass.
std::map<std::string, std::string> find_quotes(const std::set<std::string>& lines,
                                               const Unpacked& handout) {
  const TemporaryFolder scratch;
  write_file(scratch.path() / "lines", fmt::format("{}\n", fmt::join(lines, "\n")));
  const Ending search = handout.run(
      {"sh", "-c", "LC_ALL=C grep --recursive --text --only-matching -F --file=\"$0\" >\"$1\"",
       scratch.path() / "lines", scratch.path() / "found"});
  REQUIRE(search.succeeded());
  std::istringstream found(read_text(scratch.path() / "found"));
  std::map<std::string, std::string> quotes;
  for (std::string quote; std::getline(found, quote);) {
    quotes[quote.substr(0, quote.find(':'))] += quote + "\n";
  }
  return quotes;
}

size_t count_in(const std::string& text, const std::set<std::string>& lines) {
  return std::ranges::count_if(
      lines, [&](const std::string& line) { return text.find(line) != std::string::npos; });
}

}  // namespace

TEST_CASE("the handout holds no solution, answer or known mistake, even in its programs") {
  const Unpacked handout(whole_handout());
  std::set<std::string> forbidden;
  for (const char* folder : {"solutions", "build/slides/instructor"}) {
    if (!fs::exists(folder)) continue;
    for (const fs::path& file : files_under(folder)) forbidden.insert(read_text(file));
  }
  for (const fs::path& file : files_under(handout.top())) {
    INFO(file);
    CHECK_FALSE(forbidden.contains(read_text(file)));
    CHECK_THAT(file.lexically_relative(handout.top()).string(),
               !mentions("solutions") && !mentions("ANSWERS") && !mentions("mistakes"));
  }
  handout.check_links();

  // Two lines in a program show that the search would find a solution there.
  const std::set<std::string> known{"BACKEND=gpu cannot work", "no NVIDIA driver is installed"};
  std::set<std::string> wanted = known;
  std::map<fs::path, std::set<std::string>> secrets;
  for (const fs::path& solution : files_under("solutions")) {
    if (solution.extension() != ".cu" && solution.extension() != ".cuh") continue;
    secrets[solution] = secret_lines(solution);
    wanted.insert(secrets[solution].begin(), secrets[solution].end());
  }
  std::map<std::string, std::string> quotes = find_quotes(wanted, handout);
  REQUIRE(count_in(quotes["prebuilt/programs/labs/02-reductions/judge"], known) == 2);

  // A hint may quote a few lines, and a copy under another name would quote most.
  for (const auto& [solution, lines] : secrets) {
    for (const auto& [file, text] : quotes) {
      const size_t quoted = count_in(text, lines);
      if (quoted <= std::max<size_t>(3, lines.size() / 3)) continue;
      FAIL_CHECK(file << " has " << quoted << " lines of " << solution);
    }
  }
}

TEST_CASE("a handout has the slides of its own labs, or says why it has none") {
  const Archive archive("pack-handout", "2");
  const Unpacked handout(archive);
  CHECK_FALSE(fs::exists(handout.top() / "labs/01-constant-filter"));
  CHECK_FALSE(fs::exists(handout.top() / "prebuilt/programs/labs/01-constant-filter"));
  CHECK_FALSE(fs::exists(handout.top() / "slides/01-constant-filter.pdf"));
  const bool says_none = archive.packing.output.find("has no slides") != std::string::npos;
  CHECK(fs::exists(handout.top() / "slides/02-reductions.pdf") != says_none);
  CHECK_THAT(archive.packing.output, mentions("programs fit") && mentions("this machine's own"));
}

TEST_CASE("a lab in the flat layout is packed alone, unless it uses an earlier one") {
  const WorkbookCopy copy;
  for (const char* name : {"LICENSE", ".devcontainer", ".gitignore", ".clang-format"}) {
    fs::copy(name, copy.top / name);
  }
  fs::copy("common/tests/released/flat-lab", copy.top, fs::copy_options::recursive);
  CHECK_THAT(copy.make("", {"handout", "LABS=3 07-halves", "PORTABLE=0"}).output,
             mentions("07-halves builds on 02-reductions 04-bitmap."));

  copy.made("", {"new-lab", "NAME=99-flat"});
  const fs::path lab = copy.top / "labs/99-flat";
  fs::copy(lab / "judge", lab, fs::copy_options::recursive);
  fs::remove_all(lab / "judge");
  fs::remove_all(copy.top / "labs/07-halves");
  copy.made("", {"handout", "LABS=99", "PORTABLE=0"});
  output_of(run_process(
      {.arguments = {"tar", "-xf", "warpbook-handout.tar.gz"}, .folder = copy.top / "build"}));
  CHECK_FALSE(fs::exists(copy.top / "build/warpbook/labs/01-constant-filter"));
  CHECK_THAT(copy.made("build/warpbook/labs/99-flat", {"run"}),
             mentions("not started") && !mentions("do not fit"));
}

TEST_CASE("a handout of an unknown lab, or of one without those it builds on, is refused") {
  const Archive unknown("pack-handout", "1, nine");
  CHECK_THAT(unknown.packing.output, mentions("there is no lab 'nine'"));
  CHECK(fs::is_empty(unknown.scratch.path()));
  CHECK_THAT(Archive("pack-handout", "2 3 pipeline").packing.output,
             mentions("06-pipeline builds on 04-bitmap 05-ans."));
}

}  // namespace warpbook::testing
