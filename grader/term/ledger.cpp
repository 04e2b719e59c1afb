#include "ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpbook::grader {

// These names are the file's format. A change to them needs a new version, and a way from the old.
constexpr int kLedgerVersion = 1;
NLOHMANN_JSON_SERIALIZE_ENUM(Platform, {{Platform::kNone, "none"},
                                        {Platform::kCanvas, "canvas"},
                                        {Platform::kMoodle, "moodle"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Answer::Kind, {{Answer::Kind::kInDoubt, "in-doubt"},
                                            {Answer::Kind::kMissing, "missing"},
                                            {Answer::Kind::kUntouched, "untouched"},
                                            {Answer::Kind::kWritten, "written"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Student, name, platform, id, late, email, doubt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, kind, source_id, doubt, lab_is_unknown, headers_id,
                                   missing_headers, file, is_guess, rival)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, answer, result_id, is_settled, is_kept, is_carried,
                                   carried_share, is_teams, team_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TeamLink, is_set, key, has_its_written, has_its_doubt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, points, comment, is_carried)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandInTime, source, seconds, is_utc, unreadable, may_be_earlier,
                                   may_be_later)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, lab, student, members, team, key, run, changed_in,
                                   download, is_regrade, versions, work, written_id, doubt, notes,
                                   unmarked_files, unmarked_digest, time, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, labs, name, worksheet_id, grade_column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredFile, path, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TermLab, settings, seed, has_deadline, is_stray)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EarlierAnswer, student, exercise, source_id, headers_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Change, run, student, item, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sight, automatic, work_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandBasis, entry, when_given, last_run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, run, earlier_run, labs, assignments, records, settings,
                                   roster, earlier, folders, published, hand_bases, changes,
                                   spare_entries, merged_sheets)

namespace {

constexpr const char* kLedgerName = "term.json";

fs::path copy_of_run(const fs::path& state, int run) {
  return state / "runs" / fmt::format("{}.json", run);
}

Ledger read_ledger_file(const fs::path& file) {
  try {
    const auto stored = nlohmann::json::parse(read_text(file));
    if (stored.at("version") > kLedgerVersion) {
      throw InputError(file.string() + " was written by a later release of the grader.");
    }
    return stored.get<Ledger>();
  } catch (const nlohmann::json::exception&) {
    throw InputError(file.string() +
                     " is damaged. Copy the latest whole file in .warpbook/runs over it.");
  }
}

}  // namespace

bool Record::has_work() const {
  return !doubt.empty() || !written_id.empty() ||
         std::any_of(work.begin(), work.end(),
                     [](const auto& one) { return !one.second.answer.is_blank(); });
}

bool has_ledger(const fs::path& state) {
  return fs::exists(state / kLedgerName);
}

Ledger read_ledger(const fs::path& state) {
  return read_ledger_file(state / kLedgerName);
}

void write_ledger(const fs::path& state, const Ledger& ledger) {
  nlohmann::json stored = ledger;
  stored["version"] = kLedgerVersion;
  const std::string text = stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  fs::create_directories(state / "runs");
  write_file(copy_of_run(state, ledger.run), text);
  write_file(state / kLedgerName, text);
}

Ledger undone(const fs::path& state, const Ledger& ledger) {
  if (ledger.earlier_run == 0) throw InputError("There is no earlier run to go back to.");
  Ledger earlier = read_ledger_file(copy_of_run(state, ledger.earlier_run));
  earlier.run = ledger.run;
  earlier.folders = ledger.folders;
  earlier.published = ledger.published;
  earlier.changes = ledger.changes;
  earlier.merged_sheets = ledger.merged_sheets;
  earlier.spare_entries = ledger.spare_entries;
  for (const Record& record : ledger.records) earlier.spare_entries[record.key] = record.entries;
  for (Record& record : earlier.records) {
    auto spare = earlier.spare_entries.extract(record.key);
    if (!spare) continue;
    // The settings that took a carried mark over are undone too.
    for (auto& [item, entry] : spare.mapped()) {
      if (entry.is_carried && record.entries.contains(item))
        entry.points = record.entries.at(item).points;
    }
    record.entries = spare.mapped();
  }
  return earlier;
}

}  // namespace warpbook::grader
