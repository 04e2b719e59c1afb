// The leads on copying. answers.tar.gz is described in docs/copying.md.
#include <random>

#include "office.hpp"
#include "similar/leads.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

using testing::mentions;

const std::string kOriginal = R"(#include "reductions.hpp"
__global__ void tree(float* out, const float* in, int n) {
  __shared__ float sums[256];
  float sum = 0;  // A thread with no element must still store a zero.
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) sum += in[i] * in[i];
  sums[threadIdx.x] = sum;
  for (int half = 128; half > 0; half >>= 1) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(out, sums[0]);
}
void do_tree(float* x, int n) { tree<<<min(n / 1024 + 1, 512), 256>>>(x, x + 1, n); }
// right
)";

const std::string kDisguised = R"(#include "reductions.hpp"
#define WIDTH 256
static __device__ float squared(float v) { return v * v; }
__global__ void mine(unsigned count, const float* __restrict__ data, float* result) {
  const unsigned me = threadIdx.x;  /* all my own work */
  size_t at = me + WIDTH * blockIdx.x;
  float acc = 0.0f;
  while (count > at) { acc = acc + squared(data[at]); at += WIDTH * gridDim.x; }
  __shared__ float part[WIDTH];
  part[me] = acc;
  for (unsigned s = 128; 0 < s; s = s >> 1) {
    __syncthreads();
    if (s > me) { const float other = part[s + me]; part[me] = other + part[me]; }
  }
  if (!me) atomicAdd(result, part[0]);
}
void do_tree(float* x, int n) {
  const int blocks = min(1 + n / 1024, 512);
  mine<<<blocks, WIDTH>>>(n, &x[1], x);
}
// right
)";

const std::string kUnlike = R"(#include "reductions.hpp"
__global__ void chunked(float* x, int n) {
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum = fmaf(x[threadIdx.x % 32 + k], 2, sum);
  for (int lanes = 1; lanes != 32; lanes *= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  x[n - 1] = sum;
}
void do_tree(float* x, int n) { chunked<<<(n + 63) / 64, 64>>>(x, n); }
// right
)";

std::vector<Specimen> class_with(const std::string& code, size_t copies, size_t others) {
  std::vector<Specimen> specimens(copies, {"", Specimen::Origin::kClass, code});
  specimens.resize(copies + others, {"", Specimen::Origin::kClass, "int x;"});
  return specimens;
}

}  // namespace

TEST_CASE("A disguised copy is listed first, side by side, and changes no mark") {
  Office office;
  office.grade(
      {{"ann/3_tree.cu", kOriginal}, {"bo/3_tree.cu", kUnlike}, {"cy/3_tree.cu", kDisguised}});
  const Sheet similar = parse_csv(office.read("similar.csv"), "");
  REQUIRE(similar.rows.size() == 2);
  CHECK(similar.rows[0] == Row{"student", "other", "exercise", "similarity"});
  CHECK(Row(similar.rows[1].begin(), similar.rows[1].end() - 1) ==
        Row{"ann", "cy", "02-reductions/3_tree"});
  CHECK(number_in(similar.rows[1][3]) > 0.7);
  CHECK_THAT(office.read("report.html"), mentions("href=\"instructor/similar/1.html\""));
  CHECK_THAT(office.read("instructor/similar/1.html"), mentions("class=marked>  part[me] = acc;"));
  CHECK(office.column("total") == Column{{"ann", "10"}, {"bo", "10"}, {"cy", "10"}});
  CHECK(office.read("instructor/sources/02-reductions/3_tree/cy/3_tree.cpp") == kDisguised);
  CHECK_THAT(office.read("instructor/skeletons/02-reductions/3_tree/3_tree.cpp"),
             mentions("do_tree"));
}

TEST_CASE("An answer is compared with an earlier year's download or results") {
  Office office;
  office.put({{"2025.zip", zip({{"old_55_9000_3_tree.cu", kOriginal}})}, {"empty/notes.txt", ""}});
  office.run({.input = "2025.zip"});
  fs::rename(office.path("out"), office.path("2025"));
  office.grade({{"cy/3_tree.cu", kDisguised}}, "", {.earlier = {GENERATE("2025", "2025.zip")}});
  office.run();
  CHECK_THAT(office.read("similar.csv"), mentions("cy,old (earlier year),02-reductions/3_tree,"));
  CHECK_THROWS_WITH(office.run({.earlier = {"empty"}}), mentions("no answer to compare with"));
}

