// Most functions meet the same inputs, through data_cases(). Some add cases of their own.
#include "exercise/cases.hpp"

#include <algorithm>

#include "cases_checks.hpp"
#include "cases_damage.hpp"
#include "cases_parts.hpp"
#include "codec.hpp"

namespace ans {
namespace {

// Over five times what a thread block of 1,024 threads takes, with a segment for each warp.
constexpr size_t kTechniqueSize = 680'001;

Case at_full_size(Check check, const Sample& sample) {
  Case timed = at_one_precision(sample.name, check, sample, {3000});
  timed.full_size = kFullSize;
  return timed;
}

Case first_case(Check check, size_t technique_size = kTechniqueSize) {
  Case exponents = at_full_size(check, kExponents);
  exponents.technique_size = technique_size;
  exponents.takes_input = true;
  return exponents;
}

// Around a vector, a row, a segment, and the eight segments that a thread block usually takes.
std::vector<size_t> edge_sizes() {
  return {0, 1, 17, 31, 32, 33, 255, 1025, 4095, 4096, 4097, 8 * 4096 + 33};
}

// The sizes take the precisions in turn. Other cases try every precision at one size.
Case edges_case(Check check) {
  const auto run = [=](Trial& trial) {
    run_check(trial, check, kGeometric, kEveryOption[trial.n % kEveryOption.size()],
              /*every_symbol=*/true);
  };
  return {.name = "edges", .run = run, .sizes = edge_sizes()};
}

std::vector<Case> data_cases(Check check, const std::vector<Case>& more = {}) {
  std::vector<Case> cases{
      first_case(check),
      edges_case(check),
      at_every_precision("incompressible", check, kUniform, {700, 8192}),
      at_every_precision("one-symbol", check, kOneSymbol, {64, 5000}),
      at_every_precision("rare-symbols", check, kRareSymbols, {600, 9000}),
      at_every_precision("longest-block", check, kRareBlock, {12 * kBlockBytes})};
  cases.insert(cases.end(), more.begin(), more.end());
  return cases;
}

// For the functions whose speed depends on the data.
std::vector<Case> on_all_data(Check check, std::vector<Case> more = {}) {
  more.insert(more.begin(), {at_full_size(check, kGeometric), at_full_size(check, kUniform)});
  return data_cases(check, more);
}

// The precision means nothing to a histogram.
std::vector<Case> histogram_cases() {
  // Large enough that a fixed grid of a thousand thread blocks is within the budget of atomics.
  constexpr size_t kSize = 1'000'003;
  // Here a warp's bytes nearly all differ, so grouping equal ones saves no global atomic.
  Case uniform = at_full_size(check_histogram, kUniform);
  uniform.technique_size = kSize;
  return {first_case(check_histogram, kSize),
          at_one_precision("edges", check_histogram, kGeometric, edge_sizes()),
          at_one_precision("incompressible", check_histogram, kUniform, {700, 8207}),
          at_one_precision("one-symbol", check_histogram, kOneSymbol, {64, 70'001}),
          at_one_precision("rare-symbols", check_histogram, kRareSymbols, {600, 9000}),
          at_full_size(check_histogram, kGeometric),
          uniform,
          warpbook::index_probe(probe_histogram)};
}

// More segments than one thread block has threads. They have few words and no checksum, so that the
// scan is a large part of the work.
Case long_index_case() {
  Case of =
      at_one_precision("long-index", check_pack, kRareSymbols, {256 * kBlockBytes}, {10, false});
  of.technique_size = 1100 * kBlockBytes;
  return of;
}

Case batch_case(void (*check)(Trial&)) {
  return {.name = "batch", .run = check, .sizes = {0, 2, 5}, .technique_size = 14};
}

// With a single row, nearly all of the work is in making the table. Every symbol has a few slots,
// so that any way of sharing out the symbols or the slots is even.
Case one_row_case(Check check) {
  const auto run = [=](Trial& trial) {
    run_check(trial, check, kUniform, {kMinPrecision, false}, /*every_symbol=*/true);
  };
  return {.name = "one-row", .run = run, .technique_size = kLanes};
}

// The first segment reaches the limit in its last row. In an earlier one, a late word would be the
// same.
Case exact_limit_case(Check check) {
  return at_one_precision("two-runs", check, kTwoRuns, {2 * kBlockBytes});
}

void add_cases(std::vector<Case>& all, const char* function, const std::vector<Case>& cases) {
  for (const Case& of : cases) all.emplace_back(of).function = function;
}

std::vector<Case> decode_cases() {
  std::vector<Case> more = damage_cases_for_decode();
  more.push_back(one_row_case(check_decode));
  return on_all_data(check_decode, more);
}

// One constant is a valid capacity at every precision. So that function is checked by itself, but
// earns nothing by itself: it counts as one of the encoder's cases.
std::vector<Case> encode_cases() {
  const auto check_finished_capacity = [](Trial& trial) {
    try {
      check_capacity(trial);
    } catch (const warpbook::Unstarted& waiting) {
      throw warpbook::Failure(waiting.what());
    }
  };
  std::vector<Case> cases;
  add_cases(cases, "ans_block_capacity",
            {{.name = "capacity", .run = check_capacity, .sizes = {0}, .weight = 0}});
  const Case capacity{.name = "capacity", .run = check_finished_capacity, .sizes = {0}};
  add_cases(
      cases, "ans_encode",
      on_all_data(check_encode, {capacity, exact_limit_case(check_encode),
                                 one_row_case(check_encode), warpbook::index_probe(probe_encode)}));
  return cases;
}

std::vector<Case> archive_cases() {
  std::vector<Case> cases;
  add_cases(cases, "ans_archive_bound",
            {{.name = "bounds", .run = check_usual_bounds, .sizes = {0}, .weight = 0.25},
             {.name = "large-bounds", .run = check_large_bounds, .sizes = {0}}});
  add_cases(cases, "ans_pack", data_cases(check_pack, {long_index_case()}));
  return cases;
}

std::vector<Case> codec_cases() {
  // One segment more than a scan of kThreads takes in a step.
  const Case long_index =
      at_one_precision("long-index", check_compress, kRareSymbols, {256 * kBlockBytes + 1});
  const std::vector<Case> compressing =
      on_all_data(check_compress,
                  {batch_case(check_compress_batch), exact_limit_case(check_compress), long_index});
  std::vector<Case> more = damage_cases_for_decompress();
  more.push_back(batch_case(check_decompress_batch));
  const std::vector<Case> decompressing = on_all_data(check_decompress, more);

  // In turns, so that the two timings on each kind of data are shown side by side.
  std::vector<Case> cases;
  for (size_t i = 0; i < std::max(compressing.size(), decompressing.size()); ++i) {
    if (i < compressing.size()) cases.emplace_back(compressing[i]).function = "ans_compress";
    if (i < decompressing.size()) cases.emplace_back(decompressing[i]).function = "ans_decompress";
  }
  return cases;
}

}  // namespace
}  // namespace ans

warpbook::LabCases warpbook::lab_cases() {
  using namespace ans;
  const Case large_counts =
      at_every_precision("large-counts", check_table_of_large_counts, kGeometric, {10'000});
  return {.lab = "05-ans",
          .exercises = {{"1_histogram", histogram_cases()},
                        {"2_table", data_cases(check_table, {large_counts})},
                        {"3_decode", decode_cases()},
                        {"4_encode", encode_cases()},
                        {"5_archive", archive_cases()},
                        {"6_fast", codec_cases()}},
          .compress = compress_file,
          .decompress = decompress_file,
          .parts = all_parts(),
          .benchmarks = {
              {"6_fast",
               {timed_batch("items-of-1MiB", 1 << 20), timed_batch("items-of-16KiB", 16 << 10)}}}};
}
