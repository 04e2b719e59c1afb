// What is checked in lab 7.
#include <fmt/format.h>

#include <cmath>

#include "baseline.hpp"
#include "exercise/exercise.hpp"
#include "host_images.hpp"
#include "picture.hpp"

using namespace warpbook;

namespace {

const Dimension rows("rows"), columns("columns");

// The largest tile that a block might take is far below a fifth of this.
const UsualSizes usual(384 * 512, 1 << 26);

// Neither is the length of a row, and neither follows from the other.
const Extent grey_pitch = (columns / 32 + 1) * 32;
const Extent rgb_pitch = (columns * kChannels / 128 + 1) * 128;

std::string explain_grey(const Run& run, size_t i) {
  const bool is_padding = i % run.size(grey_pitch) >= run.size(columns);
  return is_padding ? "this byte is padding, after the end of its row" : "";
}

EXERCISE("1_grey", to_grey)
    .arguments(in_out<uint8_t>("grey", rows, grey_pitch), input<uint8_t>("rgb", rows, rgb_pitch),
               rows, columns, grey_pitch, rgb_pitch, kStream)
    .baseline(baseline::to_grey)
    .explain(explain_grey)
    .technique_size(384, 512)
    .shapes({{3, 1100}, {1100, 3}});

void check_grey_on_host(Trial& trial) {
  const size_t height = trial.n < 100 ? 3 : 67;
  const size_t width = trial.n / height;
  trial.set_shape(fmt::format("rows = {}, columns = {}", height, width));
  const std::vector<uint8_t> rgb = trial.random.bytes(height * width * kChannels);
  std::vector<uint8_t> expected(height * width);
  baseline::to_grey(expected, rgb, height, width, width, width * kChannels);

  Device& device = trial.device;
  uint8_t* const h_rgb = device.call(FUNCTION(new_host_image), rgb.size());
  uint8_t* const h_grey = device.call(FUNCTION(new_host_image), expected.size());
  device.write(h_rgb, rgb);
  device.write(h_grey, std::vector<uint8_t>(expected.size(), protocol::kJunkByte));
  device.call(FUNCTION(to_grey_on_host), h_grey, h_rgb, height, width);
  expect_equal("h_grey", device.read(Remote<uint8_t>{h_grey, expected.size()}), expected);
  expect_equal("h_rgb", device.read(Remote<uint8_t>{h_rgb, rgb.size()}), rgb);
  device.call(FUNCTION(delete_host_image), h_rgb);
  device.call(FUNCTION(delete_host_image), h_grey);
}

void check_failed_allocation(Trial& trial) {
  trial.set_shape("an image that is too large for the GPU's memory");
  const Reaction reaction = trial.device.call(FUNCTION(grey_without_memory));
  if (reaction == Reaction::kThrowsAtAllocation) return;
  throw Failure(fmt::format(
      "a failed allocation goes unnoticed\nto_grey_on_host {}. Put each allocation in CUDA_CHECK.",
      reaction == Reaction::kReturns ? "returned as if all was well"
                                     : "went on, until a later call failed"));
}

const auto in = input<float>("in", rows, columns);

const auto transpose = arguments(output<float>("out", columns, rows), in, rows, columns, kStream)
                           .baseline(baseline::transpose)
                           .technique_size(384, 512)
                           .shapes({{3, 1100}, {1100, 3}, {68, 132}, {129, 131}});
EXERCISE("2_transpose", transpose_direct).like(transpose).label("direct");
EXERCISE("2_transpose", transpose_tiled)
    .like(transpose)
    .label("tiled")
    .peer("cublas", "cublasSgeam", "transpose_cublas");

const auto filtered = output<float>("out", rows, columns);
const auto weights = input<float>("weights", kWindow* kWindow);

// 25 roundings, of sums that are at most 25.
constexpr double kFilterTolerance = 2e-5;

// What a slip in reading the contract would give for one pixel.
struct FilterSlip {
  const char* words;
  bool has_zeros_outside = false;
  bool swaps_indices = false;
  bool uses_old_weights = false;

