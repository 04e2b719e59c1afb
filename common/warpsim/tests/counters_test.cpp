#include <array>
#include <random>
#include <set>

#include "testing/catch.hpp"
#include "warpsim/counters/access_cost.hpp"
#include "warpsim/counters/footprint.hpp"
#include "warpsim/tests/simulate.hpp"

namespace warpsim::testing {
namespace {

ReportedKernel counted(const std::string& scenario) {
  const Outcome outcome = simulate("counted", scenario);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.kernels.at(0);
}

Counts at_mark(const ReportedKernel& kernel, const std::string& mark) {
  return kernel.lines.at(marked_line("counted", mark));
}

void check_counts(Counts counts, const Counts& expected) {
  for (const auto& counter : expected) {
    INFO(counter.first);
    CHECK(counts[counter.first] == counter.second);
  }
}

TEST_CASE("sectors and wavefronts equal those that Nsight Compute counted on an H100") {
  const Outcome outcome = simulate("access_patterns");
  REQUIRE(outcome.status == 0);
  const std::vector<std::string> patterns = split(outcome.output);
  const auto rows = split(read_text("common/warpsim/tests/nsight_counts_h100.csv"));
  REQUIRE(rows.size() == 1 + patterns.size());
  const std::vector<std::string> columns = split(rows[0], ',');
  for (std::size_t launch = 0; launch < patterns.size(); ++launch) {
    std::string ours = patterns[launch];
    for (std::size_t column = 2; column < columns.size(); ++column) {
      ours += "," + std::to_string(outcome.kernels.at(launch).counts.at(columns[column]));
    }
    CHECK(ours == rows[1 + launch]);
  }
}

TEST_CASE("sectors and footprints agree with sets of bytes on random requests") {
  std::mt19937 random(1);
  Footprint footprint;
  std::set<std::uint64_t> all_bytes;
  for (int round = 0; round < 500; ++round) {
    const unsigned size = 1U << random() % 5;
    const std::uint64_t first = random() % 100000;
    const bool scattered = random() % 2 == 0;
    const std::uint32_t lanes = random() % 2 == 0 ? ~0U >> random() % 32 << random() % 32
                                                  : static_cast<std::uint32_t>(random() | 1);
    std::array<std::uint64_t, 32> addresses{};
    std::set<std::uint64_t> bytes;
    std::set<std::uint64_t> sectors;
    for (unsigned lane = 0; lane < 32; ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      addresses[lane] = (first + (scattered ? random() % 64 : lane)) * size;
      sectors.insert(addresses[lane] / 32);
      for (unsigned byte = 0; byte < size; ++byte) bytes.insert(addresses[lane] + byte);
    }
    const Request request{addresses.data(), lanes, size};
    REQUIRE(global_sectors(request).actual == sectors.size());
    REQUIRE(global_sectors(request).ideal == (bytes.size() + 31) / 32);
    REQUIRE(distinct_addresses(request) == bytes.size() / size);
    footprint.add(request);
    all_bytes.merge(bytes);
  }
  CHECK(footprint.bytes() == all_bytes.size());
}

TEST_CASE("a strided store is charged to its own line") {
  const ReportedKernel kernel = counted("transpose");
  CHECK(kernel.name == "transpose_naive(float*, float const*)");
  check_counts(kernel.counts, {{"launches", 1},
                               {"library_launches", 0},
                               {"default_stream_launches", 1},
                               {"blocks", 4},
                               {"warps", 128},
                               {"threads", 4096},
                               {"global_distinct_load_bytes", 16384},
                               {"global_distinct_store_bytes", 16384},
                               {"host_memory_store_bytes", 0}});
  check_counts(at_mark(kernel, "row load"), {{"global_load_requests", 128},
                                             {"global_load_lanes", 4096},
                                             {"global_load_bytes", 16384},
                                             {"global_load_sectors", 128 * 4},
                                             {"global_store_requests", 0}});
  check_counts(at_mark(kernel, "column store"),
               {{"global_store_sectors", 128 * 32}, {"global_store_ideal_sectors", 128 * 4}});
}

TEST_CASE("padding a tile removes its bank conflicts") {
  const ReportedKernel plain = simulate("counted", "transpose").kernels.at(1);
  check_counts(at_mark(plain, "column of the tile"),
               {{"shared_load_wavefronts", 128 * 32}, {"shared_load_ideal_wavefronts", 128}});
  check_counts(at_mark(plain, "barrier"), {{"barriers", 4}});
  check_counts(counted("padded").counts, {{"shared_load_wavefronts", 128},
                                          {"shared_store_wavefronts", 128},
                                          {"default_stream_launches", 0},
                                          {"host_memory_load_bytes", 0},
                                          {"host_memory_store_bytes", 16384}});
}

TEST_CASE("each further constant address is a replay, and parameters are not counted") {
  const ReportedKernel kernel = counted("constant");
  check_counts(kernel.counts, {{"constant_load_requests", 2},
                               {"constant_load_lanes", 64},
                               {"constant_distinct_load_bytes", 8 * 4},
                               {"global_load_requests", 0},
                               {"float_operations", 32}});
  check_counts(at_mark(kernel, "one address"), {{"constant_replays", 0}});
  check_counts(at_mark(kernel, "several addresses"), {{"constant_replays", 7}});
}

TEST_CASE("atomics count lanes, and intrinsics count at the line that calls them") {
  const ReportedKernel kernel = counted("cooperate");
  check_counts(kernel.counts, {{"shuffles", 6},
                               {"votes", 6},
                               {"barriers", 6},
                               {"divisions", 3 * 64},
                               {"float_atomics", 0}});
  check_counts(at_mark(kernel, "shared atomic"), {{"shared_atomics", 3 * 64}});
  check_counts(at_mark(kernel, "five lanes"),
               {{"global_atomics", 3 * 5}, {"branches", 6}, {"divergent_branches", 3}});
}

TEST_CASE("a thread that does all the work shows as the busiest") {
  const Counts counts = counted("alone").counts;
  check_counts(counts, {{"warps", 4},
                        {"global_load_bytes", 4000},
                        {"global_distinct_load_bytes", 400},
                        {"float_atomics", 1}});
  CHECK(counts.at("busiest_thread_instructions") > counts.at("lane_instructions") * 3 / 4);
  CHECK(counts.at("busiest_thread_instructions") < counts.at("busiest_block_instructions"));
  CHECK(counts.at("busiest_block_instructions") < counts.at("lane_instructions"));
}

TEST_CASE("blocks that draw their work from a counter share it, as they would on a GPU") {
  const Counts counts = counted("draw").counts;
  CHECK(counts.at("busiest_block_bytes") < counts.at("global_store_bytes") / 6);
}

TEST_CASE("an array indexed at run time is in local memory") {
  check_counts(counted("local").counts, {{"local_load_requests", 1}, {"local_store_requests", 1}});
}

TEST_CASE("every form of floating-point division counts, and none as an integer one") {
  const ReportedKernel kernel = counted("divide");
  for (const char* mark :
       {"exact division", "fast division", "reciprocal", "double division", "half reciprocal"}) {
    INFO(mark);
    check_counts(at_mark(kernel, mark), {{"float_divisions", 1}});
  }
  check_counts(kernel.counts, {{"float_divisions", 5}, {"divisions", 0}});
}

TEST_CASE("the shuffles of a library's algorithm are not the kernel's own") {
  const ReportedKernel kernel = counted("libraries");
  check_counts(kernel.counts, {{"library_launches", 0},
                               {"library_distinct_bytes", 0},
                               {"shuffles", 12},
                               {"own_shuffles", 2}});
  for (const char* mark : {"intrinsic", "tile's shuffle"}) {
    check_counts(at_mark(kernel, mark),
                 {{"own_shuffles", 1}, {"library_algorithm_instructions", 0}});
  }
  for (const char* mark : {"group's reduction", "CUB's reduction"}) {
    CHECK(at_mark(kernel, mark)["library_algorithm_instructions"] >= 5 * 32);
  }
}

TEST_CASE("a tree has many rounds and a small fan-in, and idle blocks change neither") {
  const Outcome outcome = simulate("counted", "trees");
  REQUIRE(outcome.status == 0);
  check_counts(outcome.kernels.at(0).counts, {{"sharing_blocks", 2},
                                              {"sharing_threads", 2 * 256},
                                              {"sharing_senders", 2 * 255},
                                              {"sharing_rounds", 2 * 8},
                                              {"sharing_fan_in", 2 * 8},
                                              {"busiest_block_bytes", 257 * 4}});
  check_counts(outcome.kernels.at(1).counts,
               {{"sharing_rounds", 2 * 2}, {"sharing_fan_in", 2 * 30}});
  check_counts(outcome.kernels.at(2).counts, {{"sharing_rounds", 2}, {"sharing_fan_in", 2 * 255}});
}

TEST_CASE("work overlaps only as many bytes as the work beside it has") {
  const Outcome outcome = simulate("counted", "overlap");
  REQUIRE(outcome.status == 0);
  check_counts(outcome.host, {{"overlappable_copy_bytes", 8192},
                              {"upload_kernel_overlap_bytes", 256},
                              {"download_kernel_overlap_bytes", 256},
                              {"upload_download_overlap_bytes", 1024}});
  check_counts(outcome.kernels.at(0).counts,
               {{"global_load_bytes", 384}, {"global_wide_load_bytes", 256}});
}

}  // namespace
}  // namespace warpsim::testing
