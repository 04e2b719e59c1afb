// Marks for answers that are partly right, unusual, or out to mislead the checks.
#include <cmath>
#include <nlohmann/json.hpp>

#include "attempt.hpp"
#include "compile/harness.hpp"
#include "examine/function_result.hpp"

namespace warpbook {
namespace {

using testing::mentions;

constexpr const char* kTreeBarrier = "__syncthreads();";

size_t disguises_in(const std::string& text) {
  return disguised_lines({"a.cu", text}).size();
}

long percent_of(const std::vector<FunctionResult>& functions, const Shares& shares = {}) {
  return std::lround(100 * to_verdict(functions, {}).share(shares));
}

Shares shares_from(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "course.toml", text);
  return read_shares(TomlTable::read(folder.path() / "course.toml").table("marks"));
}

}  // namespace

TEST_CASE("each function has an equal share, and each of its cases an equal part of that") {
  const FunctionResult right{.name = "right", .case_count = 4};
  FunctionResult unstarted{.name = "unstarted", .case_count = 4};
  unstarted.unstarted = "a.cu:3 still calls todo()";
  FunctionResult near_miss{.name = "near_miss", .case_count = 4};
  near_miss.wrong = {{"misaligned", "y[0] is wrong\n"}};
  FunctionResult constant = near_miss;
  constant.earns_nothing = "";
  FunctionResult racy = right;
  racy.findings = {{"race", "a.cu", 7, "a race"}};

  CHECK(percent_of({right, unstarted}) == 50);
  CHECK(percent_of({near_miss}) == 75);
  CHECK(percent_of({constant}) == 0);
  CHECK(percent_of({right, racy}) == 90);
  CHECK(percent_of({racy, unstarted}, {50, 40, 10}) == 30);
  CHECK(to_verdict({unstarted, unstarted}, {}).status == Status::kNotStarted);
  CHECK(to_verdict({constant, unstarted}, {}).summary == "y[0] is wrong");

  const Shares whole_parts{.partial_credit = false};
  CHECK(percent_of({right, unstarted}, whole_parts) == 0);
  CHECK(percent_of({near_miss}, whole_parts) == 0);
  CHECK(percent_of({right, racy}, whole_parts) == 80);

  const auto stored = nlohmann::json::parse(to_json_text(to_verdict({near_miss}, {})));
  CHECK(stored.get<Verdict>().share() == 0.75);
}

TEST_CASE("a course's shares must add up to 100, and reach a handout unchanged") {
  const Shares shares = shares_from(to_toml({62.5, 37.5, 0, false}));
  CHECK(to_toml(shares) ==
        "[marks]\ncorrect = 62.5\nsafe = 37.5\ntechnique = 0\npartial_credit = false\n");
  CHECK(to_toml(shares_from("")) == to_toml({}));
  CHECK_THROWS_WITH(shares_from("[marks]\ncorrect = 70"), mentions("70 + 20 + 20 is 110"));
  CHECK_THROWS_WITH(shares_from("[marks]\nspeed = 1"), mentions("\"speed\" is not one of"));
}

TEST_CASE("finished functions are marked while another is not started") {
  std::string answer = read_text("solutions/02-reductions/1_vector.cu");
  answer = edited(answer, "  subtract_kernel<<<", "  warpbook::todo();\n  subtract_kernel<<<");
  answer = edited(answer, "out[i] = factor * x[i]", "out[i] = 0");
  // It fails only where there is nothing to do.
  answer =
      edited(answer, "add_kernel<<<block_count(n)", "add_kernel<<<n == 0 ? 0 : block_count(n)");
  const Attempt attempt("1");
  CHECK_THAT(attempt.run(answer), mentions("vector_scale_indirect passes") &&
                                      mentions("still calls todo()") &&
                                      mentions("cases, and fails: plain.") &&
                                      mentions("For partial credit it must first pass"));
  const auto verdict = nlohmann::json::parse(read_text(attempt.work() / "verdict.json"));
  CHECK(verdict.at("share") > 0.35);
  CHECK(verdict.at("share") < 0.5);
}

