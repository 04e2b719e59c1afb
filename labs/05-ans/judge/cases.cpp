// Every exercise meets the same inputs, through data_cases(). Some add cases of their own.
#include "exercise/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec.hpp"
#include "damage.hpp"
#include "data/compression.hpp"
#include "driver.hpp"
#include "expect.hpp"
#include "rival.hpp"
#include "samples.hpp"

namespace ans {
namespace {

using warpbook::Case;
using warpbook::Failure;
using warpbook::in_context;
using warpbook::InputError;
using warpbook::Trial;

constexpr size_t kFullSize = size_t{256} << 20;
constexpr size_t kTechniqueSize = 200'001;

// One of each precision, and a checksum both present and absent.
constexpr std::array kEveryOption{Options{9, true}, Options{10, false}, Options{11, true}};
constexpr Options kUsualOptions{10, true};

struct Input {
  std::string name;
  Bytes bytes;
  Options options;
  Table frequencies;  // For the exercises that are given a table.

  Archive archive() const { return compress(bytes, frequencies, options); }
};

using Check = void (*)(Trial&, const Input&);

Bytes bytes_for(Trial& trial, const Sample& sample) {
  if (trial.n > kMaxBytes) throw InputError(fmt::format("N is at most {}", kMaxBytes));
  Bytes bytes =
      trial.input.empty() ? sample.make(trial.random, trial.n) : read_plain_file(trial.input);
  trial.n = bytes.size();
  return bytes;
}

// With `every_symbol`, those that do not occur get slots too, as the format allows.
void run_check(Trial& trial, Check check, const Sample& sample, Options options,
               bool every_symbol = false) {
  Input input{trial.input.empty() ? sample.name : trial.input.filename().string(),
              bytes_for(trial, sample),
              options,
              {}};
  Counts counts = histogram(input.bytes);
  for (Count& count : counts) count += every_symbol;
  input.frequencies = best_table(counts, options.precision);
  const std::string data = fmt::format("The data: {}, precision {}, {} checksum.", input.name,
                                       options.precision, options.checksum ? "with a" : "no");
  in_context({.after = data}, [&] { check(trial, input); });
}

Case at_every_precision(std::string name, Check check, const Sample& sample,
                        std::vector<size_t> sizes, bool every_symbol = false) {
  const auto run = [=](Trial& trial) {
    for (const Options options : kEveryOption) {
      run_check(trial, check, sample, options, every_symbol);
    }
  };
  return {.name = std::move(name), .run = run, .sizes = std::move(sizes)};
}

Case at_full_size(Check check, const Sample& sample) {
  return {.name = sample.name,
          .run = [=](Trial& trial) { run_check(trial, check, sample, kUsualOptions); },
          .full_size = kFullSize};
}

std::vector<Case> data_cases(Check check, const std::vector<Case>& more = {}) {
  Case exponents = at_full_size(check, kExponents);
  exponents.technique_size = kTechniqueSize;
  exponents.takes_input = true;
  std::vector<Case> cases{
      exponents,
      // Around a vector, a row, a block, and the eight blocks that a thread block usually takes.
      at_every_precision("edges", check, kGeometric,
                         {0, 1, 17, 31, 32, 33, 255, 1025, 4095, 4096, 4097, 8 * 4096 + 33}, true),
      at_every_precision("incompressible", check, kUniform, {700, 8192}),
      at_every_precision("one-symbol", check, kOneSymbol, {64, 5000}),
      at_every_precision("rare-symbols", check, kRareSymbols, {600, 9000}),
      at_every_precision("longest-block", check, kRareBlock, {12 * kBlockBytes})};
  cases.insert(cases.end(), more.begin(), more.end());
  return cases;
}

// For the exercises whose speed depends on the data.
std::vector<Case> on_all_data(Check check, std::vector<Case> more = {}) {
  more.insert(more.begin(), {at_full_size(check, kGeometric), at_full_size(check, kUniform)});
  return data_cases(check, more);
}

// The table's GB/s counts bytes read and written. Codecs are compared by their plain bytes alone.
void note_plain_speed(Trial& trial) {
  if (!trial.is_timed()) return;
  const warpbook::Timing& timing = trial.timings().back();
  trial.note(fmt::format("{}: {:.0f} GB/s of plain bytes", timing.label,
                         timing.n / timing.milliseconds / 1e6));
}

// ---- Exercises 1 and 2.

void check_histogram(Trial& trial, const Input& input) {
  Driver driver(trial, {input.name, trial.n, sizeof(Counts), [&] { histogram(input.bytes); }});
  expect_counts(driver.histogram(input.bytes), input.bytes);
}

void check_table_of(Trial& trial, const Input& input, const Counts& counts) {
  const int precision = input.options.precision;
  Driver driver(
      trial, {input.name, sizeof(Counts), sizeof(Table), [&] { best_table(counts, precision); }});
  const Table frequencies = driver.table(counts, precision);
  expect_good_table(frequencies, counts, precision);
  trial.note(fmt::format("{}: {:.4f} bits a byte; the best table {:.4f}, entropy {:.4f}",
                         input.name, cost(counts, frequencies, precision),
                         cost(counts, best_table(counts, precision), precision),
                         warpbook::entropy(counts)));
}

void check_table(Trial& trial, const Input& input) {
  check_table_of(trial, input, histogram(input.bytes));
}

void check_table_of_large_counts(Trial& trial, const Input& input) {
  Counts counts = histogram(input.bytes);
  for (Count& count : counts) count *= kMaxBytes / std::max<size_t>(trial.n, 1);
  in_context(
      {.after = "The counts add up to almost 2^32, so a count times 2^precision needs 64 bits."},
      [&] { check_table_of(trial, input, counts); });
}

// ---- Exercise 3.

void check_decode(Trial& trial, const Input& input) {
  const Archive archive = input.archive();
  const Bytes file = write_with_junk(archive, trial.random);
  Bytes scratch(trial.n);
  const Decoded decoded =
      Driver(trial, {input.name, file.size(), trial.n, [&] { decode(archive, scratch); }})
          .decode(file);
  expect_decoded(decoded.bytes, input.bytes);
  in_context({.after = "The archive is sound, and every byte was decoded."},
             [&] { expect_first_damaged(decoded.damage, kNoBlock, trial.n); });
  note_plain_speed(trial);
}

void check_damaged_blocks(Trial& trial, const Input& input) {
  if (trial.n == 0) return check_decode(trial, input);
  Bytes scratch(trial.n);
  for (const Damaged& damaged : with_damaged_blocks(input.archive(), trial.random)) {
    in_context({.after = "The archive is damaged: " + damaged.fault + "."}, [&] {
      expect_first_damaged(Driver(trial.device).decode(write_archive(damaged.archive)).damage,
                           decode(damaged.archive, scratch), trial.n);
    });
  }
}

Case damage_case(Check check) {
  return {.name = "damaged",
          .run = [=](Trial& trial) { run_check(trial, check, kGeometric, kUsualOptions); },
          .sizes = {2 * kBlockBytes + 1000}};
}

// ---- Exercises 4 and 5.

void check_encode(Trial& trial, const Input& input) {
  const int precision = input.options.precision;
  const Header header = input.archive().header;
  Driver driver(trial, {input.name, trial.n, archive_size(header.blocks, header.payload_words),
                        [&] { encode(input.bytes, input.frequencies, precision); }});
  expect_encoded(driver.encode(input.bytes, input.frequencies, precision), input.bytes,
                 input.frequencies, precision);
  note_plain_speed(trial);
}

void check_pack(Trial& trial, const Input& input) {
  Encoded encoded = encode(input.bytes, input.frequencies, input.options.precision);
  for (size_t block = 0; block < encoded.word_counts.size(); ++block) {
    const auto words = encoded.words.begin() + block * encoded.capacity;
    std::fill(words + encoded.word_counts[block], words + encoded.capacity, 0xBAD);
  }
  const auto baseline = [&] {
    return pack(encoded, input.bytes, input.frequencies, input.options);
  };
  const Archive expected = baseline();
  const size_t size = archive_size(expected.header.blocks, expected.header.payload_words);
  Driver driver(trial, {input.name, trial.n + size, size, baseline});
  expect_archive(driver.pack(encoded, input.bytes, input.frequencies, input.options), expected,
                 input.bytes);
  trial.note(input.name + ": " + size_beside_entropy(input.bytes, size));
}

// Only the bound is asked for, so these sizes need no memory.
void check_large_bounds(Trial& trial) {
  for (const size_t n : {size_t{1} << 22, size_t{1} << 28, size_t{3'435'524'097}, kMaxBytes}) {
    for (const Options options : kEveryOption) {
      Driver(trial.device).archive_bound(n, options.precision);
    }
  }
}

// ---- Exercise 6.

void expect_sound(const Decoded& decoded, const Bytes& bytes) {
  expect_decoded(decoded.bytes, bytes);
  if (decoded.damage != 0) {
    throw Failure(fmt::format("damage is {:#x} for a sound archive, expected 0", decoded.damage));
  }
}

void check_codec(Trial& trial, const Input& input) {
  const Packet packet{write_with_junk(input.archive(), trial.random), trial.n};
  in_context({.after = "That was ans_compress."}, [&] {
    Driver driver(trial, {"compress " + input.name, trial.n, packet.file.size(),
                          [&] { compress(input.bytes, input.options); }});
    const Bytes file = driver.compress({&input.bytes, 1}, input.options).front();
    expect_compressed(file, input.bytes, input.options);
    trial.note(input.name + ": " + size_beside_entropy(input.bytes, file.size()));
    note_plain_speed(trial);
  });
  time_nvcomp(trial, input.bytes, Direction::kCompress);
  in_context({.after = "That was ans_decompress."}, [&] {
    const Archive archive = read_archive(packet.file);
    Bytes scratch(trial.n);
    Driver driver(trial, {"decompress " + input.name, packet.file.size(), trial.n, [&] {
                            check_decoded(archive.header, decode(archive, scratch), scratch);
                          }});
    expect_sound(driver.decompress({&packet, 1}).front(), input.bytes);
    note_plain_speed(trial);
  });
  time_nvcomp(trial, input.bytes, Direction::kDecompress);
}

// trial.n is the number of items. They differ in length, data and, to decompress, precision.
void check_batch(Trial& trial) {
  if (trial.n > kMaxItems) throw InputError(fmt::format("N is at most {}", kMaxItems));
  constexpr std::array<size_t, 7> kLengths{33, 20005, 0, 0, 9 * kBlockBytes + 5, 1, 1000};
  const std::array samples{&kGeometric, &kUniform, &kExponents, &kOneSymbol, &kRareSymbols};
  std::vector<Bytes> inputs;
  std::vector<Packet> packets;
  for (size_t i = 0; i < trial.n; ++i) {
    const size_t n = kLengths[i % kLengths.size()];
    inputs.push_back(samples[i % samples.size()]->make(trial.random, n));
    const Archive archive = compress(inputs[i], kEveryOption[i % kEveryOption.size()]);
    packets.push_back({write_with_junk(archive, trial.random), n});
  }
  Driver driver(trial.device);
  if (trial.n % 2 == 1) driver.loosen_bounds(3 * kBlockBytes);
  const std::vector<Bytes> files = driver.compress(inputs, kUsualOptions);
  const std::vector<Decoded> results = driver.decompress(packets);
  for (size_t i = 0; i < trial.n; ++i) {
    const std::string item = fmt::format("on item {}, of {} bytes.", i, inputs[i].size());
    in_context({.after = "That was ans_compress, " + item},
               [&] { expect_compressed(files[i], inputs[i], kUsualOptions); });
    in_context({.after = "That was ans_decompress, " + item},
               [&] { expect_sound(results[i], inputs[i]); });
  }
}

// The damaged item comes last, where reading past it is out of bounds.
void check_damaged_item(Trial& trial, const Input& input, const std::string& fault, Bytes file) {
  const Bytes neighbour = kGeometric.make(trial.random, 100);
  const std::array packets{Packet{write_archive(compress(neighbour, kUsualOptions)), 100},
                           Packet{std::move(file), input.bytes.size()}};
  in_context({.after = "Item 0 is sound. Item 1 is damaged: " + fault + "."}, [&] {
    const std::vector<Decoded> results = Driver(trial.device).decompress(packets);
    expect_sound(results[0], neighbour);
    if (results[1].damage == 0) throw Failure("damage[1] is 0 for a damaged archive");
  });
}

// The format cannot reveal every change, and what it hides must not count against a decoder.
bool is_noticeable(const Bytes& file) {
  try {
    decompress(file);
    return false;
  } catch (const InputError&) {
    return true;
  }
}

void check_damaged_items(Trial& trial, const Input& input) {
  if (trial.n == 0) return check_codec(trial, input);
  const Archive sound = input.archive();
  for (const auto& copies : {with_damaged_blocks(sound, trial.random), with_damaged_front(sound)}) {
    for (const Damaged& damaged : copies) {
      const Bytes file = write_archive(damaged.archive);
      if (is_noticeable(file)) check_damaged_item(trial, input, damaged.fault, file);
    }
  }
  check_damaged_item(trial, input, "it has 4 bytes, less than a header", {0x01, 0x00, 0x0D, 0xD0});
}

}  // namespace
}  // namespace ans

warpbook::LabCases warpbook::lab_cases() {
  using namespace ans;
  const Case large_counts =
      at_every_precision("large-counts", check_table_of_large_counts, kGeometric, {10'000});
  const Case bounds{.name = "bounds", .run = check_large_bounds, .sizes = {1}};
  const Case batch{.name = "batch", .run = check_batch, .sizes = {0, 2, 5}, .technique_size = 24};
  // Large enough that a fixed grid of a thousand thread blocks is within the budget of atomics.
  std::vector<Case> histogram_cases = on_all_data(check_histogram);
  histogram_cases.front().technique_size = 1'000'003;
  return {
      .lab = "05-ans",
      .exercises = {{"1_histogram", histogram_cases},
                    {"2_table", data_cases(check_table, {large_counts})},
                    {"3_decode", on_all_data(check_decode, {damage_case(check_damaged_blocks)})},
                    {"4_encode", on_all_data(check_encode)},
                    {"5_archive", data_cases(check_pack, {bounds})},
                    {"6_fast",
                     on_all_data(check_codec, {batch, damage_case(check_damaged_items)})}},
      .compress = compress_file,
      .decompress = decompress_file};
}
