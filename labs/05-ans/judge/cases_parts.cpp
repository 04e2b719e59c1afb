// Many parts check a single kernel, through the ans_part functions of the skeletons.
#include "cases_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cases_checks.hpp"
#include "cases_damage.hpp"
#include "exercise/compare.hpp"
#include "exercise/context.hpp"
#include "expect.hpp"
#include "samples.hpp"

namespace ans {
namespace {

using warpbook::Device;
using warpbook::Part;
using warpbook::value_at;
using warpbook::values_at;
using warpbook::wrong_element;
using warpbook::WrongOutput;

constexpr Options kPartOptions{10, true};
constexpr size_t kPartCapacity = kBlockBytes;
constexpr uint8_t kUnwritten = warpbook::protocol::kJunkByte;

std::vector<uint16_t> frequencies_for(Trial& trial, int precision) {
  check_length(trial.n);
  const Bytes bytes = kGeometric.make(trial.random, std::max<size_t>(trial.n, 1));
  const Table table = best_table(histogram(bytes), precision);
  return {table.begin(), table.end()};
}

std::vector<uint16_t> first_slots_of(const std::vector<uint16_t>& frequencies) {
  std::vector<uint16_t> first_slots(kSymbols);
  std::exclusive_scan(frequencies.begin(), frequencies.end(), first_slots.begin(), 0);
  return first_slots;
}

// The comparisons name the arrays of exercises 1 and 4. A batch keeps the same values elsewhere.
[[noreturn]] void throw_at(const WrongOutput& wrong, const char* array, const char* label,
                           size_t offset) {
  throw WrongOutput(wrong.what(), array, std::nullopt, {{label, offset}});
}

// A batch, and the baseline's archive of each item.
struct SolvedBatch {
  explicit SolvedBatch(Trial& trial) {
    check_length(trial.n);
    size_t archives_end = 0;
    for (const size_t n : {size_t{33}, trial.n, size_t{0}, size_t{5000}}) {
      const Bytes& input = inputs.emplace_back(kGeometric.make(trial.random, n));
      archives.push_back(compress(input, kPartOptions));
      const size_t room = archive_size(block_count(n), block_count(n) * kPartCapacity);
      bytes.resize((bytes.size() + 15) / 16 * 16, kUnwritten);
      items.push_back({bytes.size(), n, archives_end, room});
      warpbook::append(bytes, input);
      archives_end += room;
      batch.longest = std::max(batch.longest, n);
    }
    unwritten_archives.assign(archives_end, kUnwritten);
    batch.items = trial.device.input("batch.items", items);
    batch.count = items.size();
    batch.span = bytes.size();
  }

  // All archives side by side, after undo(file, archive) has taken out what the kernel must write.
  template <class Undo>
  Bytes unfinished_archives(Undo undo) const {
    Bytes all = unwritten_archives;
    for (size_t i = 0; i < items.size(); ++i) {
      std::ranges::copy(write_archive(archives[i]), all.begin() + items[i].archive_offset);
      undo(&all[items[i].archive_offset], archives[i]);
    }
    return all;
  }

  // Calls check(i) for each item, and names the item in a failure.
  template <class Check>
  void for_each_item(Check check) const {
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string about = fmt::format("That is item {}, of {} bytes.", i, items[i].n);
      warpbook::in_context({.after = about}, [&] { check(i); });
    }
  }

  std::vector<uint32_t> counts() const {
    std::vector<uint32_t> all;
    for (const Bytes& input : inputs) {
      for (const Count count : histogram(input)) all.push_back(count);
    }
    return all;
  }

