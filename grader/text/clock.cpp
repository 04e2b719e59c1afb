#include "clock.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <regex>
#include <vector>

#include "plain_text.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kLongestTime = 100;

// English, German, French, Spanish, Italian, Portuguese and Dutch.
constexpr std::array<const char*, 12> kMonths = {
    " january januar janvier enero gennaio janeiro januari jan ",
    " february februar février febrero febbraio fevereiro februari feb ",
    " march märz mars marzo março maart ",
    " april avril abril aprile apr ",
    " may mai mayo maggio maio mei ",
    " june juni juin junio giugno junho jun ",
    " july juli juillet julio luglio julho jul ",
    " august août agosto augustus aug ",
    " september septembre septiembre settembre setembro sep ",
    " october oktober octobre octubre ottobre outubro oct ",
    " november novembre noviembre novembro nov ",
    " december dezember décembre diciembre dicembre dezembro dec "};

std::vector<std::string> matches_in(const std::string& text, const std::regex& form) {
  return {std::sregex_token_iterator(text.begin(), text.end(), form), {}};
}

std::optional<std::chrono::year_month_day> read_date(const std::string& text) {
  static const std::regex number(R"(\d{1,4})");
  static const std::regex word(R"([^\d ,./-]+)");
  std::vector<std::string> numbers = matches_in(text, number);
  if (numbers.size() == 2) {
    if (numbers[0].size() < numbers[1].size()) std::swap(numbers[0], numbers[1]);
    for (const std::string& name : matches_in(text, word)) {
      for (size_t i = 0; i < kMonths.size(); ++i) {
        if (holds(kMonths[i], " " + name + " "))
          numbers.insert(numbers.begin() + 1, std::to_string(i + 1));
      }
    }
  }
  if (numbers.size() != 3 || numbers[0].size() != 4) return std::nullopt;
  const auto date =
      std::chrono::year(std::stoi(numbers[0])) / std::stoi(numbers[1]) / std::stoi(numbers[2]);
  return date.ok() ? std::optional(date) : std::nullopt;
}

class ZoneSetting {
 public:
  explicit ZoneSetting(const std::string& zone) {
    if (const char* before = std::getenv("TZ")) before_ = before;
    setenv("TZ", zone.c_str(), 1);
    tzset();
  }
  ~ZoneSetting() {
    before_ ? setenv("TZ", before_->c_str(), 1) : unsetenv("TZ");
    tzset();
  }
  ZoneSetting(const ZoneSetting&) = delete;
  ZoneSetting& operator=(const ZoneSetting&) = delete;

 private:
  std::optional<std::string> before_;
};

}  // namespace

std::optional<ClockTime> read_clock_time(const std::string& text) {
  static const std::regex time_of_day(
      R"((\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?(?: ?(z|([+-]\d\d):?(\d\d)))?(?:[^a-z\d]*([ap])\.? ?m\.?)? *$)");
  const std::string lower = lower_case(text);
  std::smatch part;
  if (text.size() > kLongestTime || !std::regex_search(lower, part, time_of_day))
    return std::nullopt;
  const auto date = read_date(part.prefix());
  const auto number = [&](int group) { return part[group].matched ? std::stoi(part[group]) : 0; };
  if (!date || number(1) > 23 || number(2) > 59) return std::nullopt;

  const int hour = part[7].matched ? number(1) % 12 + (part[7] == "p" ? 12 : 0) : number(1);
  const int64_t days = std::chrono::sys_days(*date).time_since_epoch().count();
  ClockTime time{days * kSecondsInDay + int64_t{hour * 60 + number(2)} * 60 + number(3)};
  if (part[4].matched) {
    time.offset_minutes = number(5) * 60 + (part.str(5).starts_with('-') ? -number(6) : number(6));
  }
  return time;
}

// In TZ, an offset to the east has a minus sign.
CourseClock::CourseClock(const std::string& zone, int offset_minutes)
    : zone_(!zone.empty()
                ? zone
                : fmt::format("UTC{}{}:{:02}", offset_minutes > 0 ? '-' : '+',
                              std::abs(offset_minutes) / 60, std::abs(offset_minutes) % 60)) {}

bool CourseClock::is_zone(const std::string& name) {
  return name == "UTC" || fs::is_regular_file("/usr/share/zoneinfo/" + name);
}

int64_t CourseClock::instant_of(const ClockTime& time) const {
  if (time.offset_minutes) return time.seconds - int64_t{60} * *time.offset_minutes;
  const ZoneSetting setting(zone_);
  const time_t seconds = time.seconds;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  parts.tm_isdst = -1;
  return mktime(&parts);
}

std::string CourseClock::text_of(int64_t instant) const {
  const ZoneSetting setting(zone_);
  const time_t seconds = instant;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T %z", &parts)};
}

}  // namespace warpbook::grader
