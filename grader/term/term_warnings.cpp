// What an instructor should check about a term's class, settings and entries.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "records.hpp"
#include "term.hpp"
#include "text/csv.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// Canvas writes "roeann" for Ann Roe, so one word of the name is enough.
bool fits_canvas_name(const std::string& name, const std::string& on_canvas) {
  std::istringstream words(name);
  for (std::string word; words >> word;) {
    if (!bare_name(word).empty() && holds(bare_name(on_canvas), bare_name(word))) return true;
  }
  return false;
}

}  // namespace

Warnings Term::warnings() const {
  Warnings warnings;
  for (const auto& [lab, settings] : settings_) {
    warn_of_class(lab, warnings);
    warn_of_entries(lab, warnings);
    if (has_weights_ && !settings.of(lab).weight) {
      warnings.push_back(
          fmt::format("Other labs have a weight, and {} has none, so it has 1.", lab));
    }
  }
  for (const Person& person : people_.all()) {
    std::set<std::string> misfits;
    for (const Student& alias : person.known_as) {
      const bool has_name =
          person.student.name != person.student.id && holds(person.student.name, " ");
      const bool can_tell =
          alias.platform == Platform::kCanvas && (has_name || !person.is_on_roster);
      if (can_tell && !fits_canvas_name(person.student.name, alias.name) &&
          misfits.insert(alias.name).second) {
        warnings.push_back(fmt::format(
            "Canvas user {} is {} here, and handed in as {}. Check the roster's ids and teams.",
            alias.id, person.student.name, alias.name));
      }
    }
    std::set<std::string> labs;
    for (const size_t index : person.records) labs.insert(ledger_.records[index].lab);
    if (!person.is_namesake || labs.size() == ledger_.labs.size()) continue;
    warnings.push_back(
        fmt::format("Several students are called {}, so their labs are in separate rows. Moodle's "
                    "worksheets, or a roster, tell them apart.",
                    person.student.name));
  }
  for (const auto& [lab_and_name, people] : named_) {
    if (!people.empty() || place_ == Place::kAutograder) continue;
    warnings.push_back(
        fmt::format("The settings of {} name \"{}\", and no student has that name or id yet.",
                    lab_and_name.first, lab_and_name.second));
  }
  return warnings;
}

void Term::warn_of_class(const std::string& lab, Warnings& warnings) const {
  std::vector<std::string> absent;
  std::vector<std::string> untimed;
  std::vector<std::string> silent;
  for (const StudentRow& row : rows_) {
    const std::string& name = people_.all()[row.person].label;
    if (row.labs.at(lab).record == nullptr) absent.push_back(name);
    const Record* record = row.labs.at(lab).record;
    if (record != nullptr && record->has_work() && !may_have_written(*record))
      silent.push_back(name);
    if (row.labs.at(lab).lateness.lacks_time) untimed.push_back(name);
  }
  if (strangers_.contains(lab)) {
    warnings.push_back(fmt::format("These handed in {} and are not on the roster: {}.", lab,
                                   some_of(strangers_.at(lab))));
  }
  if (!absent.empty()) {
    warnings.push_back(
        fmt::format("These have no submission for {}: {}. If one worked in a team or under another "
                    "name, say so in a roster.",
                    lab, some_of(absent)));
  }
  if (!silent.empty() && !settings_.at(lab).of(lab).question_points.empty() &&
      place_ == Place::kInstructor) {
    warnings.push_back(
        fmt::format("These handed in no file of written answers for {}, and have 0 for them until "
                    "you enter points: {}.",
                    lab, some_of(silent)));
  }
  if (!untimed.empty()) {
    warnings.push_back(fmt::format(
        "{} has a deadline, but nothing says when these handed in, so they count as on time: {}. "
        "Give Moodle's --worksheet, or the times under [lab.{}.handed_in].",
        lab, some_of(untimed), lab));
  }
}

void Term::warn_of_entries(const std::string& lab, Warnings& warnings) const {
  for (const Record& record : ledger_.records) {
    const bool counts = std::any_of(rows_.begin(), rows_.end(), [&](const StudentRow& row) {
      return row.labs.at(lab).record == &record || row.labs.at(lab).team == &record;
    });
    if (record.lab != lab || record.entries.empty() || counts) continue;
    warnings.push_back(fmt::format(
        "Your entries for {}'s {} do not count, as another submission has taken its place.",
        record.student.name, lab));
  }
  std::set<std::string> uncounted;
  for (const StudentRow& row : rows_) {
    const Standing& standing = row.labs.at(lab);
    if (standing.record == nullptr) continue;
    for (const auto& [exercise, work] : standing.record->work) {
      if (standing.team == nullptr || work.team_version.empty() ||
          !standing.team->work.contains(exercise))
        continue;
      if (version_of(standing.team->work.at(exercise)) == work.team_version) continue;
      warnings.push_back(fmt::format(
          "{} keeps a regrade of {}, though the team's file has changed since. --forget ends that.",
          label_of(*standing.record), exercise));
    }
    for (const auto& [item, entry] : standing.record->entries) {
      const std::optional<double> points = number_in(entry.points);
      if (!points || !standing.by_hand.contains(item) || standing.by_hand.at(item) == *points)
        continue;
      warnings.push_back(
          fmt::format("{} has {:g} for {} in marks.csv, which counts, and {:g} under [by_hand].",
                      label_of(*standing.record), *points, item, standing.by_hand.at(item)));
    }
    const std::map<int, double>& worth = settings_.at(lab).of(lab).question_points;
    for (const auto& question : syllabus_.questions.at(lab)) {
      const auto entry = standing.record->entries.find(question_name(lab, question.first));
      if (entry == standing.record->entries.end() || entry->second.points.empty()) continue;
      if (!worth.contains(question.first) || worth.at(question.first) == 0)
        uncounted.insert(entry->first);
    }
  }
  if (uncounted.empty()) return;
  warnings.push_back(
      fmt::format("marks.csv has points for {}. They are kept, but count only once [lab.{}] has "
                  "question_points.",
                  some_of({uncounted.begin(), uncounted.end()}), lab));
}

}  // namespace warpbook::grader
