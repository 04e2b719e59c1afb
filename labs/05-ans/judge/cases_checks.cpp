#include "cases_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "causes.hpp"
#include "codec.hpp"
#include "damage.hpp"
#include "data/compression.hpp"
#include "driver.hpp"
#include "expect.hpp"
#include "rival.hpp"
#include "system/parallel.hpp"

namespace ans {
namespace {

using warpbook::in_context;
using warpbook::InputError;

Bytes bytes_for(Trial& trial, const Sample& sample) {
  check_length(trial.n);
  Bytes bytes =
      trial.input.empty() ? sample.make(trial.random, trial.n) : read_plain_file(trial.input);
  trial.n = bytes.size();
  return bytes;
}

// The table's GB/s counts bytes read and written. Codecs are compared by their plain bytes alone.
void note_plain_speed(Trial& trial) {
  if (!trial.is_timed()) return;
  const warpbook::Timing& timing = trial.timings().back();
  trial.note(fmt::format("{}: {:.0f} GB/s of uncompressed bytes", timing.label,
                         timing.n / timing.milliseconds / 1e6));
}

// The longest input, as addresses only. A signed index of 32 bits ends at half of it.
template <class Call>
void probe_longest_input(Trial& trial, Call call) {
  constexpr size_t kGoal = (size_t{1} << 31) + (size_t{1} << 24);
  warpbook::Device& device = trial.device;
  trial.n = kMaxBytes;
  const auto bytes = device.output<uint8_t>("bytes", trial.n);
  device.set_probe(true, bytes.pointer + kGoal);
  call(bytes);
  const warpbook::Probe& probe = device.calls().back().activity.probe;
  if (probe.reached || probe.gave_up) return;
  throw warpbook::Failure(
      "in an input of 2^32 - 1 bytes, those past 2^31 are never read\n"
      "Check that the grid or its loop covers them. An int cannot count them, so use size_t for\n"
      "n and for every index.");
}

void check_table_of(Trial& trial, const Input& input, const Counts& counts) {
  const int precision = input.options.precision;
  Driver driver(
      trial, {input.name, sizeof(Counts), sizeof(Table), [&] { best_table(counts, precision); }});
  const Table frequencies = driver.table(counts, precision);
  expect_good_table(frequencies, counts, precision);
  trial.note(fmt::format("{}: {:.4f} bits per byte; the best table {:.4f}, entropy {:.4f}",
                         input.name, cost(counts, frequencies, precision),
                         cost(counts, best_table(counts, precision), precision),
                         warpbook::entropy(counts)));
}

// For a decoder that gets a segment's bytes right but calls it damaged. Tries the archive again
// with one thing changed, and says which change makes the decoder accept it.
std::string cause_of_false_alarm(const Input& input,
                                 const std::function<bool(const Packet&)>& is_accepted) {
  if (is_accepted({write_archive(input.archive()), input.bytes.size()})) {
    return "With zeros in the unspecified bytes, the same archive is accepted.";
  }
  const size_t lanes = input.bytes.size() % kLanes;
  if (lanes == 0) return "";
  Input filled = input;
  filled.bytes.insert(filled.bytes.end(), kLanes - lanes, input.bytes.back());
  if (!is_accepted({write_archive(filled.archive()), filled.bytes.size()})) return "";
  return "The same bytes are accepted when more are added to fill the last row.\n" +
         short_row_rule(lanes);
}

// The same segments in rooms of another size, with arbitrary values after each segment's words.
Encoded with_capacity(const Encoded& encoded, size_t capacity) {
  Encoded moved{encoded.states, encoded.word_counts, {}, capacity};
  moved.words.assign(encoded.word_counts.size() * capacity, 0xBAD);
  for (size_t block = 0; block < encoded.word_counts.size(); ++block) {
    std::copy_n(&encoded.words[block * encoded.capacity], encoded.word_counts[block],
                &moved.words[block * capacity]);
  }
  return moved;
}

// Only the bound is asked for, so these sizes need no memory.
void check_bounds(Trial& trial, const std::vector<size_t>& sizes) {
  for (const size_t n : sizes) {
    for (const Options options : kEveryOption) {
      Driver(trial.device).check_archive_bound(n, options.precision);
    }
  }
}

// In a batch, trial.n is the number of items. They differ in length and in data.
std::vector<Bytes> batch_inputs(Trial& trial) {
  if (trial.n > kMaxItems) throw InputError(fmt::format("N is at most {}", kMaxItems));
  constexpr std::array<size_t, 7> kLengths{33, 20005, 0, 0, 9 * kBlockBytes + 5, 1, 1000};
  const std::array samples{&kGeometric, &kUniform, &kExponents, &kOneSymbol, &kRareSymbols};
  std::vector<Bytes> inputs(trial.n);
  for (size_t i = 0; i < trial.n; ++i) {
    inputs[i] = samples[i % samples.size()]->make(trial.random, kLengths[i % kLengths.size()]);
  }
  return inputs;
}

Driver batch_driver(Trial& trial) {
  Driver driver(trial.device);
  if (trial.n % 2 == 1) driver.loosen_bounds(9 * kBlockBytes);
  return driver;
}

warpbook::Context about_item(size_t item, const Bytes& bytes) {
  return {.after = fmt::format("That is item {}, of {} bytes.", item, bytes.size())};
}

}  // namespace

void run_check(Trial& trial, Check check, const Sample& sample, Options options,
               bool every_symbol) {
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
                        std::vector<size_t> sizes) {
  const auto run = [=](Trial& trial) {
    for (const Options options : kEveryOption) run_check(trial, check, sample, options);
  };
  return {.name = std::move(name), .run = run, .sizes = std::move(sizes)};
}

Case at_one_precision(std::string name, Check check, const Sample& sample,
                      std::vector<size_t> sizes, Options options) {
  return {.name = std::move(name),
          .run = [=](Trial& trial) { run_check(trial, check, sample, options); },
          .sizes = std::move(sizes)};
}

void probe_histogram(Trial& trial) {
  warpbook::Device& device = trial.device;
  probe_longest_input(trial, [&](const uint8_t* bytes) {
    device.call(FUNCTION(ans_histogram), device.output<Count>("counts", kSymbols), bytes, trial.n,
                device.stream());
  });
}

void check_histogram(Trial& trial, const Input& input) {
  Driver driver(trial, {input.name, trial.n, sizeof(Counts), [&] { histogram(input.bytes); }});
  expect_counts(driver.histogram(input.bytes), input.bytes);
}

void check_table(Trial& trial, const Input& input) {
  check_table_of(trial, input, histogram(input.bytes));
}

void check_table_of_large_counts(Trial& trial, const Input& input) {
  check_table(trial, input);
  Counts counts = histogram(input.bytes);
  for (Count& count : counts) count *= kMaxBytes / std::max<size_t>(trial.n, 1);
  in_context({.after = "Smaller counts with the same shares gave a good table. These add up to "
                       "almost 2^32,\nso a count times 2^precision needs 64 bits."},
             [&] { check_table_of(trial, input, counts); });
}

void check_decode(Trial& trial, const Input& input) {
  const Archive archive = input.archive();
  const Bytes file = write_with_junk(archive, trial.random);
  Bytes scratch(trial.n);
  const Decoded decoded =
      Driver(trial, {input.name, file.size(), trial.n, [&] { decode(archive, scratch); }})
          .decode(file);
  expect_decoded(decoded.bytes, input.bytes, archive);
  if (decoded.damage != kNoBlock) {
    const std::string cause = cause_of_false_alarm(input, [&](const Packet& packet) {
      return Driver(trial.device).decode(packet.file).damage == kNoBlock;
    });
    in_context({.after = "The archive is valid, and every byte was decoded.\n" + cause},
               [&] { expect_first_damaged(decoded.damage, kNoBlock); });
  }
  note_plain_speed(trial);
}

void check_encode(Trial& trial, const Input& input) {
  const int precision = input.options.precision;
  const Header header = input.archive().header;
  Driver driver(trial, {input.name, trial.n, archive_size(header.blocks, header.payload_words),
                        [&] { encode(input.bytes, input.frequencies, precision); }});
  expect_encoded(driver.encode(input.bytes, input.frequencies, precision), input.bytes,
                 input.frequencies, precision);
  note_plain_speed(trial);
}

void probe_encode(Trial& trial) {
  warpbook::Device& device = trial.device;
  constexpr int kPrecision = kUsualOptions.precision;
  std::vector<uint16_t> frequencies(kSymbols);
  frequencies[0] = 1 << kPrecision;
  const size_t capacity = Driver(device).usable_capacity(kPrecision);
  const size_t blocks = block_count(kMaxBytes);
  const LooseBlocks out{device.output<uint32_t>("out.states", blocks * kLanes),
                        device.output<uint32_t>("out.word_counts", blocks),
                        device.output<uint16_t>("out.words", blocks * capacity), capacity};
  probe_longest_input(trial, [&](const uint8_t* bytes) {
    device.call(FUNCTION(ans_encode), out, bytes, trial.n, device.input("frequencies", frequencies),
                kPrecision, device.stream());
  });
}

void check_capacity(Trial& trial) {
  for (const Options options : kEveryOption) {
    Driver(trial.device).check_block_capacity(options.precision);
  }
}

void check_pack(Trial& trial, const Input& input) {
  Encoded encoded = encode(input.bytes, input.frequencies, input.options.precision);
  // The capacity need not be the least that exercise 4 allows.
  const bool is_roomy = input.options.precision == kMinPrecision;
  encoded = with_capacity(encoded, encoded.capacity + (is_roomy ? kChunkWords : 0));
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

void check_usual_bounds(Trial& trial) {
  check_bounds(trial, {0, 1, 33, kBlockBytes, kBlockBytes + 1, 50'000, size_t{1} << 22});
}

void check_large_bounds(Trial& trial) {
  check_bounds(trial, {size_t{1} << 28, kMaxBytes, 3'435'524'097});
}

void check_compress(Trial& trial, const Input& input) {
  Driver driver(trial, {"compress " + input.name, trial.n, write_archive(input.archive()).size(),
                        [&] { compress(input.bytes, input.options); }});
  const Bytes file = driver.compress({&input.bytes, 1}, input.options).front();
  expect_compressed(file, input.bytes, input.options);
  trial.note(input.name + ": " + size_beside_entropy(input.bytes, file.size()));
  note_plain_speed(trial);
  time_nvcomp(trial, input.bytes, Direction::kCompress);
}

void check_decompress(Trial& trial, const Input& input) {
  const Archive archive = input.archive();
  const Packet packet{write_with_junk(archive, trial.random), trial.n};
  Bytes scratch(trial.n);
  Driver driver(trial, {"decompress " + input.name, packet.file.size(), trial.n,
                        [&] { check_decoded(archive.header, decode(archive, scratch), scratch); }});
  const Decoded decoded = driver.decompress({&packet, 1}).front();
  std::string cause;
  if (decoded.damage != 0 && decoded.bytes == input.bytes) {
    cause = cause_of_false_alarm(input, [&](const Packet& other) {
      return Driver(trial.device).decompress({&other, 1}).front().damage == 0;
    });
  }
  in_context({.after = cause}, [&] { expect_valid_item(decoded, 0, input.bytes, archive); });
  note_plain_speed(trial);
  time_nvcomp(trial, input.bytes, Direction::kDecompress);
}

void check_compress_batch(Trial& trial) {
  const std::vector<Bytes> inputs = batch_inputs(trial);
  const std::vector<Bytes> files = batch_driver(trial).compress(inputs, kUsualOptions);
  for (size_t i = 0; i < trial.n; ++i) {
    in_context(about_item(i, inputs[i]),
               [&] { expect_compressed(files[i], inputs[i], kUsualOptions); });
  }
}

void check_decompress_batch(Trial& trial) {
  const std::vector<Bytes> inputs = batch_inputs(trial);
  std::vector<Archive> archives;
  std::vector<Packet> packets;
  for (size_t i = 0; i < trial.n; ++i) {
    archives.push_back(compress(inputs[i], kEveryOption[i % kEveryOption.size()]));
    packets.push_back({write_with_junk(archives[i], trial.random), inputs[i].size()});
  }
  const std::vector<Decoded> results = batch_driver(trial).decompress(packets);
  for (size_t i = 0; i < trial.n; ++i) {
    in_context(about_item(i, inputs[i]),
               [&] { expect_valid_item(results[i], i, inputs[i], archives[i]); });
  }
}

Case timed_batch(const std::string& name, size_t item_bytes) {
  const auto run = [=](Trial& trial) {
    const Bytes bytes = bytes_for(trial, kExponents);
    std::vector<Bytes> inputs;
    for (size_t i = 0; i < bytes.size(); i += item_bytes) {
      inputs.emplace_back(&bytes[i], bytes.data() + std::min(i + item_bytes, bytes.size()));
    }
    std::atomic<size_t> written = 0;
    const auto baseline = [&] {
#pragma omp parallel for
      for (size_t i = 0; i < inputs.size(); ++i) {  // NOLINT(modernize-loop-convert): for OpenMP
        const Header header = compress(inputs[i], kUsualOptions).header;
        written += archive_size(header.blocks, header.payload_words);
      }
    };
    baseline();
    const std::vector<Bytes> files = Driver(trial, {"compress " + name, trial.n, written, baseline})
                                         .compress(inputs, kUsualOptions);
    warpbook::for_each_in_parallel(inputs.size(), [&](size_t i) {
      in_context(about_item(i, inputs[i]),
                 [&] { expect_compressed(files[i], inputs[i], kUsualOptions); });
    });
  };
  return {.name = name, .run = run, .full_size = kFullSize};
}

}  // namespace ans
