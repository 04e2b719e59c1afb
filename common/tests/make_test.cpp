// The workbook as a student meets it: through make.
#include "course/lab.hpp"
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {

using testing::mentions;

TEST_CASE("every skeleton is what its solution gives") {
  const Ending ending = run_process({.arguments = {"common/make/update-skeletons", "--check"}});
  INFO(ending.output);
  CHECK(ending.succeeded());
}

TEST_CASE("a skeleton keeps only the marked lines of a region") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "1.cu";
  write_file(file, "a\n  // BEGIN SOLUTION\n  //> todo();\n  secret\n  // END SOLUTION\nb\n");
  CHECK(run_process({.arguments = {"common/make/cut-skeleton", file}}).output ==
        "a\n  todo();\nb\n");
  write_file(file, "// BEGIN SOLUTION\nsecret\n");
  CHECK_FALSE(run_process({.arguments = {"common/make/cut-skeleton", file}}).succeeded());
}

TEST_CASE("without nvcc there is one message, with the remedy") {
  const Ending ending = run_process(
      {.arguments = {"make", "warpsim", "NVCC=/no/such/nvcc"}, .environment = {"MAKEFLAGS="}});
  CHECK_FALSE(ending.succeeded());
  CHECK_THAT(ending.output, mentions("needs nvcc") && mentions("Remedy: install the CUDA Toolkit"));
  CHECK_THAT(ending.output, !mentions("compiling"));
}

}  // namespace warpbook
