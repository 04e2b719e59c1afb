// The runtime library's answers and counters, and the warpsim command.
#include <filesystem>
#include <fstream>

#include "testing/catch.hpp"
#include "warpsim/tests/simulate.hpp"

using namespace warpsim::testing;
using warpbook::testing::mentions;

namespace {

// A source file for the command, in a folder whose name a shell or LD_PRELOAD could trip over.
class SourceFile {
 public:
  explicit SourceFile(const std::string& text) {
    std::filesystem::create_directories(kFolder);
    std::ofstream(path_) << text;
  }
  ~SourceFile() { std::filesystem::remove_all(kFolder); }
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  std::string quoted() const { return "'" + path_ + "'"; }
  uintmax_t size() const { return std::filesystem::file_size(path_); }

 private:
  static constexpr const char* kFolder = "build/tests/my programs";
  std::string path_ = std::string(kFolder) + "/first try.cu";
};

Outcome run_warpsim(const std::string& arguments) {
  return run_command("build/bin/warpsim --json \"$WARPSIM_REPORT\" " + arguments);
}

}  // namespace

TEST_CASE("calls at the edge of the rules return what they do on an H100") {
  const auto ours = split(simulate("error_codes", "", "WARPSIM_QUIET=1").output);
  const auto theirs = split(read_text("common/warpsim/tests/error_codes_h100.txt"));
  REQUIRE(!theirs.empty());
  REQUIRE(ours.size() == theirs.size());
  for (size_t line = 0; line < ours.size(); ++line) {
    std::string given = ours[line];
    // The recording is CUDA 13's. CUDA 12 has a code of its own for a launch of the wrong shape.
    if (given.ends_with("InvalidConfiguration")) {
      given.replace(given.rfind("Configuration"), std::string::npos, "Value");
    }
    CHECK(given == theirs[line]);
  }
}

TEST_CASE("a graph's work is counted at each launch") {
  // The graph allocates, runs two kernels and frees. It is launched twice.
  Outcome outcome = simulate("host", "graph-scratch-kept clean");
  CHECK(outcome.kernels.size() == 4);
  CHECK(outcome.host["graph_launches"] == 2);
  CHECK(outcome.host["graph_nodes"] == 8);
  CHECK(outcome.host["graph_kernels"] == 4);
  CHECK(outcome.host["allocations"] == 3);
  CHECK(outcome.host["peak_allocated_bytes"] == 512);
}

TEST_CASE("copies on two streams count as overlappable") {
  constexpr int kBytes = 6 * 11 * 128 * sizeof(int);
  Outcome outcome = simulate("sound", "pipelined-chunks clean");
  CHECK(outcome.host["host_to_device_bytes"] == kBytes);
  CHECK(outcome.host["device_to_host_bytes"] == kBytes);
  CHECK(outcome.host["pinned_copy_bytes"] == 2 * kBytes);
  CHECK(outcome.host["overlappable_copy_bytes"] == 2 * kBytes);
  CHECK(outcome.host["streams_used"] == 2);
  CHECK(simulate("host", "refills-pinned-early clean").host["overlappable_copy_bytes"] == 0);
}

TEST_CASE("the command compiles a program, passes its arguments, and gives its status") {
  const SourceFile source(R"(#include <unistd.h>
    #include <cstdio>
    #include <string>
    __global__ void greet(int* y) { printf("thread %d\n", y[threadIdx.x] = threadIdx.x); }
    int main(int, char** argv) {
      int* y;
      cudaMalloc(&y, sizeof(int));
      greet<<<1, THREADS>>>(y);
      cudaFree(y);
      if (argv[1] == std::string("--json")) _exit(cudaMalloc3D(nullptr, {}) == cudaSuccess);
      return std::stoi(argv[1]);
    })");
  const Outcome clean = run_warpsim("-DTHREADS=1 " + source.quoted() + " 7");
  CHECK(clean.status == 7);
  CHECK(clean.output == "thread 0\n");
  CHECK(clean.errors == "warpsim: no findings; 1 kernel ran; exit status 7\n");
  CHECK(clean.kernels.size() == 1);

  // This one skips its exit handlers, with a status of 0.
  const Outcome faulty = run_warpsim("-DTHREADS=2 " + source.quoted() + " --json");
  CHECK(faulty.status == 1);
  CHECK_THAT(faulty.errors, mentions("cut short after at least 1 kernel ran"));
  REQUIRE(faulty.findings.size() == 2);
  CHECK(faulty.findings[0].line == 4);
  CHECK(faulty.findings[1].kind == "unsupported");
  CHECK_THAT(faulty.findings[1].text, mentions("cudaMalloc3D"));
}

TEST_CASE("the host's slips in a copy of rows and in a launch's arguments are found") {
  const SourceFile source(R"(__global__ void take(int) {}
    int main() {
      int *rows, on_host[2][4];
      cudaMalloc(&rows, sizeof on_host);
      cudaMemset(rows, 0, 16);
      cudaMemcpy2D(on_host, 16, rows, 16, 16, 2, cudaMemcpyDeviceToHost);
      take<<<1, 1>>>(rows[0]);
    })");
  const Outcome outcome = run_warpsim("--nvcc=-O1 " + source.quoted());
  REQUIRE(outcome.warnings.size() == 1);
  CHECK_THAT(outcome.warnings[0].text, mentions("byte 16 of `rows`"));
  REQUIRE(outcome.findings.size() == 1);
  CHECK(outcome.findings[0].kind == "device-pointer");
  CHECK(outcome.findings[0].line == 7);
}

