// Turns the parts of a description into the arguments of the student's function and of the
// baseline. Each part gives a tuple of one argument, or an empty one if it is not passed.
#pragma once

#include <algorithm>
#include <concepts>
#include <tuple>
#include <type_traits>

#include "exercise/run.hpp"

namespace warpbook::passing {

using Kind = Argument::Kind;

template <typename Part>
inline constexpr bool kIsSize = std::derived_from<Part, Extent>;

// A size on its way to a parameter, so that the parameter's width can be seen.
struct Size {
  size_t value;
  operator size_t() const { return value; }
};

inline void add_dimensions(Statement& statement, const Extent& extent) {
  std::vector<std::string>& known = statement.dimensions;
  for (const std::string& name : extent.dimensions) {
    if (std::find(known.begin(), known.end(), name) == known.end()) known.push_back(name);
  }
}

template <typename Part>
void add_passed_dimensions(Statement& statement, const Part& part) {
  if constexpr (kIsSize<Part>) add_dimensions(statement, part);
}

template <typename Part>
void add_argument(Statement& statement, const Part& part) {
  if constexpr (std::derived_from<Part, Argument>) {
    statement.arguments.push_back(part);
    for (const Extent& extent : part.extents) add_dimensions(statement, extent);
  }
}

template <typename T, Kind kKind>
auto to_device(const ArgumentOf<T, kKind>& part, const Run& run) {
  if constexpr (kKind == Kind::kReturned) {
    return std::tuple();
  } else if constexpr (kKind == Kind::kValue) {
    return std::tuple(run.before(part).front());
  } else {
    using Element = std::conditional_t<kKind == Kind::kInput, const T, T>;
    return std::tuple(static_cast<Element*>(run.address(part.name)));
  }
}

template <typename Part>
auto to_device(const Part& part, const Run& run) {
  if constexpr (kIsSize<Part>) {
    return std::tuple(Size{run.size(part)});
  } else if constexpr (std::is_same_v<Part, StreamArgument>) {
    return std::tuple(run.trial().device.stream());
  } else {
    return std::tuple(part);
  }
}

template <bool kWithSizes, typename T, Kind kKind>
auto to_host(const ArgumentOf<T, kKind>& part, const Run& run) {
  if constexpr (kKind == Kind::kValue) {
    return std::tuple(run.before(part).front());
  } else if constexpr (kKind == Kind::kInput) {
    return std::tuple(std::span<const T>(run.before(part)));
  } else {
    return std::tuple(run.expected<T>(part.name));
  }
}

template <bool kWithSizes, typename Part>
auto to_host(const Part& part, const Run& run) {
  if constexpr (kIsSize<Part> && kWithSizes) {
    return std::tuple(run.size(part));
  } else if constexpr (kIsSize<Part> || std::is_same_v<Part, StreamArgument>) {
    return std::tuple();
  } else {
    return std::tuple(part);
  }
}

template <typename... Parts>
auto device_arguments(const std::tuple<Parts...>& parts, const Run& run) {
  return std::apply([&](const Parts&... part) { return std::tuple_cat(to_device(part, run)...); },
                    parts);
}

template <bool kWithSizes, typename... Parts>
auto host_arguments(const std::tuple<Parts...>& parts, const Run& run) {
  return std::apply(
      [&](const Parts&... part) { return std::tuple_cat(to_host<kWithSizes>(part, run)...); },
      parts);
}

template <typename Callee, typename Tuple>
struct Takes;
template <typename Callee, typename... Given>
struct Takes<Callee, std::tuple<Given...>> : std::is_invocable<Callee, Given...> {};

template <typename Tuple>
using Passed = decltype(device_arguments(std::declval<const Tuple&>(), std::declval<const Run&>()));
template <bool kWithSizes, typename Tuple>
using OnHost =
    decltype(host_arguments<kWithSizes>(std::declval<const Tuple&>(), std::declval<const Run&>()));

template <typename... Parameters, typename Tuple>
protocol::Arguments pack_for(const Tuple& parts, const Run& run) {
  return std::apply([](const std::decay_t<Parameters>&... each) { return pack(each...); },
                    device_arguments(parts, run));
}

// A contract with an int for a size does not ask for more than 2^31 elements.
template <typename... Parameters, typename... Given>
constexpr bool takes_wide_sizes(std::type_identity<std::tuple<Given...>> /*passed*/) {
  return ((!std::is_same_v<Given, Size> || sizeof(Parameters) == sizeof(size_t)) && ...);
}

}  // namespace warpbook::passing
