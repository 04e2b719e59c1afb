#include "exercise/extent.hpp"

#include <algorithm>

namespace warpbook {
namespace {

Extent combined(const Extent& left, const Extent& right, size_t (*operation)(size_t, size_t)) {
  Extent result = left;
  result.in = [=](const Shape& shape) { return operation(left.in(shape), right.in(shape)); };
  result.dimensions.insert(result.dimensions.end(), right.dimensions.begin(),
                           right.dimensions.end());
  return result;
}

}  // namespace

Dimension::Dimension(const std::string& name) : Extent(0) {
  in = [name](const Shape& shape) { return shape.at(name); };
  dimensions = {name};
}

Extent operator+(const Extent& left, const Extent& right) {
  return combined(left, right, [](size_t a, size_t b) { return a + b; });
}

Extent operator-(const Extent& left, const Extent& right) {
  return combined(left, right, [](size_t a, size_t b) { return a - std::min(a, b); });
}

Extent operator*(const Extent& left, const Extent& right) {
  return combined(left, right, [](size_t a, size_t b) { return a * b; });
}

Extent operator/(const Extent& left, const Extent& right) {
  return combined(left, right, [](size_t a, size_t b) { return b == 0 ? 0 : a / b; });
}

}  // namespace warpbook
