// The baseline, the packet's reader, the settings, and the judge's own checks.
#include <cmath>
#include <cstddef>

#include "baseline.hpp"
#include "codec.hpp"
#include "expect.hpp"
#include "gradients.hpp"
#include "testing/codec.hpp"

namespace pipeline {
namespace {

using warpbook::InputError;
using warpbook::Random;
using warpbook::testing::mentions;

Contents random_contents(size_t n, Random& random) {
  const Layers layers = ragged_layers(n, 1 + random.below(9), random);
  return baseline::sparsify(layered_values(layers, random), layers,
                            {static_cast<float>(random.below(5)) / 2, random.next()});
}

}  // namespace

TEST_CASE("The example in the lab text comes out as it says") {
  const Floats x{1, -6, 0, 3, 1, -1, 4, 0, 0, 0.5F, -0.5F, -1};
  const Layers layers{2, {8, 12}};
  const Floats thresholds = baseline::thresholds(x, layers, 1);
  CHECK(thresholds == Floats{std::sqrt(8.0F), std::sqrt(0.375F)});
  const wah::Words mask = baseline::mark(x, layers, thresholds);
  CHECK(mask == wah::Words{0x84A});
  CHECK(baseline::gather(x, mask) == Floats{-6, 3, 4, -1});

  const Contents contents{12, mask, {241, 111, 112, 238}};
  CHECK(baseline::expand(contents) == Floats{0, -8, 0, 2, 0, 0, 4, 0, 0, 0, 0, -1});
  const Bytes packet = baseline::write_packet(contents);
  CHECK(packet.size() == 736);
  CHECK(expect_packet(packet, x, layers, 1) == contents);
}

TEST_CASE("The baseline keeps exactly the values that the rule names") {
  Random random(1);
  for (int round = 0; round < 19; ++round) {
    const Layers layers = ragged_layers((size_t{1} << round) + random.below(70), 12, random);
    const Floats x = layered_values(layers, random);
    const Floats thresholds = baseline::thresholds(x, layers, round % 3);
    Floats kept;
    for (uint32_t i = 0; i < x.size(); ++i) {
      if (x[i] != 0 && std::abs(x[i]) >= thresholds[layers.find(i)]) kept.push_back(x[i]);
    }
    CAPTURE(round);
    CHECK((baseline::gather(x, baseline::mark(x, layers, thresholds)) == kept));
  }
}

TEST_CASE("A packet gives its contents back, and fits its room") {
  Random random(2);
  for (int round = 0; round < 18; ++round) {
    const Contents contents = random_contents(random.below(size_t{1} << round), random);
    const Bytes packet = baseline::write_packet(contents);
    CAPTURE(round);
    CHECK((baseline::read_packet(packet) == contents));
    CHECK(packet.size() <= packet_room(contents.n));
  }
}

TEST_CASE("The reader names each fault of a packet") {
  const Bytes valid = baseline::write_packet({40, {0x5, 0x80}, {110, 111, 238}});
  const auto read_with = [&](size_t offset, uint8_t byte) {
    return baseline::read_packet(warpbook::testing::with_byte(valid, offset, byte));
  };
  CHECK_THROWS_WITH(read_with(3, 2), mentions("magic"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, n), 200),
                    mentions("not canonical WAH: its words cover 2 groups"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, n) + 3, 0xFF), mentions("the limit is"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, kept), 4), mentions("the mask has 3 set bits"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, mask_words) + 3, 0xFF), mentions("do not make"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, archive_bytes) + 7, 0xFF), mentions("do not make"));
  CHECK_THROWS_WITH(read_with(offsetof(Header, reserved), 1), mentions("reserved"));
  CHECK_THROWS_WITH(read_with(padding_offset(2), 1), mentions("not zeros"));
  CHECK_THROWS_WITH(read_with(archive_offset(2) + 3, 0), mentions("not an ANS archive"));
  CHECK_THROWS_WITH(baseline::read_packet(ByteSpan(valid).first(31)), mentions("cut short"));

  Bytes short_of_codes = baseline::write_packet({40, {0x5, 0x80}, {110, 111}});
  short_of_codes[offsetof(Header, kept)] = 3;
  CHECK_THROWS_WITH(baseline::read_packet(short_of_codes), mentions("the archive holds 2 codes"));
}

TEST_CASE("A damaged packet is refused, or else has a code for each set bit") {
  Random random(3);
  const Bytes valid = baseline::write_packet(random_contents(20000, random));
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    Bytes packet = valid;
    packet[random.below(round % 2 == 0 ? 64 : packet.size())] ^= 1 << random.below(8);
    try {
      const Contents contents = baseline::read_packet(packet);
      REQUIRE(baseline::tile_starts(contents.mask).back() == contents.codes.size());
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 1800);
}

TEST_CASE("The judge lets a value on its threshold go either way, and no other") {
  const Floats x(64, 3);
  const Layers layers = equal_layers(64, 1);
  const Bytes all = baseline::write_packet(baseline::sparsify(x, layers, {0, 1}));
  const Bytes none = baseline::write_packet(baseline::sparsify(x, layers, {2, 1}));
  CHECK_NOTHROW(expect_packet(all, x, layers, 1));
  CHECK_NOTHROW(expect_packet(none, x, layers, 1));
  CHECK_THROWS_WITH(expect_packet(all, x, layers, 1.0001F), mentions("x[0] is kept"));
  CHECK_THROWS_WITH(expect_packet(none, x, layers, 0.9999F), mentions("x[0] is not kept"));
}

TEST_CASE("THRESHOLD and LAYERS are read, or refused by name") {
  CHECK(parse_scale("") == 1);
  CHECK(parse_scale(" 2.5 ") == 2.5F);
  for (const char* text : {"-1", "nan", "inf", "1,5", "1e99", "two"}) {
    CHECK_THROWS_WITH(parse_scale(text), mentions("THRESHOLD is"));
  }
  const Layers layers = parse_layers("6, 0,4", 10);
  CHECK(std::vector(layers.ends, layers.ends + layers.count) == std::vector<uint32_t>{6, 6, 10});
  CHECK(parse_layers("", 10).count == 1);
  CHECK_THROWS_WITH(parse_layers("6,5", 10), mentions("adds up to 11"));
  CHECK_THROWS_WITH(parse_layers("4294967295,11", 10), mentions("adds up to 4294967306"));
  for (const char* text : {"6,", "6;4", "-6,16", "1e1"}) {
    CHECK_THROWS_WITH(parse_layers(text, 10), mentions("LAYERS holds"));
  }
  std::string too_many = "10";
  for (uint32_t layer = 0; layer < kMaxLayers; ++layer) too_many += ",0";
  CHECK_THROWS_WITH(parse_layers(too_many, 10), mentions("more than 256"));
}

}  // namespace pipeline
