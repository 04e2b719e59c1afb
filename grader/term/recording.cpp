#include "recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "records.hpp"
#include "term.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// A submission whose owner was in doubt has been found again under a name.
bool is_claimed(const Record& record, const std::vector<Record>& records) {
  const auto has_same_files = [&](const Record& other) {
    return other.lab == record.lab && other.run > record.run && other.student.doubt.empty() &&
           std::all_of(record.work.begin(), record.work.end(), [&](const auto& one) {
             return other.work.contains(one.first) &&
                    other.work.at(one.first).answer.source_id == one.second.answer.source_id;
           });
  };
  return !record.student.doubt.empty() && !record.work.empty() && record.entries.empty() &&
         std::any_of(records.begin(), records.end(), has_same_files);
}

}  // namespace

std::optional<MoodleWorksheet> stored_worksheet(const Assignment& assignment,
                                                const TextStore& store) {
  if (assignment.worksheet_id.empty()) return std::nullopt;
  return MoodleWorksheet(parse_csv(store.read(assignment.worksheet_id), "The worksheet"),
                         assignment.grade_column);
}

std::vector<std::string> Recorder::record(const Delivery& delivery) {
  std::vector<std::string> labs =
      delivery.downloads.empty() ? choose_labs(delivery) : add_downloads(delivery);
  name_teams(labs, delivery);
  follow_teams();
  if (!delivery.worksheet_id.empty()) check_worksheet(delivery);
  return labs;
}

std::vector<std::string> Recorder::add_downloads(const Delivery& delivery) {
  std::set<std::string> all_labs;
  int number = 0;
  for (const Submissions& download : delivery.downloads) {
    const std::vector<std::string> labs = labs_in(download, delivery);
    if (labs.empty()) continue;
    if (!delivery.worksheet_id.empty() && !all_labs.empty() && !all_labs.contains(labs[0])) {
      throw InputError(
          "A worksheet is for one assignment, and the path holds several. Grade each by itself.");
    }
    all_labs.insert(labs.begin(), labs.end());
    const bool has_stray = std::any_of(labs.begin(), labs.end(), [&](const std::string& lab) {
      return ledger_.labs.contains(lab) && ledger_.labs.at(lab).is_stray;
    });
    const Part part = delivery.is_lone                        ? Part::kAlways
                      : delivery.chosen.empty() && !has_stray ? Part::kOfGradedLabs
                                                              : Part::kNever;
    Assignment& assignment = assignment_for(labs, part);
    note_strays(download, labs, delivery);
    add_worksheet(assignment, delivery);
    const std::optional<MoodleWorksheet> worksheet = stored_worksheet(assignment, store_);
    const Roster roster = stored_roster(ledger_, store_);
    std::vector<Record> incoming;
    for (const Submission& submission : download) {
      for (const std::string& lab : labs) {
        Record& record = incoming.emplace_back(record_of(submission, lab, labs));
        record.run = record.changed_in = ledger_.run;
        record.download = number;
        record.is_regrade = delivery.is_lone;
        if (record.is_regrade) record.versions.clear();
        if (!delivery.time.source.empty()) record.time = delivery.time;
        record.members = known_members(record, roster);
        if (worksheet) worksheet->identify(record);
        recall_name(record);
        // An earlier run's worksheet knows nothing of a later submission's time.
        const bool has_new_worksheet = worksheet && !delivery.worksheet_id.empty();
        if (has_new_worksheet && record.student.platform == Platform::kMoodle) {
          record.time = worksheet->time_of(record);
        }
      }
    }
    enter(std::move(incoming));
    ++number;
  }
  if (all_labs.empty()) throw InputError("No download in the path has a file for the chosen labs.");
  return {all_labs.begin(), all_labs.end()};
}

void Recorder::add_worksheet(Assignment& assignment, const Delivery& delivery) {
  if (delivery.worksheet_id.empty()) return;
  assignment.worksheet_id = delivery.worksheet_id;
  assignment.grade_column = delivery.grade_column;
  const MoodleWorksheet worksheet = stored_worksheet(assignment, store_).value();
  for (Record& record : ledger_.records) {
    if (!is_among(record.lab, assignment.labs)) continue;
    worksheet.identify(record);
    if (record.time.source.empty() || !record.time.unreadable.empty())
      record.time = worksheet.time_of(record);
  }
}

