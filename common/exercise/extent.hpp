// Named dimensions, and sizes that are computed from them, such as 2 * m * k * n.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace warpbook {

// The value of each dimension in one call.
using Shape = std::map<std::string, size_t>;

struct Extent {
  Extent(size_t constant) : in([constant](const Shape&) { return constant; }) {}

  std::function<size_t(const Shape&)> in;
  std::vector<std::string> dimensions;  // those that it depends on
};

struct Dimension : Extent {
  explicit Dimension(const std::string& name);
};

Extent operator+(const Extent& left, const Extent& right);
Extent operator-(const Extent& left, const Extent& right);  // 0 where it would be negative
Extent operator*(const Extent& left, const Extent& right);
Extent operator/(const Extent& left, const Extent& right);  // rounds down

}  // namespace warpbook
