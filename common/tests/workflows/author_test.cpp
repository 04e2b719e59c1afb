// A teacher who adds a lab.
#include "course/lab.hpp"
#include "system/text.hpp"
#include "workbook_copy.hpp"

namespace warpbook {

using testing::mentions;

TEST_CASE("a lab's folder holds the student's files and little else") {
  constexpr size_t kMostEntries = 15;
  for (const Lab& lab : find_labs(top_folder())) {
    const fs::path folder = top_folder() / "labs" / lab.name;
    if (judge_folder(top_folder(), lab.name) == folder) continue;  // a teacher's flat lab
    size_t entries = 0;
    for (const fs::path& entry : fs::directory_iterator(folder)) {
      CAPTURE(entry);
      CHECK(entry.extension() != ".cpp");
      entries += entry.string().find(".cu.saved-") == std::string::npos;
    }
    CAPTURE(folder);
    CHECK(entries <= kMostEntries);
  }
}

TEST_CASE("make new-lab writes a lab that passes, and whose faults are placed by row and column") {
  const WorkbookCopy copy;
  const fs::path lab = "labs/90-my-rows";
  CHECK_THAT(copy.made("", {"new-lab", "NAME=90-My-Rows"}), mentions(lab));
  CHECK_THAT(copy.made(lab, {"run", "SOLUTION=1"}), mentions("passed         10/10"));
  CHECK_THAT(copy.made(lab, {"run"}), mentions("not started") && !mentions("warns"));
  copy.made("", {"mistakes", "LAB=my-rows"});

  const std::string solution = read_text(copy.top / "solutions/90-my-rows/1_bias.cu");
  write_file(copy.top / lab / "1_bias.cu",
             replace_all(solution, "+ bias[c]", "+ bias[c] + (r == 3 && c == 17)"));
  CHECK_THAT(copy.make(lab, {"run", "CASE=plain", "N=352"}).output,
             mentions("row 3, column 17 of the 16 x 22 result is ") &&
                 mentions("rows = 16, columns = 22"));

  write_file(copy.top / lab / "README.md", "mine");
  for (const char* taken : {"NAME=90-other", "NAME=my-rows"}) {
    CHECK_THAT(copy.make("", {"new-lab", taken}).output, mentions("90-my-rows exists"));
  }
  CHECK_THAT(copy.make("", {"new-lab", "NAME=../a b"}).output, mentions("letters, digits and"));
  CHECK(read_text(copy.top / lab / "README.md") == "mine");
  CHECK_THAT(copy.made("", {"new-lab", "NAME=next"}), mentions("labs/91-next"));
}

TEST_CASE("the deck of a new lab builds in both editions") {
  if (!run_process({.arguments = {"sh", "-c", "command -v typst"}}).succeeded()) {
    return testing::skip("Typst is not installed");
  }
  const WorkbookCopy copy;
  copy.made("", {"new-lab", "NAME=90-rows"});
  copy.made("", {"build/slides/90-rows.pdf", "build/slides/instructor/90-rows.pdf"});
  CHECK(fs::file_size(copy.top / "build/slides/instructor/90-rows.pdf") >
        fs::file_size(copy.top / "build/slides/90-rows.pdf"));
}

}  // namespace warpbook
