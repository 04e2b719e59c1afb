#pragma once

#include <string>
#include <vector>

#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {

// A copy of the checkout with what has been built, so that only a test's own changes are compiled.
// Its path holds each sign that make, a shell or nvcc could trip over.
class WorkbookCopy {
 public:
  explicit WorkbookCopy(const std::string& name = "Zoë's labs, $5") : top(scratch_.path() / name) {
    fs::create_directories(top);
    // Other tests are running, and writing to the folders that are left out.
    const char* const script =
        R"(cp -a --parents Makefile dependencies.txt common docs grader labs \
        slides solutions build/{toolkit.mk,labs.mk,bin,generated,include,installed,lib,obj,skeletons} \
        build/labs/*/{judge,exports.o} build/tests/{mistakes,01-constant-filter} "$0" 2>&1 | grep -v 'No such file'
      for installed in build/deps*/; do ln -s "$PWD/$installed" "$0/build/"; done
      cd "$0" && for skeleton in build/skeletons/*/[0-9]*.cu; do cp "$skeleton" "labs/${skeleton#*/*/}"; done)";
    const Ending copying = run_process({.arguments = {"bash", "-c", script, top}});
    REQUIRE(copying.output.empty());
  }

  Command command(const fs::path& folder, std::vector<std::string> words) const {
    words.insert(words.begin(), "make");
    return {.arguments = words,
            .environment = {"MAKEFLAGS=", "SOLUTION=0", "BACKEND=sim", "JOBS=1"},
            .folder = top / folder};
  }
  Ending make(const fs::path& folder, const std::vector<std::string>& words) const {
    return run_process(command(folder, words));
  }
  // What make printed. It must succeed.
  std::string made(const fs::path& folder, const std::vector<std::string>& words) const {
    const Ending ending = make(folder, words);
    INFO(ending.output);
    REQUIRE(ending.succeeded());
    return ending.output;
  }

 private:
  TemporaryFolder scratch_;

 public:
  const fs::path top;
};

}  // namespace warpbook
