// The results folder, the store of texts, and the progress bar.
#include "fixtures.hpp"
#include "marking/progress_bar.hpp"
#include "storage/output_folder.hpp"
#include "storage/text_store.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {

using testing::mentions;

TEST_CASE("A file of an earlier run is removed once it no longer applies, unless it was edited") {
  const TemporaryFolder folder;
  const OutputFolder out(folder.path() / "out");
  for (const char* name : {"ann/page", "bo/page", "cy/page"}) out.write(name, "ours");
  out.remove_all_but({"ann/page", "bo/page", "cy/page"});
  write_file(out.path() / "cy/page", "edited");
  out.remove_all_but({"ann/page"});
  CHECK(fs::exists(out.path() / "ann/page"));
  CHECK_FALSE(fs::exists(out.path() / "bo"));
  CHECK(read_text(out.path() / "cy/page") == "edited");
}

TEST_CASE("The output folder never loses what the grader did not write") {
  const TemporaryFolder folder;
  const fs::path out = folder.path() / "out";
  write_files(folder.path(), {{"thesis/gradebook.csv", "mine"}});
  CHECK_THROWS_WITH(OutputFolder(folder.path() / "thesis"), mentions("did not write"));
  CHECK_THROWS_WITH(OutputFolder(folder.path() / "thesis/gradebook.csv"),
                    mentions("did not write"));

  OutputFolder(out).write("gradebook.csv", "first");
  OutputFolder(out).write("gradebook.csv", "second");
  CHECK_FALSE(fs::exists(out / "gradebook.edited-1.csv"));
  write_file(out / "gradebook.csv", "by hand");
  const OutputFolder third(out);
  third.write("gradebook.csv", "third");
  CHECK(read_text(out / "gradebook.csv") == "third");
  CHECK(read_text(out / "gradebook.edited-1.csv") == "by hand");
  CHECK_THROWS_WITH(OutputFolder(out), mentions("Another grader"));
}

TEST_CASE("The store tells apart texts whose digests collide") {
  const TemporaryFolder folder;
  const TextStore store(folder.path());
  write_file(folder.path() / digest("mine"), "a forgery");
  const std::string id = store.add("mine");
  CHECK(store.read(id) == "mine");
  CHECK(store.add("mine") == id);
}

TEST_CASE("The progress bar gives the time left at the pace so far") {
  CHECK(progress_text(30, 100, 60) == "[######--------------] 30/100, 2:20 left");
  CHECK(progress_text(0, 4, 0) == "[--------------------] 0/4");
}

}  // namespace warpbook::grader
