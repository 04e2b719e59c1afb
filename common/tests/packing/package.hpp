// An archive that leaves the repository, unpacked as its user would unpack it.
#pragma once

#include <regex>
#include <stdexcept>

#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook::testing {

inline std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  return files;
}

// The output of a command that must succeed. It throws, because Catch2's checks cannot be nested.
inline std::string output_of(const Ending& ending) {
  if (!ending.succeeded())
    throw std::runtime_error("it " + ending.describe() + "\n" + ending.output);
  return ending.output;
}

// What one of the packing scripts made.
struct Archive {
  explicit Archive(const std::string& script, const std::string& labs = "", bool portable = false)
      : packing(run_process({.arguments = {"common/make/" + script, file, labs, write_settings()},
                             .environment = {portable ? "PORTABLE=1" : "PORTABLE=0"}})) {}

  fs::path write_settings() const {
    fs::path settings = desk.path() / "course.toml";
    write_file(settings, "seed = 271828\n[marks]\ncorrect = 50\ntechnique = 30\n");
    return settings;
  }

  TemporaryFolder desk;
  TemporaryFolder scratch;
  fs::path file = scratch.path() / "package.tar.gz";
  Ending packing;
};

class Unpacked {
 public:
  explicit Unpacked(const Archive& archive, const std::string& folder = "home")
      : top_(scratch_.path() / folder / "warpbook") {
    fs::create_directories(top_.parent_path());
    add(archive);
  }

  const fs::path& top() const { return top_; }

  void add(const Archive& archive) const {
    output_of(archive.packing);
    output_of(run_process({.arguments = {"tar", "-xzf", archive.file, "--skip-old-files"},
                           .folder = top_.parent_path()}));
  }

  // Without what `make test` has put into our own environment.
  Ending run(const std::vector<std::string>& words, const std::string& folder = ".") const {
    return run_process({.arguments = words,
                        .environment = {"MAKEFLAGS=", "MAKELEVEL=0", "SOLUTION="},
                        .folder = top_ / folder});
  }

  // The output of a make that must succeed.
  std::string make(const std::string& folder, std::vector<std::string> words) const {
    words.insert(words.begin(), "make");
    return output_of(run(words, folder));
  }

  void check_links() const {
    const std::regex link(R"(\]\(([^)#:]+)(#[^)]*)?\))");
    for (const fs::path& page : files_under(top_)) {
      // The template's page links to a skeleton that `make new-lab` has yet to cut.
      if (page.extension() != ".md" || page.parent_path() == top_ / "common/template/lab") continue;
      const std::string text = read_text(page);
      for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
        INFO(page.lexically_relative(top_).string() << " links to " << match->str(1));
        CHECK(fs::exists(page.parent_path() / match->str(1)));
      }
    }
  }

 private:
  TemporaryFolder scratch_;
  fs::path top_;
};

// Packing takes a while, so the tests share this one. It has every lab, and our own programs.
inline const Archive& whole_handout() {
  static const Archive kHandout("pack-handout");
  return kHandout;
}

}  // namespace warpbook::testing
