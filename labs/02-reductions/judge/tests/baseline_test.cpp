#include "baseline.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "sums.hpp"
#include "testing/catch.hpp"

namespace {

using Floats = std::vector<float>;

Floats products(const Floats& x, const Floats& y) {
  Floats all(x.size());
  std::transform(x.begin(), x.end(), y.begin(), all.begin(), std::multiplies<>());
  return all;
}

float strided_sum(const Floats& terms, size_t threads) {
  Floats sums(threads);
  for (size_t i = 0; i < terms.size(); ++i) sums[i % threads] += terms[i];
  return std::accumulate(sums.rbegin(), sums.rend(), 0.0F);
}

}  // namespace

TEST_CASE("the baseline gives values worked by hand") {
  const Floats x{1, 2, 3};
  const Floats y{4, -5, 6};
  Floats out(3);
  baseline::combine(out, 1, x, -1, y);
  CHECK(out == Floats{-3, 7, -3});
  baseline::scale(out, x, 0.5);
  CHECK(out == Floats{0.5, 1, 1.5});
  baseline::window_sum(out, Floats{0, 1, 2, 3, 0}, 1);
  CHECK(out == Floats{3, 6, 5});
  CHECK(baseline::dot(x, y) == 12);
}

TEST_CASE("the tolerance admits every order of summation, and no dropped element") {
  const size_t n = GENERATE(size_t{1}, size_t{33}, size_t{4099}, reductions::kLargestRealSize);
  warpbook::Random random(n);
  const Floats x = reductions::real_values(random, n);
  // With y = x nothing cancels, which is the hardest case for a long sum.
  const Floats y = GENERATE(true, false) ? x : reductions::real_values(random, n);
  const double exact = baseline::dot(x, y);
  const double tolerance = baseline::dot_tolerance(x, y);

  Floats terms = products(x, y);
  for (const size_t threads : {1, 2, 96, 1024}) {
    CHECK(std::abs(strided_sum(terms, threads) - exact) <= tolerance);
  }
  std::sort(terms.begin(), terms.end());
  CHECK(std::abs(strided_sum(terms, 1) - exact) <= tolerance);

  std::sort(terms.begin(), terms.end(), [](float a, float b) { return std::abs(a) > std::abs(b); });
  terms.pop_back();
  CHECK(std::abs(strided_sum(terms, 32) - exact) > tolerance);
}

TEST_CASE("whole values sum exactly in any order") {
  warpbook::Random random(1);
  const Floats x = reductions::whole_values(random, 1 << 20);
  const Floats y = reductions::whole_values(random, 1 << 20);
  const Floats terms = products(x, y);
  CHECK(std::count(terms.begin(), terms.end(), 0) == 0);
  for (const size_t threads : {1, 96, 4096}) {
    CHECK(strided_sum(terms, threads) == baseline::dot(x, y));
  }
}
