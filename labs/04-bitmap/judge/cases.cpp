// A trial's n is the bitmap's size in bits, unless its case says otherwise.
#include "exercise/cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "checked_calls.hpp"
#include "explain.hpp"
#include "file_tools.hpp"
#include "part_checks.hpp"
#include "patterns.hpp"

namespace wah {
namespace {

using warpbook::Case;
using warpbook::Device;
using warpbook::Failure;
using warpbook::Trial;

constexpr size_t kWordBytes = sizeof(uint32_t);

// The pattern's bitmap, or the INPUT= file's.
Bitmap bitmap_for(Trial& trial, const Pattern& pattern) {
  if (trial.n > kMaxBits) {
    throw warpbook::InputError(fmt::format("a bitmap has at most {} bits", kMaxBits));
  }
  Bitmap bitmap =
      trial.input.empty() ? pattern.make(trial.n, trial.random) : read_source(trial.input).bitmap;
  trial.n = bitmap.bits;
  return bitmap;
}

std::string label_for(const Trial& trial, const Pattern& pattern) {
  return trial.input.empty() ? pattern.name : "file";
}

// Checks one exercise on a bitmap. The label names the bitmap in timings and notes.
using Check = void(Trial& trial, const Bitmap& bitmap, const std::string& label);

std::vector<Case> cases_for(Check* check, const std::vector<Pattern>& patterns) {
  std::vector<Case> cases;
  cases.reserve(patterns.size());
  for (const Pattern& pattern : patterns) {
    const auto run = [=](Trial& trial) {
      check(trial, bitmap_for(trial, pattern), label_for(trial, pattern));
    };
    cases.push_back({.name = pattern.name,
                     .run = run,
                     .sizes = pattern.sizes,
                     .technique_size = pattern.technique_size,
                     .full_size = pattern.full_size,
                     .takes_input = true});
  }
  return cases;
}

void check_groups(Trial& trial, const Bitmap& bitmap, const std::string& /*label*/) {
  Device& device = trial.device;
  Words expected(group_count(bitmap.bits));
  const auto in = device.input("bitmap", bitmap.words);
  const auto out = device.output<uint32_t>("groups", expected.size());
  device.call(FUNCTION(wah_groups), out, in, bitmap.bits, device.stream());

  const auto split = [&] {
    baseline::split_groups(expected.data(), bitmap.words.data(), bitmap.bits);
  };
  split();
  const Words groups = device.read(out);
  expect_same_words("groups", groups, expected, explain_groups(groups, expected, bitmap.bits));
  trial.time({.reads = in.size * kWordBytes, .writes = out.size * kWordBytes, .baseline = split},
             FUNCTION(wah_groups), out, in, bitmap.bits, device.stream());
}

// In a bitmap of 2^33 bits that exists only as addresses, the second half must be read too.
void probe_groups(Trial& trial) {
  Device& device = trial.device;
  const auto bitmap = device.output<uint32_t>("bitmap", bitmap_words(trial.n));
  const auto groups = device.output<uint32_t>("groups", group_count(trial.n));
  // A little past bit 2^32, since the word after a wrapped index's last may be read too.
  device.set_probe(true, bitmap.pointer + bitmap.size / 2 + kBlockGroups);
  device.call(FUNCTION(wah_groups), groups, bitmap, trial.n, device.stream());
  const warpbook::Probe& probe = device.calls().back().activity.probe;
  if (probe.reached || probe.gave_up) return;
  throw Failure(
      "in a bitmap of 2^33 bits, the bits past 2^32 are never read\n"
      "A number that has only 32 bits cannot count them. Use size_t for `bits` and for 31 * g, "
      "and\nconvert g to size_t before you multiply.");
}

std::vector<Case> group_cases() {
  // Five blocks of 1,024 threads, even if each thread takes a whole row.
  std::vector<Case> cases = cases_for(check_groups, {dense_pattern(3 * kTechniqueBits)});
  cases.push_back(warpbook::index_probe(probe_groups));
  return cases;
}

void check_compression(Trial& trial, Compressor compressor, const Bitmap& bitmap,
                       const std::string& label) {
  const Compression call = compress_on(trial.device, compressor, bitmap);
  if (bitmap.bits > 0) {
    const double density = static_cast<double>(count_set_bits(bitmap)) / bitmap.bits;
    trial.note(fmt::format(
        "{}: {} words for {} groups; random bits of the same density would take {:.0f}.", label,
        call.result.size(), call.words.size,
        std::max(1.0, expected_words(call.words.size, density))));
  }
  Words room(call.result.size());
  const auto compress = [&] {
    baseline::compress(room.data(), bitmap.words.data(), bitmap.bits, compressor.form);
  };
  trial.time(
      {"compress " + label, call.bitmap.size * kWordBytes, room.size() * kWordBytes, compress},
      compressor.function, call.words, call.word_count, call.bitmap, bitmap.bits,
      trial.device.stream());
}

void check_decompression(Trial& trial, Decompressor decompressor, const Bitmap& bitmap,
                         const std::string& label) {
  const Words canonical = baseline::compressed(bitmap.words, bitmap.bits);
  // The block-local form adds nothing at large sizes but a wait.
  if (!trial.is_timed() && bitmap.bits < 2 * kTileBits + kBlockBits) {
    const Words block_local = baseline::compressed(bitmap.words, bitmap.bits, Form::kBlockLocal);
    if (block_local != canonical) {
      decompress_on(trial.device, decompressor, block_local, bitmap.bits);
    }
  }
  Decompression call = decompress_on(trial.device, decompressor, canonical, bitmap.bits);
  const auto decompress = [&] {
    baseline::decompress(call.result.words.data(), bitmap.bits, canonical);
  };
  trial.time({"decompress " + label, call.words.size * kWordBytes, call.bitmap.size * kWordBytes,
              decompress},
             decompressor, call.bitmap, bitmap.bits, call.words, call.words.size,
             trial.device.stream());
}

void check_blocks(Trial& trial, const Bitmap& bitmap, const std::string& label) {
  check_compression(trial, kBlockCompressor, bitmap, label);
}

void check_decompress(Trial& trial, const Bitmap& bitmap, const std::string& label) {
  check_decompression(trial, kDecompressor, bitmap, label);
}

// Here n counts code words.
void check_many_words(Trial& trial) {
  const Bitmap noise = random_bitmap(std::min(trial.n, kMaxGroups) * kGroupBits, 1, trial.random);
  decompress_on(trial.device, kDecompressor, baseline::compressed(noise.words, noise.bits),
                noise.bits);
}

std::vector<Case> decompress_cases() {
  std::vector<Case> cases = cases_for(check_decompress, all_patterns({.ones = kTechniqueBits}));
  // One block of 1,024 threads cannot scan the totals of so many tiles in one step.
  cases.push_back({.name = "many-words", .run = check_many_words, .sizes = {1026 * 1024 + 5}});
  return cases;
}

void check_fast_compress(Trial& trial, const Bitmap& bitmap, const std::string& label) {
  check_compression(trial, kFastCompressor, bitmap, label);
}

void check_fast_decompress(Trial& trial, const Bitmap& bitmap, const std::string& label) {
  check_decompression(trial, kFastDecompressor, bitmap, label);
}

// The blocks of the last call's first kernel that loads anything. 0 on a GPU, which counts nothing.
size_t tiles_of_last_call(const Device& device) {
  const std::string& report = device.calls().back().activity.report;
  if (report.empty()) return 0;
  const nlohmann::json json = nlohmann::json::parse(report);
  for (const nlohmann::json& kernel : json.at("kernels")) {
    if (kernel.value("global_load_requests", 0.0) > 0) return kernel.at("blocks");
  }
  return 0;
}

// The noise makes more than 2^16 words, and the fill after it is longer than 2^16 groups.
void compress_noise_and_fill(Trial& trial, size_t bits) {
  constexpr size_t kNoiseWords = 70000;
  Bitmap bitmap = random_bitmap(bits, 1, trial.random);
  const Bitmap ones = constant_bitmap(bits, true);
  for (size_t w = kNoiseWords; w < ones.words.size(); ++w) bitmap.words[w] = ones.words[w];
  compress_on(trial.device, kFastCompressor, bitmap);
}

// A look-back must meet 32 statuses in a row that hold no prefix. warpsim always brings that about
// in a grid of 40 to 47 blocks, so an answer with tiles of another size gets a second call.
void check_many_tiles(Trial& trial) {
  constexpr size_t kFewest = 40;
  constexpr size_t kMost = 47;
  compress_noise_and_fill(trial, std::min(trial.n, kMaxBits));
  const size_t tiles = tiles_of_last_call(trial.device);
  // Fewer blocks than this take several tiles each, since no such tile fits in shared memory.
  if (tiles < kFewest / 2 || (tiles >= kFewest && tiles <= kMost)) return;
  compress_noise_and_fill(trial, trial.n * (kFewest + 3) / tiles);
}

// What would keep lab 6 from recording a call, and what no budget sees. The first of the two calls
// may set up memory that it keeps.
void expect_recordable(Trial& trial, const std::function<void()>& call) {
  call();
  call();
  warpbook::Counters counters = trial.device.calls().back().activity.totals;
  // The judge waits once, after the call.
  if (trial.n == 0 && counters["synchronizations"] > 1) {
    throw Failure(
        "the host waits for the device when the bitmap is empty\n"
        "Lab 6 records the function in a graph, so it may only queue work on the stream, as "
        "cudaMemsetAsync does.");
  }
  if (const double kept = counters["allocated_bytes"] - counters["freed_bytes"]; kept > 0) {
    throw Failure(fmt::format(
        "a repeated call allocates {} bytes that it does not free\n"
        "Take scratch memory with warpbook::DeviceBuffer. Unlike cudaMalloc, that can be recorded "
        "in lab 6's graph.",
        kept));
  }
}

void check_recordable_compress(Trial& trial) {
  const Bitmap noise = bitmap_for(trial, dense_pattern());
  expect_recordable(trial, [&] { compress_on(trial.device, kFastCompressor, noise); });
}

void check_recordable_decompress(Trial& trial) {
  const Bitmap noise = bitmap_for(trial, dense_pattern());
  const Words words = baseline::compressed(noise.words, noise.bits);
  expect_recordable(trial,
                    [&] { decompress_on(trial.device, kFastDecompressor, words, noise.bits); });
}

// The two functions take turns, so that each bitmap's two timings are shown together.
std::vector<Case> fast_cases() {
  TechniqueBits technique{.dense = kTechniqueBits / 2, .sparse = 0, .ones = kTechniqueBits / 2};
  std::vector<Case> compress = cases_for(check_fast_compress, all_patterns(technique));
  // A block may write much of a fill, and one fill must still be work for several.
  technique.ones = technique.very_sparse = 2 * kTechniqueBits;
  std::vector<Case> decompress = cases_for(check_fast_decompress, all_patterns(technique));
  compress.push_back({"recordable", check_recordable_compress, {0, kRowBits}});
  decompress.push_back({"recordable", check_recordable_decompress, {0, kRowBits}});
  std::vector<Case> cases;
  for (size_t i = 0; i < compress.size(); ++i) {
    cases.emplace_back(std::move(compress[i])).function = kFastCompressor.function.name;
    cases.emplace_back(std::move(decompress[i])).function = kFastDecompressor.name;
  }
  // The decompressor has no such case: over so many code words, a slow search would time out.
  cases.push_back({.name = "many-tiles",
                   .run = check_many_tiles,
                   .sizes = {40 * kTileBits + 500},
                   .function = kFastCompressor.function.name});
  return cases;
}

std::vector<Case> fast_benchmarks() {
  const std::vector<Pattern> clustered{{"runs-of-97", clustered_bitmap, {}, 0, kFullBits}};
  return {cases_for(check_fast_compress, clustered).front(),
          cases_for(check_fast_decompress, clustered).front()};
}

void check_count(Trial& trial, const Words& a, const Words& b, const std::string& label) {
  Device& device = trial.device;
  const Words a_ends = baseline::word_ends(a);
  const Words b_ends = baseline::word_ends(b);
  const IndexedWah remote_a{device.input("a.words", a), device.input("a.ends", a_ends), a.size()};
  const IndexedWah remote_b{device.input("b.words", b), device.input("b.ends", b_ends), b.size()};
  const auto result = device.output<unsigned long long>("result", 1);
  device.call(FUNCTION(wah_count_and), result, remote_a, remote_b, device.stream());

  uint64_t expected = 0;
  const auto count = [&] { expected = baseline::count_and(a, a_ends, b, b_ends); };
  count();
  const std::string fault = explain_count(device.read(result)[0], expected, a, b);
  if (!fault.empty()) throw warpbook::wrong_result<uint64_t>("result", fault);
  trial.time({label, 2 * (a.size() + b.size()) * kWordBytes, sizeof expected, count},
             FUNCTION(wah_count_and), result, remote_a, remote_b, device.stream());
}

// B's first third is A's, its second is unrelated, and its last is mostly A's flipped. So words of
// the two end both together and apart, and fills of every kind meet. B is in the block-local form.
void check_query(Trial& trial, const Bitmap& a, const std::string& label) {
  Bitmap b = inverted(a);
  const Bitmap runs = bitmap_of_runs(a.bits, 100, trial.random);
  for (size_t w = 0; w < b.words.size(); ++w) {
    const size_t third = 3 * w / b.words.size();
    b.words[w] = third == 0 ? a.words[w] : third == 1 ? runs.words[w] : b.words[w] | runs.words[w];
  }
  check_count(trial, baseline::compressed(a.words, a.bits),
              baseline::compressed(b.words, b.bits, Form::kBlockLocal), label);
}

// Each bitmap has one fill of ones that lies across thousands of the other's words.
void check_lopsided(Trial& trial) {
  Bitmap a = bitmap_for(trial, dense_pattern());
  Bitmap b = bitmap_for(trial, dense_pattern());
  const Bitmap ones = constant_bitmap(trial.n, true);
  for (size_t w = 0; w < ones.words.size(); ++w) {
    (w < ones.words.size() / 2 ? a : b).words[w] = ones.words[w];
  }
  check_count(trial, baseline::compressed(a.words, a.bits), baseline::compressed(b.words, b.bits),
              "lopsided");
}

// After n bits of noise, a fill of ones takes both bitmaps to the largest size that there is.
void check_vast(Trial& trial) {
  const auto make = [&] {
    const Bitmap start = bitmap_for(trial, dense_pattern());
    Words words = baseline::compressed(start.words, start.bits);
    const size_t rest = kMaxGroups - group_count(start.bits);
    if (rest > 0) words.push_back(make_word(kAllOnes, rest));
    return words;
  };
  const Words a = make();
  check_count(trial, a, make(), "vast");
}

std::vector<Case> query_cases() {
  // All ones make so few code words that a valid answer may give them to one block.
  std::vector<Case> cases = cases_for(check_query, all_patterns({}));
  cases.push_back({.name = "lopsided", .run = check_lopsided, .technique_size = kTechniqueBits});
  cases.push_back({.name = "vast", .run = check_vast, .sizes = {2 * kTileBits + 1000}});
  return cases;
}

}  // namespace
}  // namespace wah

warpbook::LabCases warpbook::lab_cases() {
  using namespace wah;
  return {.lab = "04-bitmap",
          .exercises = {{"1_groups", group_cases()},
                        {"2_blocks", cases_for(check_blocks, all_patterns({}))},
                        {"3_decompress", decompress_cases()},
                        {"4_query", query_cases()},
                        {"5_fast", fast_cases()}},
          .compress = compress_file,
          .decompress = decompress_file,
          .parts = {{"2_blocks", block_parts()},
                    {"3_decompress", decompress_parts()},
                    {"5_fast", fast_parts()}},
          .benchmarks = {{"5_fast", fast_benchmarks()}}};
}