  std::vector<Bytes> inputs;
  std::vector<Archive> archives;
  std::vector<Item> items;
  Bytes bytes;
  Bytes unwritten_archives;
  Batch batch{};
};

void check_decoder_table(Trial& trial) {
  Device& device = trial.device;
  for (int precision = kMinPrecision; precision <= kMaxPrecision; ++precision) {
    const std::vector<uint16_t> frequencies = frequencies_for(trial, precision);
    Bytes expected;
    for (unsigned symbol = 0; symbol < kSymbols; ++symbol) {
      expected.insert(expected.end(), frequencies[symbol], symbol);
    }
    const auto first_slots = device.output<uint16_t>("first_slots", kSymbols);
    const auto owners = device.output<uint8_t>("owners", expected.size());
    device.call(FUNCTION(ans_part_decoder_table), first_slots, owners,
                device.input("frequencies", frequencies), precision, device.stream());
    warpbook::expect_equal("first_slots", device.read(first_slots), first_slots_of(frequencies));
    warpbook::expect_equal("owners", device.read(owners), expected);
  }
}

void check_encoder_table(Trial& trial) {
  Device& device = trial.device;
  const std::vector<uint16_t> frequencies = frequencies_for(trial, kMaxPrecision);
  const auto first_slots = device.output<uint16_t>("first_slots", kSymbols);
  device.call(FUNCTION(ans_part_encoder_table), first_slots,
              device.input("frequencies", frequencies), device.stream());
  warpbook::expect_equal("first_slots", device.read(first_slots), first_slots_of(frequencies));
}

// The batch has a few short items, and one of trial.n bytes. Each kernel gets its input from the
// baseline, so a fault in an earlier kernel does not show here.
void check_batch_counts(Trial& trial) {
  Device& device = trial.device;
  const SolvedBatch solved(trial);
  const auto counts = device.output<uint32_t>("counts", solved.items.size() * kSymbols);
  device.call(FUNCTION(ans_part_count), counts, device.input("bytes", solved.bytes), solved.batch,
              device.stream());
  const std::vector<uint32_t> all = device.read(counts);
  solved.for_each_item([&](size_t i) {
    Counts actual{};
    std::copy_n(&all[i * kSymbols], kSymbols, actual.begin());
    try {
      expect_counts(actual, solved.inputs[i]);
    } catch (const WrongOutput& wrong) {
      const size_t symbol = wrong.elements.at(0).offset / sizeof(Count);
      throw_at(wrong, "counts", "the count", (i * kSymbols + symbol) * sizeof(uint32_t));
    }
  });
}

void check_batch_fronts(Trial& trial) {
  Device& device = trial.device;
  const SolvedBatch solved(trial);
  const auto archives = device.output<uint8_t>("archives", solved.unwritten_archives.size());
  device.call(FUNCTION(ans_part_front), archives, device.input("counts", solved.counts()),
              solved.batch, kPartOptions, device.stream());
  const Bytes all = device.read(archives);
  solved.for_each_item([&](size_t i) {
    const size_t offset = solved.items[i].archive_offset;
    warpbook::check_part_of(all, offset + kTableOffset, [&] {
      expect_good_table(value_at<Table>(all, offset + kTableOffset), histogram(solved.inputs[i]),
                        kPartOptions.precision);
    });
    Archive actual = solved.archives[i];
    actual.header = value_at<Header>(all, offset);
    actual.header.payload_words = solved.archives[i].header.payload_words;  // Part 4 writes it.
    warpbook::check_part_of(all, offset, [&] {
      expect_archive(write_archive(actual), solved.archives[i], solved.inputs[i]);
    });
  });
}

void check_batch_encoding(Trial& trial) {
  Device& device = trial.device;
  const SolvedBatch solved(trial);
  const Bytes fronts = solved.unfinished_archives([](uint8_t* file, const Archive& archive) {
    std::fill(file + kStatesOffset,
              file + archive_size(archive.header.blocks, archive.header.payload_words), kUnwritten);
  });
  const auto archives = device.in_out("archives", fronts);
  const auto words = device.output<uint16_t>(
      "rooms.words", (solved.batch.span / kBlockBytes + solved.batch.count) * kPartCapacity);
  device.call(FUNCTION(ans_part_encode), archives, words, kPartCapacity,
              device.input("bytes", solved.bytes), solved.batch, kPartOptions.precision,
              device.stream());
  const Bytes all = device.read(archives);
  const std::vector<uint16_t> all_words = device.read(words);
  solved.for_each_item([&](size_t i) {
    const Item& item = solved.items[i];
    const size_t blocks = block_count(item.n);
    const size_t index_start = item.archive_offset + index_offset(blocks);
    const auto index = values_at<IndexEntry>(all, index_start, blocks);
    // As in Rooms::of, which the skeleton gives.
    const size_t first_word = (item.bytes_offset / kBlockBytes + i) * kPartCapacity;
    const auto first = all_words.begin() + first_word;
    Encoded actual{
        .states = values_at<uint32_t>(all, item.archive_offset + kStatesOffset, blocks * kLanes),
        .word_counts = {},
        .words = {first, first + blocks * kPartCapacity},
        .capacity = kPartCapacity};
    for (const IndexEntry entry : index) actual.word_counts.push_back(entry.words);
    try {
      expect_encoded(actual, solved.inputs[i], solved.archives[i].frequencies,
                     kPartOptions.precision);
    } catch (const WrongOutput& wrong) {
      const size_t offset = wrong.elements.at(0).offset;
      if (wrong.array == "out.words") {
        throw_at(wrong, "rooms.words", "the word", first_word * sizeof(uint16_t) + offset);
      }
      if (wrong.array == "out.states") {
        throw_at(wrong, "archives", "the state", item.archive_offset + kStatesOffset + offset);
      }
      throw_at(wrong, "archives", "the count",
               index_start + offset / sizeof(uint32_t) * sizeof(IndexEntry));
    }
    for (size_t block = 0; block < blocks; ++block) {
      if (index[block].bytes == bytes_in_block(block, item.n)) continue;
      throw wrong_element<uint8_t>(
          "archives", index_start + block * sizeof(IndexEntry) + offsetof(IndexEntry, bytes),
          fmt::format("index[{}].bytes is {}, expected {}", block, index[block].bytes,
                      bytes_in_block(block, item.n)));
    }
  });
}

void check_batch_starts(Trial& trial) {
  Device& device = trial.device;
  const SolvedBatch solved(trial);
  const Bytes encoded = solved.unfinished_archives([](uint8_t* file, const Archive& archive) {
    const size_t blocks = archive.header.blocks;
    uint8_t* index = file + index_offset(blocks);
    std::fill_n(file + offsetof(Header, payload_words), sizeof(uint32_t), kUnwritten);
    for (size_t block = 0; block < blocks; ++block) {
      std::fill_n(index + block * sizeof(IndexEntry) + offsetof(IndexEntry, start),
                  sizeof(uint32_t), kUnwritten);
    }
    std::fill(index + blocks * sizeof(IndexEntry), file + payload_offset(blocks), kUnwritten);
  });
  const auto archives = device.in_out("archives", encoded);
  const auto archive_bytes = device.output<size_t>("archive_bytes", solved.items.size());
  device.call(FUNCTION(ans_part_place), archives, archive_bytes, solved.batch, device.stream());
  const Bytes all = device.read(archives);
  std::vector<size_t> lengths;
  solved.for_each_item([&](size_t i) {
    const Header& header = solved.archives[i].header;
    lengths.push_back(archive_size(header.blocks, header.payload_words));
    warpbook::check_part_of(all, solved.items[i].archive_offset, [&] {
      expect_archive(values_at<uint8_t>(all, solved.items[i].archive_offset, lengths.back()),
                     solved.archives[i], solved.inputs[i]);
    });
  });
  warpbook::expect_equal("archive_bytes", device.read(archive_bytes), lengths);
}

Part part(std::string title, std::string name, void (*run)(Trial&), std::vector<size_t> sizes) {
  return {std::move(title), {.name = std::move(name), .run = run, .sizes = std::move(sizes)}};
}

// One of the marked cases, under a name of its own.
Part part_from(std::string title, std::string name, const std::vector<Case>& cases,
               const std::string& marked) {
  Case check = *std::ranges::find(cases, marked, &Case::name);
  check.name = std::move(name);
  return {std::move(title), std::move(check)};
}

// A single row moves no word. The other sizes add one difficulty at a time.
const std::vector<size_t> kFullRows{8 * kLanes, kBlockBytes};
const std::vector<size_t> kAnyLength{0, 17, 1025, 8 * kBlockBytes + 33};

std::vector<Part> decode_parts() {
  const std::vector<Case> damage = damage_cases_for_decode();
  return {
      part("build the table", "part-owners", check_decoder_table, {5000}),
      {"decode one row", at_every_precision("part-pop", check_decode, kGeometric, {kLanes})},
      {"read the words", at_one_precision("part-read", check_decode, kGeometric, kFullRows)},
      {"decode any length", at_one_precision("part-decode", check_decode, kGeometric, kAnyLength)},
      part_from("check the index", "part-index", damage, "damaged-index"),
      part_from("check the states and the words", "part-states", damage, "damaged-states")};
}

std::vector<Part> encode_parts() {
  return {
      part("find the capacity", "part-capacity", check_capacity, {0}),
      part("build the table", "part-slots", check_encoder_table, {5000}),
      {"encode one row", at_every_precision("part-push", check_encode, kGeometric, {kLanes})},
      {"emit the words", at_one_precision("part-emit", check_encode, kGeometric, kFullRows)},
      {"encode any length", at_one_precision("part-encode", check_encode, kGeometric, kAnyLength)}};
}

std::vector<Part> archive_parts() {
  constexpr Options kNoChecksum{10, false};
  return {
      part("find the longest archive", "part-bound", check_usual_bounds, {0}),
      {"write an empty archive",
       at_one_precision("part-empty", check_pack, kGeometric, {0}, kNoChecksum)},
      {"pack the segments",
       at_one_precision("part-pack", check_pack, kGeometric, kAnyLength, kNoChecksum)},
      {"add the checksum", at_one_precision("part-checksum", check_pack, kGeometric, kAnyLength)}};
}

std::vector<Part> codec_parts() {
  const std::vector<Case> damage = damage_cases_for_decompress();
  constexpr size_t kLongest = 9 * kBlockBytes + 5;
  return {
      part("count each item's bytes", "part-count", check_batch_counts, {kLongest}),
      part("write the headers and tables", "part-front", check_batch_fronts, {kLongest}),
      part("encode the segments", "part-segments", check_batch_encoding, {kLongest}),
      part("find the starts", "part-starts", check_batch_starts, {kLongest, 256 * kBlockBytes + 1}),
      part("compress a batch", "part-compress", check_compress_batch, {0, 2, 5}),
      part("decompress a valid batch", "part-decompress", check_decompress_batch, {0, 2, 5}),
      part_from("report damaged segments", "part-damage", damage, "damaged"),
      part_from("check the header, the table and the checksum", "part-header", damage,
                "damaged-front")};
}

}  // namespace

std::map<std::string, std::vector<Part>> all_parts() {
  return {{"3_decode", decode_parts()},
          {"4_encode", encode_parts()},
          {"5_archive", archive_parts()},
          {"6_fast", codec_parts()}};
}

}  // namespace ans
