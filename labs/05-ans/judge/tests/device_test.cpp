// The exercises against DietGPU's archives, real text, random inputs and random damage.
// On warpsim, a Workbench also throws for any bad access.
#include "codec.hpp"
#include "driver.hpp"
#include "expect.hpp"
#include "references.hpp"
#include "samples.hpp"
#include "testing/codec.hpp"

namespace ans {
namespace {

using warpbook::testing::bench;

// Frees the arrays of the exercise's last call.
Driver exercise(const std::string& name) {
  bench().device(name).release();
  return Driver(bench().device(name));
}

Bytes compress_fast(const Bytes& bytes, Options options) {
  return exercise("6_fast").compress({&bytes, 1}, options).front();
}

Decoded decompress_fast(const Packet& packet) {
  return exercise("6_fast").decompress({&packet, 1}).front();
}

void check_both_decoders(const Bytes& file, const Bytes& bytes) {
  const Archive archive = read_archive(file);
  const Decoded plain = exercise("3_decode").decode(file);
  CHECK_NOTHROW(expect_decoded(plain.bytes, bytes, archive));
  CHECK(plain.damage == kNoBlock);
  const Decoded fast = decompress_fast({file, bytes.size()});
  CHECK_NOTHROW(expect_decoded(fast.bytes, bytes, archive));
  CHECK(fast.damage == 0);
}

}  // namespace

TEST_CASE("the device decodes DietGPU's archives") {
  for_each_reference(
      [&](const Reference& reference) { check_both_decoders(reference.file, reference.bytes); });
}

TEST_CASE("given DietGPU's table, the device writes DietGPU's archive") {
  for_each_reference([&](const Reference& reference) {
    const Archive theirs = read_archive(reference.file);
    const Options options = options_of(theirs.header);
    const Encoded encoded =
        exercise("4_encode").encode(reference.bytes, theirs.frequencies, options.precision);
    const Bytes ours =
        exercise("5_archive").pack(encoded, reference.bytes, theirs.frequencies, options);
    CHECK_NOTHROW(expect_archive(ours, theirs, reference.bytes));
  });
}

TEST_CASE("book1 of the Calgary corpus is no larger than DietGPU makes it") {
  constexpr size_t kDietGpuBytes = 459'488;
  const auto path = warpbook::testing::real_data("book1");
  if (!path) return;
  const Bytes book = warpbook::read_bytes(*path);
  CHECK(compress_in_stages(bench(), book, {10, false}).size() <= kDietGpuBytes);
  const Bytes file = compress_fast(book, {10, false});
  CHECK(file.size() <= kDietGpuBytes);
  check_both_decoders(file, book);
}

TEST_CASE("random inputs survive the round trip, through either codec") {
  warpbook::Random random(1);
  for (const Sample& sample :
       {kExponents, kGeometric, kUniform, kOneSymbol, kRareSymbols, kRareBlock}) {
    for (const size_t limit : {100, 5000, 40'000}) {
      const Bytes bytes = sample.make(random, random.below(limit));
      const Options options{kMinPrecision + static_cast<int>(random.below(3)),
                            random.below(2) == 0};
      CAPTURE(sample.name, bytes.size(), options.precision, options.checksum);
      const Bytes file = compress_fast(bytes, options);
      CHECK_NOTHROW(expect_compressed(file, bytes, options));
      CHECK_NOTHROW(expect_compressed(compress_in_stages(bench(), bytes, options), bytes, options));
      check_both_decoders(file, bytes);
    }
  }
}

TEST_CASE("the tuned compressor is right on batches of small items", "[project]") {
  warpbook::Random random(2);
  for (const size_t longest : {700, 4096, 3 * 4096 + 1, 8 * 4096}) {
    std::vector<Bytes> inputs{kRareBlock.make(random, longest), {}};
    for (const Sample& sample : {kExponents, kUniform, kOneSymbol, kRareSymbols}) {
      inputs.push_back(sample.make(random, random.below(longest)));
    }
    const Options options{kMaxPrecision - static_cast<int>(longest / 4096 % 3), longest % 2 == 0};
    warpbook::Device& device = warpbook::testing::tuned_bench().device("6_fast");
    const std::vector<Bytes> files = Driver(device).compress(inputs, options);
    for (size_t i = 0; i < inputs.size(); ++i) {
      CAPTURE(longest, i);
      CHECK_NOTHROW(expect_compressed(files[i], inputs[i], options));
    }
    device.release();
  }
}

TEST_CASE("randomly damaged segments get the baseline's verdict") {
  warpbook::Random random(2);
  Bytes bytes = kGeometric.make(random, kBlockBytes + 700);
  const Archive valid = compress(bytes, {11, false});
  for (int round = 0; round < 60; ++round) {
    Archive archive = valid;
    const auto flip = [&](auto& value) { value ^= uint32_t{1} << random.below(8 * sizeof value); };
    IndexEntry& entry = archive.index[random.below(archive.index.size())];
    if (round % 5 == 0) flip(entry.start);
    if (round % 5 == 1) flip(entry.words);
    if (round % 5 == 2) flip(entry.bytes);
    if (round % 5 == 3) flip(archive.states[random.below(archive.states.size())]);
    if (round % 5 == 4) flip(archive.payload[random.below(archive.payload.size())]);
    CAPTURE(round);
    const Packet packet{write_archive(archive), bytes.size()};
    const uint32_t expected = decode(archive, bytes);
    CHECK(exercise("3_decode").decode(packet.file).damage == expected);
    CHECK((decompress_fast(packet).damage == 0) == (expected == kNoBlock));
  }
}

TEST_CASE("an archive cut short or changed in its front never passes for another") {
  warpbook::Random random(3);
  const Bytes bytes = kGeometric.make(random, 1500);
  const Bytes valid = write_archive(compress(bytes, {10, true}));
  for (int round = 0; round < 90; ++round) {
    Bytes file = valid;
    if (round % 3 == 0) file.resize(random.below(file.size()));
    if (round % 3 == 1) file[random.below(kTableOffset)] ^= 1 + random.below(255);
    if (round % 3 == 2) file[random.below(kStatesOffset)] ^= 1 + random.below(255);
    CAPTURE(round);
    const Decoded decoded = decompress_fast({file, bytes.size()});
    CHECK((decoded.damage != 0 || (file.size() == valid.size() && decoded.bytes == bytes)));
  }
}

}  // namespace ans
