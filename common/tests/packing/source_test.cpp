// The archive of `make dist`.
#include "tests/packing/package.hpp"

namespace warpbook::testing {

TEST_CASE("the source package is whole, and its links lead somewhere") {
  const Unpacked source(Archive("pack-source"));
  for (const char* folder : {"common", "docs", "grader", "labs", "slides", "solutions"}) {
    for (const fs::path& file : files_under(folder)) {
      INFO(file);
      CHECK(fs::exists(source.top() / file) ==
            (file.string().find(".cu.saved-") == std::string::npos));
    }
  }
  CHECK_FALSE(fs::exists(source.top() / "build"));
  CHECK_THAT(source.make(".", {"help"}), mentions("make handout"));
  source.check_links();
}

}  // namespace warpbook::testing
