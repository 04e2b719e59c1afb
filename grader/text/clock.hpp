// Times as platforms write them, and as a course's own clock shows them.
#pragma once

#include <optional>
#include <string>

#include "system/toml_table.hpp"

namespace warpbook::grader {

inline constexpr int64_t kSecondsInDay = int64_t{24} * 60 * 60;

// Reads "2026-10-05T23:59:00-07:00", "Monday, 5 October 2026, 11:59 PM" and the same in a few other
// languages. It gives nothing for "5/10/26", which may be May or October.
std::optional<ClockTime> read_clock_time(const std::string& text);

// It sets TZ for a moment, so no other thread may run meanwhile.
class CourseClock {
 public:
  // `zone` is a name such as "Europe/Berlin". If it is empty, the clock is at a fixed offset.
  CourseClock(const std::string& zone, int offset_minutes);

  static bool is_zone(const std::string& name);

  // In seconds from 1970 in UTC. A time with no offset of its own is read on this clock.
  int64_t instant_of(const ClockTime& time) const;

  // Such as "2026-10-05 23:59:00 +0200".
  std::string text_of(int64_t instant) const;

 private:
  std::string zone_;
};

}  // namespace warpbook::grader
