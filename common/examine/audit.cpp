#include "examine/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace warpbook {
namespace {

// A single call is noisier than a median, so it gets some slack and further chances.
constexpr double kSlackShare = 0.05;
constexpr double kSlackMilliseconds = 0.01;
constexpr uint64_t kMostRounds = 3;

}  // namespace

void audit_times(StepResult& timed, const std::function<StepResult(uint64_t round)>& run_afresh) {
  std::vector<Timing>& timings = timed.timings;
  std::vector<double> best(timings.size(), std::numeric_limits<double>::infinity());
  const auto is_confirmed = [&](size_t i) {
    return best[i] <= timings[i].milliseconds * (1 + kSlackShare) + kSlackMilliseconds;
  };

  bool all_confirmed = timings.empty();
  for (uint64_t round = 0; round < kMostRounds && !all_confirmed; ++round) {
    const StepResult fresh = run_afresh(round);
    if (fresh.failure) {
      timed.failure = *fresh.failure +
                      "\nThe first call at this size was right. This one came after it, with new "
                      "data: is something kept from call to call?";
      return;
    }
    all_confirmed = true;
    for (size_t i = 0; i < timings.size(); ++i) {
      best[i] = std::min(best[i], fresh.checked_milliseconds.at(i));
      all_confirmed &= is_confirmed(i);
    }
  }

  for (size_t i = 0; i < timings.size(); ++i) {
    if (is_confirmed(i)) continue;
    timed.notes += fmt::format(
        "Repeated on one input, a call took {:.3f} ms. On fresh inputs it took {:.3f} ms, which is "
        "the time that counts.\n",
        timings[i].milliseconds, best[i]);
    timings[i].milliseconds = best[i];
  }
}

}  // namespace warpbook