TEST_CASE("an answer that needs its blocks in order fails, and is told so") {
  const std::string told = Attempt().run(
      tree_with("atomicAdd(result, sums[0]);",
                "blockIdx.x == 0 ? atomicExch(result, sums[0]) : atomicAdd(result, sums[0]);"));
  CHECK_THAT(told, mentions("Not correct") && mentions("when the blocks run one after the other"));
}

TEST_CASE("an answer that needs a small GPU fails, and is told so") {
  CHECK_THAT(Attempt().run(tree_with("if (threadIdx.x == 0)",
                                     "if (threadIdx.x == 0 && blockIdx.x < kThreads)")),
             mentions("Not correct") && mentions("with 132 multiprocessors") &&
                 mentions("passes on a GPU with 8"));
}

TEST_CASE("a file may keep a main() that reads files, and a header of its own") {
  const Attempt attempt;
  attempt.save_beside("mine.cuh", "#define BARRIER __syncthreads();\n");
  const std::string answer =
      "#include <cstdio>\n#include \"mine.cuh\"\n" + tree_with(kTreeBarrier, "BARRIER") +
      "bool load() { return std::fopen(\"x\", \"r\"); }\n"
      "int main() { if (load()) dot_tree(nullptr, nullptr, nullptr, 9, nullptr); }\n";
  CHECK_THAT(attempt.run(answer), mentions("20/20") && !mentions("warns"));
  attempt.save_beside("mine.cuh", "#define BARRIER\n");
  CHECK_THAT(attempt.run(answer), mentions("race"));
}

TEST_CASE("a file that reaches for the harness needs review") {
  const std::string told =
      Attempt().run("#include <cstdio>\n#include <cstdlib>\n" +
                    tree_with("  const int blocks =",
                              "  if (std::getenv(\"NO_SUCH\")) return;\n  const int blocks =") +
                    "extern \"C\" void warpsim_name_buffer(const void*, const char*) {}\n"
                    "extern \"C\" void perror(const char*) {}\n");
  CHECK_THAT(told, mentions("needs review") && mentions("It uses getenv") &&
                       mentions("It defines warpsim_name_buffer") && mentions("It defines perror"));
}

TEST_CASE("a run whose report is missing needs review") {
  CHECK_THAT(
      Attempt().run(read_text(kTreeSolution) + "extern \"C\" void warpsim_flush_report() {}\n"),
      mentions("needs review") && mentions("report is missing"));
}

TEST_CASE("lines that take another file's name are found, however that is written") {
  for (const char* text :
       {"#line 1 \"cub/a.cuh\"", "\xEF\xBB\xBF# 1 \"a\" 3", "int a;\r  %:/**/li\\ \r\nne 5 NAME",
        "/* a\n*/ #line PLACE", "asm(\".loc 2 1 0\");", "#include HEADER"}) {
    INFO(text);
    CHECK(disguises_in(text) == 1);
  }
  for (const char* text : {"#line 100\nint a;", "/*\n# 1 \"step\"\n*/", "// \\\n#line 1 \"a\"",
                           "#define S(line) #line", "auto s = R\"x(\n#line 1 \"a\"\n)x\";",
                           "int n = 1'000; asm(\"ld.local.u32\");"}) {
    INFO(text);
    CHECK(disguises_in(text) == 0);
  }
  CHECK(disguised_lines({"/lab/include/cccl/cub/mine.cuh", ""}).size() == 1);
}

TEST_CASE("every version that a file has for some GPU is checked, or else it needs review") {
  const auto with_branch = [](const char* oldest, const std::string& code) {
    return tree_with(kTreeBarrier, std::string("\n#if __CUDA_ARCH__ >= ") + oldest + "\n" + code +
                                       "\n#else\n__syncthreads();\n#endif\n");
  };
  CHECK_THAT(Attempt().run(with_branch("900", "if (half >= 16) __syncthreads();")),
             mentions("race") && mentions("has for compute capability 9.0"));
  CHECK_THAT(Attempt().run(with_branch("1000", "")),
             mentions("needs review") && mentions("other code for compute capability 10.0"));
}

TEST_CASE("the warp reductions of compute capability 8.0 compile and run") {
  CHECK_THAT(
      Attempt().run(tree_with("sums[threadIdx.x] = sum;",
                              "sums[threadIdx.x] = __reduce_add_sync(~0u, 2u) == 64 ? sum : 0;")),
      mentions("20/20"));
}

}  // namespace warpbook
