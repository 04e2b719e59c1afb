// A .npy file is six magic bytes, a version, the header's length, a Python dictionary as text, and
// then the values. NumPy's numpy.lib.format module specifies it.
#include "data/floats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstring>
#include <string_view>

#include "data/user_file.hpp"

namespace warpbook {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kHeaderAlignment = 64;

std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool is_named_as_other_format(const fs::path& path) {
  constexpr std::array kOthers{".npz", ".csv", ".tsv", ".txt", ".json", ".pt", ".safetensors"};
  return std::any_of(kOthers.begin(), kOthers.end(),
                     [&](const char* other) { return has_extension(path, other); });
}

// Any bytes pass for raw floats, so other kinds of file would be misread in silence.
void expect_raw(const fs::path& path, std::string_view file) {
  if (has_extension(path, ".npy")) {
    throw InputError("it is named .npy, but does not begin as a NumPy file does");
  }
  if (is_named_as_other_format(path)) {
    throw InputError(fmt::format("{} files are not read; save one array with numpy.save",
                                 path.extension().string()));
  }
  if (has_extension(path, ".f32")) return;
  const auto refuse = [](std::string_view kind) {
    throw InputError(fmt::format(
        "it looks like {}, not float32 values. If it does hold raw ones, name it .f32", kind));
  };
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSignatures{
      {{"PK\3\4", "a zip archive, as from numpy.savez or torch.save"},
       {"\x1F\x8B\x08", "a gzip file"},
       {"\x89HDF", "an HDF5 file"},
       {"\x89PNG", "an image"},
       {"\xFF\xD8\xFF\xE0", "an image"},
       {"%PDF", "a PDF document"}}};
  for (const auto& [signature, kind] : kSignatures) {
    if (file.starts_with(signature)) refuse(kind);
  }
  // A few floats may be all printable by chance.
  const auto is_text = [](uint8_t byte) { return std::isprint(byte) || std::isspace(byte); };
  if (file.size() >= 32 && std::all_of(file.begin(), file.end(), is_text)) refuse("text");
}

// Removes the magic, version, length and header from `file`, and returns the header.
std::string_view take_header(std::string_view& file) {
  const auto take = [&](size_t count) {
    if (file.size() < count) throw InputError("the .npy header is cut short");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  take(kMagic.size());
  const int version = static_cast<uint8_t>(take(2)[0]);
  if (version < 1 || version > 3) {
    throw InputError(fmt::format(".npy version {} is unknown; 1 to 3 are read", version));
  }
  const std::string_view length_field = take(version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, length_field.data(), length_field.size());
  return take(length);
}

// The header's text from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t value = header.find_first_not_of(": ", colon);
  if (value == std::string_view::npos) {
    throw InputError(fmt::format("the .npy header has no '{}'", key));
  }
  return header.substr(value);
}

std::vector<uint64_t> parse_shape(std::string_view text) {
  const auto damaged = [] { return InputError("the .npy header's shape is damaged"); };
  if (!text.starts_with('(')) throw damaged();
  text.remove_prefix(1);
  std::vector<uint64_t> shape;
  for (;;) {
    // Python 2 wrote an L after long integers.
    text.remove_prefix(std::min(text.find_first_not_of(", L"), text.size()));
    if (text.starts_with(')')) return shape;
    if (shape.size() == kMostDimensions) throw damaged();
    const auto parsed = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (parsed.ec != std::errc()) throw damaged();
    text.remove_prefix(parsed.ptr - text.begin());
  }
}

std::string_view parse_type(std::string_view header) {
  const std::string_view descr = value_of(header, "descr");
  if (descr.starts_with('[')) {
    throw InputError("it holds records, not float32 values; save one field as an array of its own");
  }
  const std::string_view text = descr.substr(1, 16);
  const std::string_view type = text.substr(0, text.find_first_of("'\""));
  if (type == "<f4" || type == ">f4") return type;
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  throw InputError(fmt::format(
      "its values have type '{}', not float32; save it with array.astype(numpy.float32)",
      std::all_of(type.begin(), type.end(), is_visible) ? type : "?"));
}

bool parse_order(std::string_view text) {
  if (text.starts_with("True") || text.starts_with("False")) return text.starts_with('T');
  throw InputError("the .npy header's fortran_order is damaged");
}

FloatArray parse_npy(std::string_view file) {
  const std::string_view header = take_header(file);
  const bool big_endian = parse_type(header).starts_with('>');
  FloatArray array{.values = {},
                   .shape = parse_shape(value_of(header, "shape")),
                   .fortran_order = parse_order(value_of(header, "fortran_order"))};
  const uint64_t count = count_values(array.shape);
  if (const uint64_t bytes = count * sizeof(float); bytes != file.size()) {
    throw InputError(fmt::format("its shape calls for {} bytes of values, but {} follow the header",
                                 bytes, file.size()));
  }
  array.values = values_at<float>(bytes_of(file), 0, count);
  if (big_endian) {
    for (float& value : array.values) {
      value = std::bit_cast<float>(__builtin_bswap32(std::bit_cast<uint32_t>(value)));
    }
  }
  return array;
}

std::string npy_header(const FloatArray& array) {
  std::string text = fmt::format("{{'descr': '<f4', 'fortran_order': {}, 'shape': ({}{}), }}",
                                 array.fortran_order ? "True" : "False",
                                 fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  const size_t before_text = kMagic.size() + 4;
  text.append(kHeaderAlignment - 1 - (before_text + text.size()) % kHeaderAlignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size()),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(kMagic) + version_and_length + text;
}

}  // namespace

uint64_t count_values(const std::vector<uint64_t>& shape) {
  uint64_t bytes = sizeof(float);
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw InputError("its header is damaged: the shape is impossibly large");
    }
  }
  return bytes / sizeof(float);
}

FloatArray parse_floats(ByteSpan bytes) {
  const std::string_view file = as_text(bytes);
  if (file.starts_with(kMagic)) return parse_npy(file);
  if (file.size() % sizeof(float) != 0) {
    throw InputError(fmt::format(
        "it is not a .npy file, and its {} bytes are not a whole number of raw float32 values",
        file.size()));
  }
  const size_t count = bytes.size() / sizeof(float);
  return {.values = values_at<float>(bytes, 0, count), .shape = {count}};
}

FloatArray read_floats(const fs::path& path) {
  const Bytes bytes = read_bytes(path);
  return naming_file(path, [&] {
    if (!as_text(bytes).starts_with(kMagic)) expect_raw(path, as_text(bytes));
    return parse_floats(bytes);
  });
}

Bytes serialize_floats(const FloatArray& array, const fs::path& path) {
  if (is_named_as_other_format(path)) {
    throw InputError(
        fmt::format("cannot write {}: name it .npy, or .f32 for raw values", path.string()));
  }
  Bytes file = has_extension(path, ".npy") ? to_bytes(npy_header(array)) : Bytes{};
  append(file, array.values);
  return file;
}

}  // namespace warpbook