  bool explains(const Run& run, size_t pixel) const {
    const std::vector<float>& used = uses_old_weights ? run.earlier(weights) : run.before(weights);
    const auto height = static_cast<int64_t>(run.size(rows));
    const auto width = static_cast<int64_t>(run.size(columns));
    double sum = 0;
    for (int tap = 0; tap < std::ssize(used); ++tap) {
      const int i = tap / kWindow;
      const int j = tap % kWindow;
      const int64_t row = static_cast<int64_t>(pixel) / width + i - kRadius;
      const int64_t column = static_cast<int64_t>(pixel) % width + j - kRadius;
      const int64_t inner_row = std::clamp<int64_t>(row, 0, height - 1);
      const int64_t inner_column = std::clamp<int64_t>(column, 0, width - 1);
      if (has_zeros_outside && (row != inner_row || column != inner_column)) continue;
      sum += used[swaps_indices ? j * kWindow + i : tap] *
             run.before(in)[inner_row * width + inner_column];
    }
    return !used.empty() && is_close(run.actual(filtered)[pixel], sum, kFilterTolerance);
  }
};

std::string explain_filter(const Run& run, size_t i) {
  constexpr FilterSlip kSlips[] = {
      {.words = "that is the result if pixels outside the image count as 0",
       .has_zeros_outside = true},
      {.words = "that is the result with weights[j][i] in place of weights[i][j]",
       .swaps_indices = true},
      {.words = "that is the result with the weights of the call before",
       .uses_old_weights = true}};
  for (const FilterSlip& slip : kSlips) {
    if (slip.explains(run, i)) return slip.words;
  }
  return "";
}

const auto filter = arguments(filtered, in, rows, columns, weights, kStream)
                        .baseline(baseline::filter_image)
                        .close(kFilterTolerance)
                        .explain(explain_filter)
                        .technique_size(384, 512)
                        .shapes({{3, 1100}, {300, 3}, {35, 132}, {67, 261}});
EXERCISE("3_filter", filter_tiled).like(filter);
EXERCISE("4_fast", filter_fast).like(filter);

using Floats = std::vector<float>;

Floats logits(Trial& trial, size_t count) {
  return trial.random.uniform(count, -8, 8);
}

// Far above the largest x whose exp is a float, or far below the smallest.
template <int kCentre>
Floats logits_around(Trial& trial, size_t count) {
  return trial.random.uniform(count, kCentre - 8, kCentre + 8);
}

// Below any first maximum that is merely very negative.
Floats lowest_logits(Trial& trial, size_t count) {
  return trial.random.generate(count,
                               [](uint64_t bits) { return bits % 4 == 0 ? -9e29F : -1e30F; });
}

// Whichever value a kernel takes in place of the maximum, a larger one overflows.
Floats rare_peaks(Trial& trial, size_t count) {
  return trial.random.generate(count, [](uint64_t bits) {
    const auto size = static_cast<float>(unit_interval(bits));
    return bits % 64 == 0 ? 1e30F * size : bits % 64 < 8 ? -1e30F * size : 300 * size;
  });
}

// These sizes are each of one shape, whose rows have kMaskedColumns.
constexpr size_t kMaskedColumns = 1301;

// As in attention, where a row may be hidden but for a stretch of it, or a single value.
Floats masked_logits(Trial& trial, size_t count) {
  Floats values = logits(trial, count);
  for (size_t row = 0; row < count / kMaskedColumns; ++row) {
    const size_t first = row == 0 ? kMaskedColumns - 1 : trial.random.below(kMaskedColumns);
    const size_t length = row % 2 == 0 ? 1 : 600;
    for (size_t i = 0; i < kMaskedColumns; ++i) {
      if (i < first || i >= first + length) values[row * kMaskedColumns + i] = -INFINITY;
    }
  }
  return values;
}

const auto scores = in.from(logits);
const auto shares = output<float>("out", rows, columns);

std::string explain_softmax(const Run& run, size_t i) {
  if (!std::isnan(run.actual(shares)[i])) return "";
  const size_t width = run.size(columns);
  const auto [least, most] =
      std::ranges::minmax(std::span(run.before(scores)).subspan(i / width * width, width));
  return fmt::format("inf / inf, 0 / 0 and inf - inf are all NaN, and this row runs from {} to {}",
                     least, most);
}

Variant timed_rows(const std::string& name, size_t count, size_t length) {
  return {.name = name,
          .sizes = {},
          .label = fmt::format("{} columns", length),
          .full_shape = {count, length}};
}

EXERCISE("5_softmax", softmax)
    .arguments(shares, scores, rows, columns, kStream)
    .baseline(baseline::softmax)
    .close([](const Run& run, size_t i) { return 1e-4 * run.expected<float>("out")[i] + 1e-30; })
    .explain(explain_softmax)
    .shapes(
        {{9, kMaskedColumns}, {3, 1024}, {5, 1025}, {2, 4096}, {2, 4099}, {2, 9001}, {1, 70001}})
    .technique_size(12, 25000)
    .full_size(16384, 4096)
    .keeps(columns)
    .label("4096 columns")
    .also({"large", {33 * 31, 5 * 1025}, {in.from(logits_around<1000>)}})
    .also({"negative", {33 * 31, 5 * 1025}, {in.from(logits_around<-1000>)}})
    .also({"lowest", {33 * 31}, {in.from(lowest_logits)}})
    .also({"peaks", {33 * 31, 2 * 4099}, {in.from(rare_peaks)}})
    .also({"masked", {9 * kMaskedColumns}, {in.from(masked_logits)}})
    .also(timed_rows("short-rows", 32768, 1024))
    .also(timed_rows("long-rows", 2048, 50257));

}  // namespace

LabCases warpbook::lab_cases() {
  const std::string function = "to_grey_on_host";
  return {.lab = "07-images",
          .exercises = {{"1_grey",
                         {{.name = "host",
                           .run = check_grey_on_host,
                           .sizes = {0, 3, 3 * 31, 67 * 171},
                           .technique_size = 67 * 601,
                           .function = function},
                          {.name = "no-memory",
                           .run = check_failed_allocation,
                           .sizes = {1},
                           .function = function,
                           .provokes_errors = true}}}},
          .convert = images::filter_picture};
}