// Moodle numbers the participants of each assignment anew, so another one's worksheet is known.
void Recorder::check_worksheet(const Delivery& delivery) {
  const Assignment& own = ledger_.assignments.back();
  const MoodleWorksheet worksheet = stored_worksheet(own, store_).value();
  for (const Record& record : ledger_.records) {
    const HandInTime time = worksheet.time_of(record);
    if (!is_among(record.lab, own.labs) || time.seconds == 0 || time.seconds == record.time.seconds)
      continue;
    warnings_.push_back(
        fmt::format("The worksheet has another time for {}'s {}, and the one that was read first "
                    "stays. If that is wrong, grade the download with this worksheet, or "
                    "give the time under [lab.{}.handed_in].",
                    record.student.name, record.lab, record.lab));
  }
  bool has_teams = false;
  for (const Record& record : ledger_.records) {
    if (!is_among(record.lab, own.labs) || record.student.platform != Platform::kMoodle) continue;
    if (record.members.empty() && worksheet.row_of(record.student)) return;
    has_teams |= !record.members.empty();
  }
  for (const Assignment& other : ledger_.assignments) {
    const std::optional<MoodleWorksheet> theirs = stored_worksheet(other, store_);
    if (&other == &own || !theirs || !worksheet.shares_participant_with(*theirs)) continue;
    const std::string complaint = fmt::format(
        "The worksheet has the participants of {}'s, and is given for {}. Give the right "
        "worksheet, or the right --lab.",
        other.labs.front(), own.labs.front());
    if (!has_teams || delivery.downloads.empty() || other.worksheet_id == own.worksheet_id)
      throw InputError(complaint);
    warnings_.push_back(complaint);
  }
}

std::vector<Student> Recorder::known_members(const Record& record, const Roster& roster) const {
  for (const Record& earlier : ledger_.records) {
    const bool is_same =
        earlier.student.name == record.student.name ||
        (record.is_regrade && bare_name(earlier.student.name) == bare_name(record.student.name));
    if (earlier.lab == record.lab && is_same && !earlier.members.empty()) return earlier.members;
  }
  return team_behind(record.student, roster);
}

// Teams change during a term, so a later roster changes none that has handed in, unless asked to.
void Recorder::name_teams(const std::vector<std::string>& labs, const Delivery& delivery) {
  const Roster roster = stored_roster(ledger_, store_);
  const auto names = [](const std::vector<Student>& members) {
    std::set<std::string> all;
    for (const Student& member : members) all.insert(member.name);
    return all;
  };
  for (Record& record : ledger_.records) {
    const std::vector<Student> team = team_behind(record.student, roster);
    const bool may_change = delivery.has_roster && !record.members.empty() &&
                            record.members[0].platform == Platform::kNone;
    if (record.members.empty() || (may_change && is_among(record.lab, delivery.chosen))) {
      record.members = team;
    } else if (may_change && is_among(record.lab, labs) && names(team) != names(record.members)) {
      warnings_.push_back(fmt::format(
          "{} keeps the members that it had for {}. To change them, give --roster with --lab.",
          record.student.name, record.lab));
    }
  }
}

void Recorder::follow_teams() {
  const Roster roster = stored_roster(ledger_, store_);
  std::vector<Record>& records = ledger_.records;
  const People people(records, roster);
  for (size_t i = 0; i < records.size(); ++i) {
    if (!records[i].team.is_set) continue;
    const Record* team = nullptr;
    for (const size_t other : people.all()[*people.owners_of(i).begin()].records) {
      if (other != i && records[other].lab == records[i].lab && !records[other].members.empty())
        team = &records[other];
    }
    follow_team(records[i], team);
  }
}

// A blind download may be graded again after its names were revealed.
void Recorder::recall_name(Record& record) const {
  if (record.student.name != "Participant " + record.student.id) return;
  for (const Record& earlier : ledger_.records) {
    const Student& known = earlier.student;
    const bool is_participant = known.platform == Platform::kMoodle && earlier.members.empty();
    if (is_participant && earlier.lab == record.lab && known.id == record.student.id)
      record.student = known;
  }
}

