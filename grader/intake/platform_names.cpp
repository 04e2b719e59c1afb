#include "platform_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <regex>

#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

struct Reading : OwnedName {
  std::string attachment = {};  // Canvas's id of the file
};
using Readings = std::vector<Reading>;

// Canvas numbers attachments as they arrive, so those of one assignment lie within a factor of two.
constexpr double kAttachmentSpread = 2;
constexpr size_t kGroupNumberDigits = 2;

Readings canvas_readings(const std::string& name) {
  // An attachment id has two digits or more, which tells it from the 3 of "3_tree.cu". Text and
  // links that were handed in have none.
  static const std::regex ids(
      R"(_(LATE_)?([1-9]\d*)_(?:([1-9]\d{1,17})_(.+)|((?:text|link)\.html)))");
  Readings readings;
  for (size_t at = name.find('_', 1); at != std::string::npos; at = name.find('_', at + 1)) {
    const std::string rest = name.substr(at);
    std::smatch part;
    if (!std::regex_match(rest, part, ids)) continue;
    const Student student{name.substr(0, at), Platform::kCanvas, part[2], part[1].matched};
    const Reading reading{{student, part.str(4) + part.str(5)}, part[3]};
    if (student.late) return {reading};
    // Only a number at the end of a group's name can be taken for the user's id.
    const bool follows_number =
        !readings.empty() && student.name.ends_with("_" + readings.back().student.id);
    if (readings.empty() || follows_number) readings.push_back(reading);
  }
  return readings;
}

Readings readings_of(const std::string& name) {
  // The students who are in no group share a folder with no number.
  static const std::regex moodle(R"((.+?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?)");
  static const std::regex anonymous(R"((LATE_)?(anon_[A-Za-z0-9]+)_(?:\d\d+_)?(.+))");
  std::smatch part;
  if (holds(name, "_assignsubmission_") && std::regex_match(name, part, moodle)) {
    const std::string student = part[1] == "Participant" ? "Participant " + part.str(2) : part[1];
    return {{{{student, Platform::kMoodle, part[2]}, part[3]}}};
  }
  if (std::regex_match(name, part, anonymous)) {
    return {{{{.name = part[2], .late = part[1].matched}, part[3]}}};
  }
  return canvas_readings(name);
}

// Keeps the readings that pass the test, unless none does.
void prefer(Readings& readings, const std::function<bool(const Reading&)>& test) {
  if (readings.size() > 1 && std::any_of(readings.begin(), readings.end(), test)) {
    std::erase_if(readings, std::not_fn(test));
  }
}

void settle(Readings& own, const std::vector<Readings>& all,
            const std::set<std::string>& known_ids) {
  const auto any_other = [&](const std::function<bool(const Readings&)>& test) {
    return std::any_of(all.begin(), all.end(),
                       [&](const Readings& other) { return !other.empty() && test(other); });
  };
  const auto is_same_student = [](const Reading& a, const Reading& b) {
    return a.student.name == b.student.name && a.student.id == b.student.id;
  };
  // No two files have one attachment id.
  prefer(own, [&](const Reading& reading) {
    return !any_other([&](const Readings& others) {
      return std::any_of(others.begin(), others.end(), [&](const Reading& other) {
        return other.attachment == reading.attachment && other.own_name != reading.own_name &&
               is_same_student(other, reading);
      });
    });
  });
  prefer(own, [&](const Reading& reading) {
    return any_other([&](const Readings& others) {
      return others.size() == 1 && is_same_student(others[0], reading);
    });
  });
  prefer(own, [&](const Reading& reading) { return known_ids.contains(reading.student.id); });
  prefer(own, [&](const Reading& reading) {
    return any_other([&](const Readings& others) {
      if (others.size() > 1 || others[0].attachment.empty() || reading.attachment.empty())
        return false;
      const double ratio = std::stod(others[0].attachment) / std::stod(reading.attachment);
      return std::max(ratio, 1 / ratio) < kAttachmentSpread;
    });
  });
  // A site has more files than users.
  prefer(own, [](const Reading& reading) {
    return reading.attachment.empty() || reading.attachment.size() >= reading.student.id.size();
  });
  // Its first users are its administrators.
  prefer(own,
         [](const Reading& reading) { return reading.student.id.size() > kGroupNumberDigits; });
}

}  // namespace

bool is_platform_name(const std::string& name) {
  return !readings_of(name).empty();
}

std::vector<std::optional<OwnedName>> read_platform_names(const std::vector<std::string>& names,
                                                          const std::set<std::string>& known_ids) {
  std::vector<Readings> all;
  for (const std::string& name : names) all.push_back(readings_of(name));
  std::vector<std::optional<OwnedName>> owned(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    Readings own = all[i];
    if (own.empty()) continue;
    settle(own, all, known_ids);
    owned[i] = own[0];
    if (own.size() == 1) continue;
    owned[i]->student.doubt =
        fmt::format("{} may be from Canvas user {} or {}. Give a roster with the right id.",
                    names[i], own[0].student.id, own[1].student.id);
  }
  return owned;
}

}  // namespace warpbook::grader
