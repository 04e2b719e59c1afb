// Programs that also run on a GPU give the same answers on warpsim, and raise no false alarm.
#include <filesystem>
#include <set>
#include <sstream>

#include "testing/catch.hpp"
#include "warpsim/exec/decoder.hpp"
#include "warpsim/tests/simulate.hpp"

namespace {

using warpsim::testing::read_text;
using warpsim::testing::simulate;
using warpsim::testing::split;

std::vector<std::string> recorded_results() {
  return split(read_text("common/warpsim/tests/instruction_results_h100.txt"));
}

// What the program printed, after checking that it succeeded with no finding.
std::string clean_output(const std::string& program) {
  const auto outcome = simulate(program);
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.findings.empty());
  CHECK(!outcome.kernels.empty());
  return outcome.output;
}

}  // namespace

TEST_CASE("every form of instruction gives the H100's results") {
  const std::vector<std::string> expected = recorded_results();
  const std::vector<std::string> found = split(clean_output("instructions"));
  REQUIRE(found.size() == expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    CHECK(found[i] == expected[i]);
    if (found[i].find("-beyond ") != std::string::npos) CHECK(found[i].starts_with("0-beyond "));
  }
}

TEST_CASE("the recorded results cover every supported opcode") {
  std::set<std::string, std::less<>> words;
  for (const std::string& line : recorded_results()) {
    std::istringstream text(line);
    for (std::string word; text >> word;) words.insert(word.substr(0, word.find_first_of(".;")));
  }
  // The recording is of code for compute capability 7.5. Other programs check these.
  words.insert({"redux", "createpolicy", "cp", "mbarrier", "mma", "wmma", "ldmatrix", "movmatrix"});
  for (const std::string_view opcode : warpsim::exec::supported_opcodes()) {
    INFO("add " << opcode << " to instruction_forms.cuh, and run record-instruction-results");
    CHECK(words.contains(opcode));
  }
}

TEST_CASE("printf, calls, 3-D grids, the math library and the intrinsics work") {
  CHECK(clean_output("language") ==
        "-1 4000000000 -1099511627776 0xff w  3.14 ab  | 1.000000e-300 % war %zu\n"
        "no arguments\n"
        "ok\n");
}

TEST_CASE("a failed assertion is quoted, and fails the launch") {
  const auto outcome = simulate("language", "fail");
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.errors, warpbook::testing::mentions("assertion `a == b` failed"));
  CHECK_THAT(outcome.errors, warpbook::testing::mentions("cudaErrorAssert"));
}

TEST_CASE("atomics, warp intrinsics, locks and cooperative groups work") {
  CHECK(clean_output("cooperation") == "ok\n");
}

TEST_CASE("Thrust's and CUB's sort, scan, reduce and select work, and count as a library's") {
  const auto outcome = simulate("algorithms");
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.findings.empty());
  CHECK(outcome.output == "ok\n");
  REQUIRE(!outcome.kernels.empty());
  for (const auto& kernel : outcome.kernels) {
    INFO(kernel.name);
    const auto& counts = kernel.counts;
    const bool is_library =
        kernel.name.starts_with("void cub::") || kernel.name.starts_with("void thrust::");
    const auto bytes =
        counts.at("global_distinct_load_bytes") + counts.at("global_distinct_store_bytes");
    CHECK(counts.at("library_launches") == (is_library ? 1 : 0));
    CHECK(counts.at("library_distinct_bytes") == (is_library ? bytes : 0));
    CHECK((counts.at("library_algorithm_instructions") == 0) == is_library);
    CHECK(counts.at("own_shuffles") == 0);
  }
}

TEST_CASE("warp reductions, cache hints and the float forms of compute capability 8.0 work") {
  CHECK(clean_output("ampere") == "ok\n");
}

TEST_CASE("a warp reduction counts as a shuffle, and its mask is checked") {
  const auto outcome = simulate("ampere", "wrong-mask");
  REQUIRE(outcome.findings.size() == 1);
  CHECK(outcome.findings[0].line == warpsim::testing::marked_line("ampere", "the wrong mask"));
  CHECK_THAT(outcome.findings[0].text, warpbook::testing::mentions("not in its own mask"));
  CHECK(outcome.kernels.at(0).counts.at("shuffles") == 1);
}

TEST_CASE("tensor cores multiply halves, bf16 and tf32 in every shape, and are counted") {
  const auto outcome = simulate("tensor_cores");
  INFO(outcome.output << outcome.errors);
  CHECK(outcome.findings.empty());
  CHECK(outcome.output.ends_with("ok\n"));
  CHECK(outcome.kernels.front().counts.at("wmma_multiply_adds") == 16 * 16 * 16);
  const auto from_the_end = [&](size_t i) { return outcome.kernels.rbegin()[i].counts; };
  CHECK(from_the_end(2).at("mma_multiply_adds") == 16 * 8 * 8);
  CHECK(from_the_end(1).at("ldmatrix_requests") == 3);
  CHECK(from_the_end(1).at("shared_load_wavefronts") == 4 + 2 + 1);
  CHECK(simulate("tensor_cores", "rounding").status == 0);
}

TEST_CASE("wmma's layouts and the bits of each product are a Hopper GPU's") {
  CHECK(clean_output("tensor_cores") == read_text("common/warpsim/tests/tensor_results_h200.txt"));
}
