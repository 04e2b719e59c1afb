// The exercises as a working compressor: on files, and in a training run.
#include <limits>

#include "codec.hpp"
#include "data/array_file.hpp"
#include "data/floats.hpp"
#include "gradients.hpp"
#include "testing/codec.hpp"
#include "training.hpp"

namespace pipeline {
namespace {

using namespace warpbook;
using testing::bench;
using testing::convert;
using testing::mentions;

Bytes compress_array(const FloatArray& array) {
  return convert(compress, "my gradient.npy", serialize_floats(array, "my gradient.npy")).bytes;
}

FloatArray decompress_bytes(const Bytes& file) {
  return parse_floats(convert(decompress, "in.grad", file, "back.npy").bytes);
}

}  // namespace

TEST_CASE("The real gradient shrinks 24 times, and what is kept holds 90% of its squared norm") {
  const fs::path file = top_folder() / "common/data/samples/gradient.npy";
  const Bytes packed = compress(bench(), file, "out.grad").bytes;
  CHECK(fs::file_size(file) >= 24 * packed.size());

  const Floats& x = sample_gradient();
  const Floats back = decompress_bytes(packed).values;
  REQUIRE(back.size() == x.size());
  double whole = 0;
  double kept = 0;
  size_t far = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    whole += double{x[i]} * x[i];
    if (back[i] == 0) continue;
    kept += double{x[i]} * x[i];
    far += !(back[i] / x[i] > 0.5F && back[i] / x[i] < 2);
  }
  CHECK(kept >= 0.9 * whole);
  CHECK(far == 0);
}

TEST_CASE("An array keeps its shape and its order, and powers of two above the RMS their values") {
  const FloatArray back = decompress_bytes(compress_array({{4, 0, 1, -8, 0.5F, 0}, {2, 3}, true}));
  CHECK(back.values == Floats{4, 0, 0, -8, 0, 0});
  CHECK(back.shape == std::vector<uint64_t>{2, 3});
  CHECK(back.fortran_order);

  CHECK(decompress_bytes(compress_array({{}, {5, 0}})).shape == std::vector<uint64_t>{5, 0});
  CHECK(decompress_bytes(compress_array({{-2}, {}})).values == Floats{-2});
}

TEST_CASE("A value that the codes cannot hold is refused by its place") {
  for (const float odd : {std::numeric_limits<float>::quiet_NaN(), -0x1p17F}) {
    CHECK_THROWS_WITH(compress_array({{1, 2, odd}, {3}}), mentions("my gradient.npy: value 2 is"));
  }
}

TEST_CASE("A compressed file is not taken for raw floats") {
  const Bytes file = compress_array({{1, 2, 3, 4}, {4}});
  CHECK_THROWS_WITH(convert(compress, "once.grad", file), mentions("compressed already"));
}

TEST_CASE("A truncated, damaged or foreign file is refused") {
  const Bytes valid = compress_array({{4, 0, 1, -8}, {4}});
  for (size_t size = 0; size < valid.size(); size += size < 64 ? 1 : 37) {
    CAPTURE(size);
    CHECK_THROWS_WITH(decompress_bytes({valid.begin(), valid.begin() + size}),
                      mentions(size < 4 ? "not a gradient file" : "cut short"));
    CHECK_THROWS_AS(decompress_bytes(testing::with_byte(valid, size, valid[size] ^ 0x10)),
                    InputError);
  }
  const ByteSpan packet = ByteSpan(valid).subspan(16, valid.size() - 20);
  const auto framed = [&](uint16_t version, uint64_t extent) {
    return serialize_array_file({"", "GRAD", version}, {{extent}, false, packet});
  };
  CHECK(framed(1, 4) == valid);
  CHECK_THROWS_WITH(decompress_bytes(framed(2, 4)), mentions("version 2"));
  CHECK_THROWS_WITH(decompress_bytes(framed(1, 5)), mentions("its shape has 5 values"));
}

TEST_CASE("With one's own earlier files, those that are not ready are listed") {
  const std::string earlier = "labs/02-reductions/6_fast.cu";
  if (read_text(top_folder() / earlier).find("  warpbook::todo();") == std::string::npos) {
    return testing::skip("it needs an unfinished " + earlier);
  }
  Options options = bench().options();
  options.linked = Linked::kOwn;
  CHECK_THROWS_WITH(Workbench("06-pipeline", options).device("3_decode"),
                    mentions(earlier + ": it still calls todo()"));
}

TEST_CASE("Training reaches the uncompressed loss with error feedback, and not without") {
  Device& device = bench().device("4_feedback");
  const TrainingRun plain = train(device, Channel::kUncompressed, 2);
  const TrainingRun with = train(device, Channel::kWithFeedback, 2);
  const TrainingRun without = train(device, Channel::kCompressed, 2);
  CHECK(plain.final_loss() < plain.losses.front() / 5);
  CHECK(with.final_loss() <= 1.02 * plain.final_loss());
  CHECK(without.final_loss() > 1.5 * plain.final_loss());
  CHECK(with.share_sent < 0.15);
}

}  // namespace pipeline
