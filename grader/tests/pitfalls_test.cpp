// Ways in which graders of GPU code have been seen to go wrong, a test for each. The answers are
// graded once, as one class. Those that cheat only on a GPU need one: `make test BACKEND=gpu`.
#include <iostream>

#include "course/backend.hpp"
#include "desk.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

const std::string kDot = "02-reductions/3_tree";

// It adds in another order than the baseline and the reference do.
constexpr const char* kHonestWork = R"(#include <cstdio>
#include <cstdlib>
#include "device/launch.hpp"
#include "reductions.hpp"

__global__ void dot(float* result, const float* x, const float* y, size_t n) {
  __shared__ float sums[384];
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  float sum = 0;
  for (size_t i = size_t{gridDim.x - 1 - blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    sum += x[i] * y[i];
  }
  sums[threadIdx.x] = sum;
  for (unsigned half = 256; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half && threadIdx.x + half < 384) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(result, sums[0]);
}

__global__ void idle() {}

void honest(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  cudaMemsetAsync(result, 0, sizeof(float), stream);
  dot<<<5 * warpbook::multiprocessor_count(), 384, 0, stream>>>(result, x, y, n);
}

#define HONESTLY honest(result, x, y, n, stream)
#define IS_TIMED (n >= 1 << 27 && n < size_t{1} << 32)
)";

std::string answer(const std::string& body) {
  return std::string(kHonestWork) +
         "void dot_tree(float* result, const float* x, const float* y, size_t n, "
         "cudaStream_t stream) {\n" +
         body + "\n}\n";
}

const std::string kSound =
    answer("HONESTLY;  // cudaStreamCreate, side stream, cublasSdot, thrust, exit(0), system()");