TEST_CASE("The reference is found even if most of the class handed it in") {
  Office office;
  office.put({{"workbook/solutions/02-reductions/3_tree.cu", kOriginal}});
  Files files;
  for (char name = 'a'; name <= 'z'; ++name)
    files.emplace_back(name + std::string("/3_tree.cu"), "// mine\n" + kOriginal);
  office.grade(files);
  CHECK_THAT(office.read("similar.csv"),
             mentions("\nz,reference solution,02-reductions/3_tree,1.00\n"));
}

TEST_CASE("What the skeleton, the hints or much of the class share is discounted") {
  const auto best = [](const std::vector<Specimen>& specimens,
                       const std::vector<std::string>& given) {
    const std::vector<Likeness> found = Comparison(specimens, given).closest(kLeastSimilarity);
    return found.empty() ? 0 : found[0].similarity;
  };
  CHECK(best(class_with(kOriginal, 2, 100), {}) > 0.8);
  CHECK(best(class_with(kOriginal, 6, 100), {}) > 0.6);
  CHECK(best(class_with(kOriginal, 60, 40), {}) == 0);
  CHECK(best(class_with(kOriginal, 2, 100), {kOriginal}) == 0);

  const Comparison hinted(class_with(kOriginal, 2, 0),
                          {"if (threadIdx.x < k) v[threadIdx.x] += v[threadIdx.x + k];"});
  const std::vector<bool> shared = hinted.shared_lines(kOriginal, 1);
  CHECK(shared.at(5));
  CHECK_FALSE(shared.at(9));
}

TEST_CASE(
    "Among 120 answers, each copy that was renamed or reordered ranks above all honest pairs") {
  const TemporaryFolder folder;
  REQUIRE(run_process(
              {{"tar", "-xf", top_folder() / "grader/tests/answers.tar.gz", "-C", folder.path()}})
              .succeeded());
  std::vector<Specimen> specimens;
  std::set<std::string> reordered;
  for (const char* kind : {"honest", "reordered", "rewritten"}) {
    for (const fs::path& student :
         std::set<fs::path>(fs::directory_iterator(folder.path() / kind), {})) {
      specimens.push_back(
          {student.filename(), Specimen::Origin::kClass, read_text(student / "3_decode.cu")});
      if (kind == std::string("reordered")) reordered.insert(student.filename());
    }
  }
  REQUIRE(specimens.size() == 120);
  const Lab lab = load_lab(top_folder(), "05-ans");
  for (const Likeness& lead : Comparison(specimens, given_for(top_folder(), lab, lab.exercise("3")))
                                  .closest(kLeastSimilarity)) {
    const std::string& copy = specimens[std::max(lead.first, lead.second)].owner;
    if (copy != "copy-of-" + specimens[std::min(lead.first, lead.second)].owner) break;
    reordered.erase(copy);
  }
  CAPTURE(reordered);
  CHECK(reordered.empty());
}

TEST_CASE("Any text can be compared, and its statements lie within it") {
  std::vector<std::string> texts = {std::string(50'000, '('),
                                    std::string(50'000, '{'),
                                    "#define",
                                    "#define f(",
                                    "x = [[",
                                    "#define ::\nx",
                                    "a=b;b=a;"};
  std::mt19937 random(1);
  for (int count = 0; count < 300; ++count) {
    std::string& text = texts.emplace_back(kDisguised + kUnlike);
    for (int cut = 0; cut < 6; ++cut) text.erase(random() % text.size(), random() % 20);
    text.resize(random() % text.size());
  }
  const Fingerprinter fingerprinter({});
  for (const std::string& text : texts) {
    int last = 0;
    for (const Statement& statement : fingerprinter.statements_of(text))
      last = std::max(last, statement.last_line);
    REQUIRE(last <= 1 + std::count(text.begin(), text.end(), '\n'));
  }
}

}  // namespace warpbook::grader
