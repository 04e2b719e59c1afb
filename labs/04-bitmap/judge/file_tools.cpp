#include "file_tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "checked_calls.hpp"
#include "data/compression.hpp"
#include "data/user_file.hpp"
#include "positions.hpp"

namespace wah {
namespace {

using namespace warpbook;

constexpr const char* kExercise = "5_fast";

PositionList parse_or_advise(std::string_view text) try {
  return parse_positions(text);
} catch (const InputError& fault) {
  throw InputError(fmt::format(
      "{}.\nA .txt or .csv file is read as a list of set positions. To compress its bytes, give it "
      "another name.",
      fault.what()));
}

Source read_list(const fs::path& path) {
  const std::string text = read_text(path);
  const PositionList list = naming_file(path, [&] { return parse_or_advise(text); });
  Source source{Content::kPositions, bitmap_of_positions(list.positions), ""};
  for (const std::string& heading : list.headings) {
    source.remarks += fmt::format("Skipped the heading \"{}\".\n", heading);
  }
  if (list.repeats > 0) {
    source.remarks += fmt::format("Repeated positions count once: dropped {}.\n", list.repeats);
  }
  return source;
}

Bitmap bitmap_of_bytes(const Bytes& bytes) {
  Bitmap bitmap = constant_bitmap(8 * bytes.size(), false);
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<uint8_t*>(bitmap.words.data()));
  return bitmap;
}

Bytes plain_bytes(const Bitmap& bitmap, Content content) {
  if (content == Content::kPositions) return to_bytes(format_positions(bitmap));
  return to_bytes(bytes_of(bitmap.words).first(bitmap.bits / 8));
}

WahFile read_wah_file(const fs::path& path) {
  const Bytes bytes = read_bytes(path, kHeaderBytes + kMaxGroups * sizeof(uint32_t));
  return naming_file(path, [&] {
    WahFile file = parse_wah_file(bytes);
    if (file.content == Content::kPositions) check_listable(baseline::count_set_bits(file.words));
    return file;
  });
}

std::string describe_code(const WahFile& file) {
  if (file.bits == 0) return "The bitmap is empty.\n";
  const size_t set_bits = baseline::count_set_bits(file.words);
  const double density = static_cast<double>(set_bits) / file.bits;
  const double entropy_bits = file.bits * entropy(std::array{set_bits, file.bits - set_bits});
  const size_t groups = group_count(file.bits);
  return fmt::format(
      "Bitmap: {} bits, {} of them set (density {:.3g}).\n"
      "Code words: {} for {} groups, which is {:.3g} of the bitmap's size.\n"
      "A random bitmap of that density takes {:.0f} words, and has {:.0f} bytes of entropy.\n",
      file.bits, set_bits, density, file.words.size(), groups,
      static_cast<double>(file.words.size()) / bitmap_words(file.bits),
      expected_words(groups, density), entropy_bits / 8);
}

}  // namespace

Source read_source(const fs::path& path) {
  if (has_extension(path, ".txt") || has_extension(path, ".csv")) return read_list(path);
  return {Content::kBytes, bitmap_of_bytes(read_bytes(path, kMaxBits / 8)), ""};
}

Converted compress_file(Workbench& bench, const fs::path& input, const fs::path& /*output*/) {
  const Source source = read_source(input);
  Device& device = bench.device(kExercise);
  const WahFile file{source.content, source.bitmap.bits,
                     compress_on(device, kFastCompressor, source.bitmap).result};
  device.release();

  Converted converted{serialize(file), source.remarks + describe_code(file)};
  converted.summary += describe_sizes(fs::file_size(input), converted.bytes.size());
  return converted;
}

Converted decompress_file(Workbench& bench, const fs::path& input, const fs::path& /*output*/) {
  const WahFile file = read_wah_file(input);
  Device& device = bench.device(kExercise);
  const Bitmap bitmap = decompress_on(device, kFastDecompressor, file.words, file.bits).result;
  device.release();

  Converted converted{plain_bytes(bitmap, file.content), describe_code(file)};
  converted.summary += describe_sizes(converted.bytes.size(), fs::file_size(input));
  if (file.content == Content::kPositions) {
    converted.summary += "The output lists the set positions in ascending order, one a line.\n";
  }
  return converted;
}

}  // namespace wah
