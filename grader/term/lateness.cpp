#include "lateness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/clock.hpp"

namespace warpbook::grader {
namespace {

CourseClock clock_of(const Settings& settings, const ClockTime& deadline) {
  return {settings.timezone, deadline.offset_minutes.value_or(0)};
}

std::optional<ClockTime> time_given(const std::map<std::string, ClockTime>& times,
                                    const IsStudent& is_student) {
  for (const auto& [name, time] : times) {
    if (is_student(name)) return time;
  }
  return std::nullopt;
}

std::string counted_days(int count, const char* kind = "") {
  return fmt::format("{} {}day{}", count, kind, count == 1 ? "" : "s");
}

std::string cost_sentence(double penalty) {
  return penalty > 0 ? fmt::format("Late: {:g}% was taken off.", 100 * penalty) : "";
}

Lateness without_time(const Record& record, const Settings& settings, bool is_late,
                      bool has_extension) {
  const LabSettings& lab = settings.of(record.lab);
  const double per_day = lab.per_day.value_or(settings.late_per_day);
  const bool days_matter =
      per_day > 0 ||
      (settings.late_penalty > 0 && (has_extension || lab.free_days + settings.free_days > 0));
  const std::string remedy = fmt::format("Give the time under [lab.{}.handed_in].", record.lab);
  if (is_late && days_matter) {
    return {.is_late = true, .doubt = "It is late, but nothing says by how many days. " + remedy};
  }
  if (is_late) return {true, settings.late_penalty, cost_sentence(settings.late_penalty)};
  if (!lab.deadline) return {};
  if (!record.time.unreadable.empty()) {
    return {.doubt = fmt::format("The time \"{}\" in {} cannot be read. {}", record.time.unreadable,
                                 record.time.source, remedy)};
  }
  if (record.student.platform == Platform::kCanvas)
    return {.note = "On time, by the download from Canvas."};
  return {.note = "Nothing says when this was handed in, so it counts as on time.",
          .lacks_time = true};
}

}  // namespace

int64_t deadline_of(const Settings& settings, const std::string& lab) {
  const std::optional<ClockTime>& deadline = settings.of(lab).deadline;
  return deadline ? clock_of(settings, *deadline).instant_of(*deadline) : 0;
}

Lateness lateness_of(const Record& record, const Settings& settings, const IsStudent& is_student,
                     int& spent_days) {
  const LabSettings& lab = settings.of(record.lab);
  const auto is_in = [&](const std::vector<std::string>& names) {
    return std::any_of(names.begin(), names.end(), is_student);
  };
  if (is_in(settings.excused_students) || is_in(lab.excused)) return {};
  const bool is_listed = is_in(settings.late_students) || is_in(lab.late);
  const std::optional<ClockTime> extension = time_given(lab.extensions, is_student);
  std::optional<ClockTime> time = time_given(lab.handed_in, is_student);
  const std::string source = time ? "the course's settings" : record.time.source;
  if (!time && !is_listed && !source.empty() && record.time.unreadable.empty()) {
    time = ClockTime{record.time.seconds, record.time.is_utc ? std::optional(0) : std::nullopt};
  }
  if (!time || !lab.deadline) {
    const bool is_late = is_listed || record.student.late;
    return is_late || record.has_work()
               ? without_time(record, settings, is_late, extension.has_value())
               : Lateness{};
  }
  if (!record.has_work()) return {};

  const CourseClock clock = clock_of(settings, *lab.deadline);
  const int64_t due = clock.instant_of(extension.value_or(*lab.deadline));
  const int64_t handed_in = clock.instant_of(*time);
  Lateness lateness{.is_late = handed_in > due};
  lateness.note =
      fmt::format("Handed in at {}, from {}. It was due at {}{}.", clock.text_of(handed_in), source,
                  clock.text_of(due), extension ? ", with an extension" : "");
  const bool is_from_record = source == record.time.source;
  if (is_from_record && lateness.is_late && record.time.may_be_earlier) {
    return {.doubt =
                "The clone is shallow, and its history ends after the deadline. Run `git fetch "
                "--unshallow` in it."};
  }
  if (is_from_record && record.time.may_be_later) {
    lateness.note += " Some of the work is in no commit, so it may be later.";
    lateness.lacks_time = !lateness.is_late;
  }
  if (!lateness.is_late) return lateness;

  const auto days = static_cast<int>((handed_in - due + kSecondsInDay - 1) / kSecondsInDay);
  const int unpaid = std::max(days - lab.free_days, 0);
  const int spent = std::clamp(settings.free_days - spent_days, 0, unpaid);
  spent_days += spent;
  const int charged = unpaid - spent;
  const double per_day = lab.per_day.value_or(settings.late_per_day);
  if (charged > 0) lateness.penalty = std::min(1.0, settings.late_penalty + charged * per_day);
  lateness.note += fmt::format(" That is {} late", counted_days(days));
  lateness.note +=
      charged < days ? fmt::format(", less {}.", counted_days(days - charged, "free ")) : ".";
  if (spent > 0)
    lateness.note += fmt::format(" Free days left: {}.", settings.free_days - spent_days);
  if (lateness.penalty > 0) lateness.note += " " + cost_sentence(lateness.penalty);
  return lateness;
}

}  // namespace warpbook::grader