TEST_CASE("a finding names only what is known of its pointer and its buffer") {
  const SourceFile source(R"(#include <dlfcn.h>
    template <int kLine> __global__ void poke(char* p) {
      if (kLine == 0) *reinterpret_cast<int*>(p) = 1;
      if (kLine == 1) *reinterpret_cast<int*>(p) = 2;
      if (kLine == 2) *p = 3;
    }
    int main(int, char** argv) {
      char *a, *b;
      cudaMalloc(&a, 400); cudaMalloc(&b, 40);
      if (*argv[1] == 'w') poke<0><<<1, 1>>>(reinterpret_cast<char*>(0x2654a000));
      if (*argv[1] == 'm') poke<1><<<1, 1>>>(b + 38);
      if (*argv[1] == 'o') poke<2><<<1, 1>>>(b + 40);
      if (*argv[1] == 'c') reinterpret_cast<int (*)(void*)>(dlsym(RTLD_DEFAULT, "cudnnCreate"))(&a);
    })");
  const auto finding = [&](const std::string& mode) {
    const Outcome outcome = run_warpsim("--nvcc=-ldl " + source.quoted() + " " + mode);
    CAPTURE(outcome.errors);
    REQUIRE(outcome.findings.size() == 1);
    return outcome.findings[0].text;
  };
  CHECK_THAT(finding("wild"), mentions("a wild pointer, at address 0x2654a000"));
  CHECK_THAT(finding("misaligned"), mentions("misaligned: "));
  CHECK_THAT(finding("overrun"), mentions("40-byte") && !mentions("`a`"));
  CHECK_THAT(finding("cudnn"), mentions("unsupported: ") && mentions("cudnnCreate"));
}

TEST_CASE("a program that corrupts its heap, or is cut short, ends with a true closing line") {
  const SourceFile source(R"(#include <csignal>
    #include <cstdio>
    #include <cstring>
    __global__ void count(int* y) { *y = __reduce_add_sync(1, 1); }
    int main(int, char** argv) {
      int* y;
      cudaMalloc(&y, sizeof *y);
      for (int i = 0; i < 3; ++i) count<<<1, 1>>>(y);
      cudaFree(y);
      if (*argv[1] == 'k') std::raise(SIGKILL);
      char* on_host = static_cast<char*>(malloc(8000));
      memset(on_host, 1, atoi(argv[1]));
      printf("%d\n", on_host[0]);
      free(on_host);
    })");
  const Outcome corrupt =
      run_command("timeout 200 build/bin/warpsim " + source.quoted() + " 80000 2>&1 | head -n 50");
  CHECK(split(corrupt.output).size() < 10);
  CHECK_THAT(corrupt.output, mentions("3 kernels ran; exit status 13"));

  const Outcome killed = run_warpsim("--arch 80 --schedule 7 " + source.quoted() + " kill");
  CHECK(killed.errors ==
        "warpsim: no findings; the run was cut short after at least 3 kernels ran with --schedule "
        "7; exit status 137\n");
  CHECK(killed.kernels.size() == 3);
  CHECK_THAT(killed.json, mentions("\"cut_short\": true"));
}

TEST_CASE("the command runs a program that is already built") {
  CHECK(run_warpsim("build/tests/programs/races all clean").status == 0);
  CHECK(run_warpsim("build/tests/programs/races tile-reused faulty").status == 1);
  const Outcome hung =
      run_warpsim("--max-steps 999 build/tests/programs/waits loop-never-ends faulty");
  CHECK_THAT(hung.errors, mentions("after 999 warp instructions"));
}

TEST_CASE("a hostile schedule invents no finding, and still finds hangs") {
  const std::string command = "--schedule " + std::to_string(GENERATE(1, 2, 3));
  for (const char* program : {"races", "waits", "sound"}) {
    const Outcome clean = run_warpsim(command + " build/tests/programs/" + program + " all clean");
    INFO(clean.errors);
    CHECK(clean.status == 0);
  }
  const std::string waits = command + " --max-steps 999999 build/tests/programs/waits ";
  CHECK_THAT(run_warpsim(waits + "loop-never-ends faulty").errors, mentions("999999 warp instr"));
  CHECK_THAT(run_warpsim(waits + "grid-too-large-to-meet faulty").errors, mentions("no room"));
}

TEST_CASE("the command says why it cannot run something") {
  const SourceFile source("__global__ void k() { __reduce_add_sync(1, 1); missing(); }");
  const auto check_refused = [](const std::string& arguments, const std::string& reason) {
    const Outcome outcome = run_command("build/bin/warpsim " + arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.errors, mentions(reason));
  };
  check_refused("", "program is required");
  check_refused("absent.cu", "absent.cu is not a file");
  check_refused("Makefile", "neither a .cu file nor an executable");
  check_refused("/bin/true", "nothing was checked");
  const Outcome broken = run_command("build/bin/warpsim " + source.quoted());
  CHECK(broken.status == 2);
  CHECK_THAT(broken.errors, mentions("does not compile") && mentions("\"missing\" is undefined") &&
                                !mentions("\"__reduce_add_sync\" is undefined"));
  check_refused("--schedule -1 " + source.quoted(), "whole number");
  check_refused("--nvcc=-rdc=true " + source.quoted(), "-rdc=true is not supported");
  check_refused("--json absent/report.json " + source.quoted(), "cannot write");
  const uintmax_t size = source.size();
  check_refused("--json " + source.quoted() + " " + source.quoted(), "would overwrite");
  CHECK(source.size() == size);
}
