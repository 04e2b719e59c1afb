// What is checked in lab 8.
#include <fmt/format.h>

#include "baseline.hpp"
#include "exercise/exercise.hpp"
#include "matmul.hpp"

using namespace warpbook;

namespace {

constexpr size_t kAlignment = 256;

const Dimension m("m"), k("k"), n("n");
const auto c = output<float>("c", m, n).aligned(kAlignment);

// The inputs are below 1. Float sums in any order stay well within this, and so do a tensor core's,
// which round towards zero. Sums in half, or inputs rounded to tf32, do not.
double tolerance(const Run& run, size_t /*element*/) {
  return 1e-6 * static_cast<double>(run.size(k));
}

// Looks for a stretch of the products whose sum is the wrong value. It starts at a likely tile's
// edge or ends at one, since among all stretches some would fit by chance.
template <typename Input>
std::string explain_sum(const Run& run, const Input& a, const Input& b, size_t element) {
  constexpr size_t kSmallestTile = 8;
  const size_t depth = run.size(k);
  const size_t width = run.size(n);
  std::vector<double> before{0};  // The sums of the first 0, 1, 2 ... products.
  for (size_t i = 0; i < depth; ++i) {
    const float from_a = run.before(a)[element / width * depth + i];
    const float from_b = run.before(b)[i * width + element % width];
    before.push_back(before.back() + double{from_a} * from_b);
  }
  const auto is = [&](double sum) {
    return is_close(run.actual(c)[element], sum, 0.1 * tolerance(run, element));
  };
  for (size_t edge = kSmallestTile; edge < depth; edge += kSmallestTile) {
    if (is(before[edge])) return fmt::format("that is the sum of the first {} products only", edge);
    if (is(before[depth] - before[edge])) {
      return fmt::format("that is the sum without the first {} products", edge);
    }
  }
  return "";
}

template <typename T>
auto product_of() {
  const auto a = input<T>("a", m, k).aligned(kAlignment);
  const auto b = input<T>("b", k, n).aligned(kAlignment);
  return arguments(c, a, b, m, k, n, kStream)
      .operations(2 * m * k * n)
      .close(tolerance)
      .explain([=](const Run& run, size_t element) { return explain_sum(run, a, b, element); })
      // Rows that are aligned for 16 bytes in a, in b, in both, and only if they hold floats. Then
      // a sum that is longer than any pipeline, and more than one tile in each direction, both with
      // and without a k that is a whole number of steps.
      .shapes({{5, 24, 19},
               {7, 21, 24},
               {20, 40, 24},
               {9, 12, 20},
               {3, 392, 8},
               {261, 9, 3},
               {3, 8, 520},
               {131, 64, 264},
               {131, 40, 136}})
      .technique_size(256, 128, 256)
      .full_size(4096, 4096, 4096);
}

const auto of_floats =
    product_of<float>().baseline(baseline::matmul).peer("cublas", "cublasSgemm", "floats_cublas");
const auto of_halves = product_of<half>()
                           .baseline(baseline::matmul_halves)
                           .peer("cublas", "cublasGemmEx", "halves_cublas");

EXERCISE("1_direct", matmul_direct).like(of_floats);
EXERCISE("2_tiled", matmul_tiled).like(of_floats);
EXERCISE("3_registers", matmul_registers).like(of_floats);
EXERCISE("4_buffered", matmul_buffered).like(of_floats);
EXERCISE("5_wmma", matmul_wmma).like(of_halves);
EXERCISE("6_pipelined", matmul_pipelined).like(of_halves);

}  // namespace
