// Files of float32 values: NumPy's .npy, known by its first bytes, or else raw little-endian.
#pragma once

#include <cstdint>
#include <vector>

#include "data/bytes.hpp"
#include "system/files.hpp"

namespace warpbook {

inline constexpr size_t kMostDimensions = 64;  // as in NumPy

struct FloatArray {
  std::vector<float> values;    // in the order that the file holds them
  std::vector<uint64_t> shape;  // one dimension for a raw file, none for a NumPy scalar
  bool fortran_order = false;
};

// The number of values in an array. Throws InputError if even their size in bytes overflows.
uint64_t count_values(const std::vector<uint64_t>& shape);

// Throws InputError, naming the fault, unless the bytes are a whole float32 array.
FloatArray parse_floats(ByteSpan bytes);

// As parse_floats, with the file's name in any error. A file named .npy must be one, and one that
// is plainly something else, such as text or a zip archive, is refused unless it is named .f32.
FloatArray read_floats(const fs::path& path);

// What a file of this name should hold: .npy if the name ends so, otherwise raw values.
// Throws InputError for the name of a format that is neither, such as .csv.
Bytes serialize_floats(const FloatArray& array, const fs::path& path);

}  // namespace warpbook