void Recorder::enter(std::vector<Record> incoming) {
  std::vector<Record>& records = ledger_.records;
  const size_t old_count = records.size();
  std::vector<Record> all = records;
  all.insert(all.end(), incoming.begin(), incoming.end());
  const Roster roster = stored_roster(ledger_, store_);
  const People people(all, roster);
  warn_of_newcomers(people, old_count);

  std::vector<size_t> origins(old_count);  // Of each record, in `all`.
  std::iota(origins.begin(), origins.end(), 0);
  for (size_t i = 0; i < incoming.size(); ++i) {
    Record& record = incoming[i];
    const std::set<size_t>& owners = people.owners_of(old_count + i);
    if (record.is_regrade && people.all()[*owners.begin()].is_namesake) {
      throw InputError(fmt::format("Several students are called {}. Give the id to --student.",
                                   record.student.name));
    }
    std::optional<size_t> own;
    std::optional<size_t> teams;
    for (size_t j = 0; j < records.size(); ++j) {
      if (records[j].lab != record.lab) continue;
      const std::set<size_t>& others = people.owners_of(origins[j]);
      if (others == owners || identity_of(records[j].student) == identity_of(record.student))
        own = j;
      if (others.contains(*owners.begin())) teams = j;
    }
    if (!own) {
      if (teams && record.is_regrade) {
        if (owners.size() > 1) {
          throw InputError(fmt::format("{} did not hand in {} as a team. Regrade each member.",
                                       record.student.name, record.lab));
        }
        record.team.is_set = true;
      }
      record.key = new_key(record, records);
      if (auto spare = ledger_.spare_entries.extract(record.key)) record.entries = spare.mapped();
      records.push_back(std::move(record));
      origins.push_back(old_count + i);
      continue;
    }
    Record& earlier = records[*own];
    if (earlier.has_work() && !record.has_work()) continue;
    // The first release did not record its download, so the next one is taken to be that.
    if (earlier.is_regrade && !record.is_regrade &&
        earlier.versions == std::vector{first_release_version(earlier)}) {
      earlier.versions.push_back(record.versions.at(0));
    }
    const bool is_known = !record.is_regrade && earlier.run < record.run &&
                          is_among(record.versions.at(0), earlier.versions);
    if (is_known && (earlier.is_regrade || record.versions[0] != earlier.versions.back())) {
      warnings_.push_back(fmt::format(
          "{}'s {} of {} stays, as this download has an older version. To go back to that, grade "
          "it with --student.",
          earlier.student.name, earlier.is_regrade ? "regrade" : "newer submission", earlier.lab));
      continue;
    }
    if (record.is_regrade && record.members.empty()) record.members = earlier.members;
    if (record.student.email.empty()) record.student.email = earlier.student.email;
    record.key = earlier.key;
    if (earlier.team.is_set) follow_team(earlier, nullptr);
    const bool has_old_time = !record.is_regrade && record.time.seconds != 0 &&
                              !record.time.is_utc && record.time.seconds == earlier.time.seconds;
    earlier = laid_over(earlier, std::move(record));
    if (has_old_time && earlier.changed_in == ledger_.run) {
      warnings_.push_back(fmt::format(
          "{} has new files for {}, but the same time as before. Is the worksheet an old one?",
          earlier.student.name, earlier.lab));
    }
  }
  const std::vector<Record> entered = records;
  std::erase_if(records, [&](const Record& record) { return is_claimed(record, entered); });
}

void Recorder::warn_of_newcomers(const People& people, size_t old_count) {
  std::vector<std::string> names;
  for (const Person& person : people.all()) {
    if (!person.is_on_roster && person.records.front() >= old_count)
      names.push_back(person.student.name);
  }
  if (old_count == 0 || names.empty()) return;
  warnings_.push_back(fmt::format(
      "New in this term: {}. If one has a row under another name, join the two in a roster, or "
      "remove one with --forget.",
      some_of(names)));
}

void Recorder::forget(const std::string& name, const std::vector<std::string>& labs) {
  const Roster roster = stored_roster(ledger_, store_);
  const People people(ledger_.records, roster);
  const std::set<size_t> called = people.called(name);
  if (called.size() > 1)
    throw InputError(fmt::format("Several students are called {}. Give the id to --forget.", name));
  std::set<std::string> keys;
  for (size_t i = 0; i < ledger_.records.size(); ++i) {
    const Record& record = ledger_.records[i];
    const bool is_meant =
        people.owners_of(i) == called || (called.empty() && record.student.name == name);
    if (is_meant && (labs.empty() || is_among(record.lab, labs))) keys.insert(record.key);
  }
  if (keys.empty())
    throw InputError(fmt::format(
        "\"{}\" has no submission to forget. For a team's, give the team's name.", name));
  if (keys.size() == ledger_.records.size())
    throw InputError("That would leave no student. Remove the folder instead.");
  std::erase_if(ledger_.records, [&](const Record& record) {
    if (keys.contains(record.key)) ledger_.spare_entries[record.key] = record.entries;
    return keys.contains(record.key);
  });
}

}  // namespace warpbook::grader
