#include "baseline.hpp"

#include <cmath>
#include <numeric>

#include "data/random.hpp"
#include "exercise/compare.hpp"
#include "filter.hpp"
#include "testing/catch.hpp"
#include "verify.hpp"

namespace {

using filters::Floats;
using warpbook::testing::mentions;

Floats counting_from(float first, size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace

TEST_CASE("the filter's table starts again after 4098 values") {
  Floats y(2 * 4098 + 2, 5000);
  baseline::filter(y, counting_from(1, kPeriod));
  CHECK(y[0] == 4999);
  CHECK(y[4097] == 902);
  CHECK(y[4098] == 4999);
  CHECK(y.back() == 4998);
}

TEST_CASE("the filter on several threads leaves each index rounded down to a period") {
  Floats y = counting_from(0, warpbook::kWorthThreads + 5);
  baseline::filter(y, counting_from(0, kPeriod));
  Floats expected(y.size());
  for (size_t i = 0; i < y.size(); ++i) expected[i] = static_cast<float>(i - i % 4098);
  CHECK(y == expected);
}

TEST_CASE("the FIR filter gives values worked by hand") {
  // 1 * 1 + 2 * 2 + ... + 16 * 16 = 1496, and each step adds 1 + 2 + ... + 16 = 136.
  Floats out(3);
  baseline::fir(out, counting_from(1, 18), counting_from(1, kTaps));
  CHECK(out == Floats{1496, 1632, 1768});
}

TEST_CASE("the FIR tolerance admits another order, but no missing tap and no NaN") {
  warpbook::Random random(1);
  const Floats x = random.uniform(1000 + kTaps - 1, -1, 1);
  const Floats taps = random.uniform(kTaps, -1, 1);
  Floats expected(1000);
  baseline::fir(expected, x, taps);
  const auto summed_down_from = [&](int last_tap, size_t i) {
    float sum = 0;
    for (int t = last_tap; t >= 0; --t) sum = std::fma(taps[t], x[i + t], sum);
    return sum;
  };
  const auto passes = [&](float actual, size_t i) {
    return warpbook::is_close(actual, expected[i], filters::fir_tolerance(&x[i], taps));
  };
  for (size_t i = 0; i < expected.size(); ++i) REQUIRE(passes(summed_down_from(15, i), i));
  CHECK_FALSE(passes(summed_down_from(14, 0), 0));
  CHECK_THAT(filters::guess_fir_cause(summed_down_from(14, 0), x.data(), 1000, taps, {}),
             mentions("last tap"));
  CHECK_FALSE(passes(NAN, 0));
}

TEST_CASE("a wrong value is traced to what was subtracted") {
  const Floats k = counting_from(10, kPeriod);
  const Floats earlier_k(kPeriod, 0.5F);
  const auto check_giving = [&](float second) {
    filters::expect_filtered({90, second}, {100, 100}, k, earlier_k);
  };
  CHECK_NOTHROW(check_giving(89));
  CHECK_THROWS_WITH(check_giving(87), mentions("k[3] was subtracted in place of k[1]"));
  CHECK_THROWS_WITH(check_giving(111), mentions("added"));
  CHECK_THROWS_WITH(check_giving(78), mentions("twice"));
  CHECK_THROWS_WITH(check_giving(99.5F), mentions("earlier call"));
  CHECK_THROWS_WITH(check_giving(100), mentions("unchanged"));
}

TEST_CASE("a short upload or a short grid is named only if the counts show it") {
  const auto check_with = [](const warpbook::Counters& counts) {
    filters::expect_filtered({90, 89, 100}, {100, 100, 100}, counting_from(10, kPeriod), {},
                             counts);
  };
  CHECK_THROWS_WITH(check_with({{"constant_load_lanes", 3}, {"constant_upload_bytes", 8}}),
                    mentions("copied 8 bytes") && mentions("size of a pointer"));
  CHECK_THROWS_WITH(check_with({{"threads", 2}}), mentions("2 threads for 3 values"));
  CHECK_THROWS_WITH(
      check_with({{"constant_load_lanes", 3}, {"constant_upload_bytes", 12}, {"threads", 32}}),
      !mentions("copied") && !mentions("grid"));
}
