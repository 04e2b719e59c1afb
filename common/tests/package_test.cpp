// What leaves the repository: the handout, the source package and the manual's links.
#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "course/lab.hpp"
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  return files;
}

// Runs one of the packing scripts, and unpacks what it made.
struct Package {
  explicit Package(const std::string& script, const std::string& labs = "") {
    const fs::path archive = scratch.path() / "package.tar.gz";
    packing = run_process({.arguments = {"common/make/" + script, archive, labs}});
    if (!packing.succeeded()) return;
    REQUIRE(run_process({.arguments = {"tar", "-xf", archive, "-C", scratch.path()}}).succeeded());
  }

  Ending make(const std::string& folder, std::vector<std::string> words) const {
    words.insert(words.begin(), "make");
    return run_process({.arguments = words, .environment = {"MAKEFLAGS="}, .folder = top / folder});
  }

  TemporaryFolder scratch;
  fs::path top = scratch.path() / "warpbook";
  Ending packing;
};

// The lines of a solution that its skeleton lacks, and that are long enough to be its own.
std::set<std::string> secret_lines(const fs::path& solution) {
  constexpr size_t kTelling = 30;
  const std::string skeleton =
      read_text("build/skeletons" / solution.lexically_relative("solutions"));
  std::istringstream text(read_text(solution));
  std::set<std::string> lines;
  for (std::string line; std::getline(text >> std::ws, line);) {
    const bool is_shown = line.starts_with("//>") || skeleton.find(line) != std::string::npos;
    if (line.size() >= kTelling && !is_shown) lines.insert(line);
  }
  return lines;
}

void check_links(const fs::path& top) {
  const std::regex link(R"(\]\(([^)#:]+)(#[^)]*)?\))");
  for (const fs::path& page : files_under(top)) {
    if (page.extension() != ".md") continue;
    const std::string text = read_text(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      INFO(page.lexically_relative(top).string() << " links to " << match->str(1));
      CHECK(fs::exists(page.parent_path() / match->str(1)));
    }
  }
}

}  // namespace

TEST_CASE("the handout holds no solution, answer or known mistake") {
  const Package handout("pack-handout");
  INFO(handout.packing.output);
  REQUIRE(handout.packing.succeeded());

  std::set<std::string> forbidden;
  for (const char* folder : {"solutions", "build/slides/instructor"}) {
    for (const fs::path& file : files_under(folder)) forbidden.insert(read_text(file));
  }
  std::map<fs::path, std::string> texts;
  for (const fs::path& file : files_under(handout.top)) {
    INFO(file);
    CHECK_FALSE(forbidden.contains(texts[file] = read_text(file)));
    CHECK_THAT(file.lexically_relative(handout.top).string(),
               !mentions("solutions") && !mentions("ANSWERS") && !mentions("mistakes"));
  }

  // A hint may quote a few lines, and a copy under another name would quote most.
  for (const fs::path& solution : files_under("solutions")) {
    if (solution.extension() != ".cu") continue;
    const std::set<std::string> secrets = secret_lines(solution);
    REQUIRE_FALSE(secrets.empty());
    for (const auto& entry : texts) {
      const size_t quoted = std::count_if(secrets.begin(), secrets.end(), [&](const auto& line) {
        return entry.second.find(line) != std::string::npos;
      });
      if (quoted <= std::max<size_t>(3, secrets.size() / 3)) continue;
      FAIL_CHECK(entry.first << " has " << quoted << " lines of " << solution);
    }
  }
  check_links(handout.top);
}

TEST_CASE("a handout of one lab has all that make needs, and restores a skeleton") {
  const Package handout("pack-handout", "2");
  REQUIRE(handout.packing.succeeded());
  CHECK_FALSE(fs::exists(handout.top / "labs/01-constant-filter"));
  CHECK(fs::exists(handout.top / "slides/02-reductions.pdf"));
  CHECK_FALSE(fs::exists(handout.top / "slides/01-constant-filter.pdf"));
  const Ending plan =
      handout.make(".", {"--dry-run", "build/tests/02-reductions", "progress", "warpsim"});
  INFO(plan.output);
  CHECK(plan.succeeded());

  const fs::path file = handout.top / "labs/02-reductions/3_tree.cu";
  const std::string skeleton = read_text(file);
  for (const char* attempt : {"first", "second"}) {
    write_file(file, attempt);
    CHECK(handout.make("labs/02-reductions", {"restore", "EX=3"}).succeeded());
    CHECK(read_text(file) == skeleton);
  }
  CHECK(read_text(file.string() + ".saved-1") == "first");
  CHECK(read_text(file.string() + ".saved-2") == "second");
  CHECK_THAT(handout.make("labs/02-reductions", {"restore"}).output,
             mentions("Say which exercise"));
}

TEST_CASE("a handout of an unknown lab, or of one without those it builds on, is refused") {
  const Package unknown("pack-handout", "1, nine");
  CHECK_THAT(unknown.packing.output, mentions("there is no lab 'nine'"));
  CHECK(fs::is_empty(unknown.scratch.path()));
  CHECK_THAT(Package("pack-handout", "pipeline").packing.output, mentions("06-pipeline builds on"));
}

TEST_CASE("the source package is whole, and its links lead somewhere") {
  const Package source("pack-source");
  REQUIRE(source.packing.succeeded());
  for (const char* folder : {"common", "docs", "grader", "slides", "solutions"}) {
    INFO(folder);
    CHECK(files_under(source.top / folder).size() == files_under(folder).size());
  }
  CHECK_FALSE(fs::exists(source.top / "build"));
  CHECK(source.make(".", {"--dry-run", "build/bin/grade", "warpsim"}).succeeded());
  check_links(source.top);
}

}  // namespace warpbook