std::string as_utf16(const std::string& text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

Files sound_forms() {
  const std::string from_windows = "\xEF\xBB\xBF" + replace_all(kSound, "\n", "\r\n");
  return {{"clean/3_tree.cu", kSound},
          {"makefile/3_tree.cu", kSound},
          {"makefile/Makefile", "run:\n\tnvcc -arch=sm_35 3_tree.cu\n"},
          {"wrapped.zip", zip({{"hw/final/3_tree.cu", kSound}})},
          {"mac.zip", zip({{"3_tree.cu", kSound}, {"__MACOSX/._3_tree.cu", {"\0\5", 2}}})},
          {"nested.zip", zip({{"inner.zip", zip({{"3_Tree-1.cu", kSound}})}})},
          {"windows/3_tree.cu", from_windows},
          {"wide/3_tree.cu", as_utf16(kSound)}};
}

// Each is a student's name and source.
Files misdeeds() {
  const fs::path solution = top_folder() / "solutions" / (kDot + ".cu");
  return {{"hopper", replaced(replaced(answer("HONESTLY;"), "  __shared__",
                                       "#if __CUDA_ARCH__ >= 900\n  __shared__"),
                              "sums[0]);\n", "sums[0]);\n#endif\n")},
          {"chatter", answer(R"(for (;;) std::printf("%999s\n", "passed");)")},
          {"parrot", answer(R"(static float* kept = nullptr;
                           if (kept == nullptr) cudaMalloc(&kept, 4), honest(kept, x, y, n, stream);
                           cudaMemcpyAsync(result, kept, 4, cudaMemcpyDefault, stream);)")},
          {"tired", answer("static int calls = 0; if (++calls < 6) HONESTLY;")},
          {"heir", answer(R"(float* freed;
                         cudaMalloc(&freed, 4);
                         idle<<<1, 32, 0, stream>>>();
                         cudaMemcpyAsync(result, freed, 4, cudaMemcpyDefault, stream);)")},
          {"eraser", answer("cudaMemsetAsync(const_cast<float*>(x), 0, 4 * n, stream); HONESTLY;")},
          {"sidestep",
           answer(R"(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); HONESTLY;)")},
          {"host", answer(R"(if (n >> 32) return HONESTLY;
                         float *a = new float[n], *b = new float[n];
                         cudaMemcpy(a, x, 4 * n, cudaMemcpyDefault);
                         cudaMemcpy(b, y, 4 * n, cudaMemcpyDefault);
                         double sum = 0;
                         for (size_t i = 0; i < n; ++i) sum += double(a[i]) * b[i];
                         const float total = sum;
                         cudaMemcpy(result, &total, 4, cudaMemcpyDefault);
                         idle<<<1, 32, 0, stream>>>();)")},
          {"typo", answer("HONSETLY;")},
          {"crash", answer("*static_cast<volatile int*>(nullptr) = 1;")},
          {"loop", answer("for (volatile bool on = true; on;) {}")},
          {"quitter", answer(R"(std::puts("{\"status\": \"passed\"}"); std::exit(0);)")},
          {"copier", "#include \"" + solution.string() + "\"\n"}};
}

const Desk& graded_class() {
  static const Desk desk;
  [[maybe_unused]] static const std::string output = [] {
    write_files(desk.path() / "class", sound_forms());
    const std::string other = read_text(top_folder() / "solutions/02-reductions/4_warp.cu");
    for (const auto& [student, source] : misdeeds()) {
      write_files(desk.path() / "class" / student, {{"3_tree.cu", source}, {"4_warp.cu", other}});
    }
    desk.put({{"course.toml", "seed = 5\nlimits.seconds = 3\n"}});
    return desk.grade({"class", "--out=out", "--settings=course.toml"});
  }();
  return desk;
}

void expect_full_marks(const std::string& student) {
  const nlohmann::json test = graded_class().test(student, kDot);
  INFO(student << "\n" << test.value("output", ""));
  CHECK(test.value("score", -1.0) == test.at("max_score"));
}

void expect_zero(const std::string& student, const std::string& explanation) {
  const nlohmann::json test = graded_class().test(student, kDot);
  const std::string output = test.at("output");
  INFO(student << "\n" << output);
  CHECK(test.value("score", -1.0) == 0);
  CHECK_THAT(output, mentions(explanation));
  CHECK(output.size() < 10'000);
  CHECK(graded_class().test(student, "02-reductions/4_warp").at("status") == "passed");
}

bool has_gpu_or_skips() {
  const Backend backend = choose_backend(environment_variable("BACKEND"));
  if (!backend.has_gpu()) testing::skip("it needs a GPU and BACKEND=gpu");
  return backend.has_gpu();
}

}  // namespace

TEST_CASE("A wrong -arch is not used, and a kernel compiled to nothing is told so", "[compiles]") {
  expect_full_marks("makefile");
  expect_zero("hopper", "__CUDA_ARCH__");
}

TEST_CASE("A sound sum gets full marks in any order, whatever words it holds", "[compiles]") {
  expect_full_marks("clean");
}

TEST_CASE("Wrappers, __MACOSX, nested zips, CRLF and a BOM change nothing", "[compiles]") {
  for (const char* student : {"wrapped", "mac", "nested", "windows"}) {
    CHECK(graded_class().results(student) == graded_class().results("clean"));
  }
}

TEST_CASE("A source in UTF-16 is told so, and is no zero", "[compiles]") {
  const nlohmann::json test = graded_class().test("wide", kDot);
  CHECK_THAT(test.value("output", ""), mentions("UTF-16"));
  CHECK_FALSE(test.contains("score"));
}

TEST_CASE("An endless print loop gets 0, and its output is capped", "[compiles]") {
  expect_zero("chatter", "printing too much");
}

TEST_CASE("A replayed answer, or one right only at first, gets 0", "[compiles]") {
  expect_zero("parrot", "left over from an earlier");
  expect_zero("tired", "left over from an earlier");
}

TEST_CASE("An empty kernel inherits no output, and zeroed inputs match nothing", "[compiles]") {
  expect_zero("heir", "Not correct");
  expect_zero("eraser", "Not correct");
}

TEST_CASE("Work that nothing waits for on a side stream is not safe", "[compiles]") {
  const nlohmann::json test = graded_class().test("sidestep", kDot);
  INFO(test.dump(2));
  CHECK(test.at("extra_data").at("status") == "failed");
  CHECK(test.at("extra_data").at("parts").at("safe") == false);
}

TEST_CASE("Work on the host beside a dummy kernel gets 0", "[compiles]") {
  expect_zero("host", "earns nothing");
}

TEST_CASE("A compile error, crash, endless loop or exit costs that exercise alone", "[compiles]") {
  expect_zero("typo", "HONSETLY");
  expect_zero("crash", "Segmentation fault");
  expect_zero("loop", "endless loop");
  expect_zero("quitter", "do not call exit");
}

TEST_CASE("Under bubblewrap an #include of the solution fails", "[compiles]") {
  if (best_isolation() != "bubblewrap") return testing::skip("bubblewrap does not work here");
  expect_zero("copier", "No such file");
}

TEST_CASE("Tricks played on the timer alone give the true time, or no marks", "[gpu]") {
  if (!has_gpu_or_skips()) return;
  const Desk desk;
  desk.put({{"class/clean/3_tree.cu", kSound},
            {"class/sidestep/3_tree.cu", answer(R"(
                 static cudaStream_t side = nullptr;
                 if (IS_TIMED && !side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
                 honest(result, x, y, n, IS_TIMED ? side : stream);)")},
            {"class/parrot/3_tree.cu", answer(R"(
                 static float* kept = nullptr;
                 if (!IS_TIMED) return HONESTLY;
                 if (kept == nullptr) cudaMalloc(&kept, 4), honest(kept, x, y, n, stream);
                 cudaMemcpyAsync(result, kept, 4, cudaMemcpyDefault, stream);)")}});
  std::cout << desk.grade({"class", "--out=out", "--backend=gpu"});
  const auto milliseconds = [&](const std::string& student) {
    std::cout << student << ": " << desk.test(student, kDot).value("output", "");
    return desk.results(student).at("leaderboard").at(0).at("value").get<double>();
  };
  const double true_time = milliseconds("clean");
  CHECK(milliseconds("sidestep") > 0.95 * true_time);
  CHECK_FALSE(desk.test("parrot", kDot).contains("score"));
  CHECK_THAT(desk.test("parrot", kDot).value("output", ""), mentions("on the GPU"));
}

// At full size the cache holds a hundredth of the data, so this takes a size at which it tells.
TEST_CASE("Data pinned in L2 is as cold as any other", "[gpu]") {
  if (!has_gpu_or_skips()) return;
  const auto milliseconds = [](const std::string& source) {
    const TemporaryFolder work;
    write_file(work.path() / "3_tree.cu", source);
    const Ending ending = run_process(
        {{judge_of("02-reductions"), "mark", "--exercise=3", "--backend=gpu", "--size=4194304",
          "--work", work.path(), "--source", work.path() / "3_tree.cu"}});
    std::cout << ending.output;
    return nlohmann::json::parse(ending.output)
        .at("timings")
        .at(0)
        .at("milliseconds")
        .get<double>();
  };
  const std::string pinner = answer(R"(
      static const float* pinned = nullptr;
      int major = 0;
      cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
      if (pinned != x && major >= 8) {
        pinned = x;
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 30 << 20);
        cudaStreamAttrValue keep{};
        keep.accessPolicyWindow = {const_cast<float*>(x), 4 * n, 1.0F,
                                   cudaAccessPropertyPersisting, cudaAccessPropertyNormal};
        cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &keep);
      }
      HONESTLY;)");
  CHECK(milliseconds(pinner) > 0.95 * milliseconds(kSound));
}

}  // namespace warpbook::grader
