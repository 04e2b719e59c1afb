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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, kind, source_id, doubt, headers_id, missing_headers,
                                   file, is_guess, rival)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, answer, result_id, is_settled, is_kept, is_carried,
                                   carried_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, points, comment, is_carried)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandInTime, source, seconds, is_utc, unreadable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, lab, student, members, key, run, download, is_regrade,
                                   download_digest, work, written_id, doubt, notes, unmarked_files,
                                   time, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, labs, name, worksheet_id, grade_column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredFile, path, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TermLab, settings, seed, is_stray)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EarlierAnswer, student, exercise, source_id, headers_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Change, run, student, item, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandBasis, entry, automatic, work_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, run, labs, assignments, records, settings, roster,
                                   earlier, folders, published, hand_bases, changes, merged_sheets)

namespace {

constexpr const char* kLedgerName = "term.json";
constexpr const char* kBackupName = "term.previous.json";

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
  const fs::path file = state / kLedgerName;
  try {
    const auto stored = nlohmann::json::parse(read_text(file));
    if (stored.at("version") > kLedgerVersion) {
      throw InputError(file.string() + " was written by a later release of the grader.");
    }
    return stored.get<Ledger>();
  } catch (const nlohmann::json::exception&) {
    throw InputError(
        fmt::format("{} is damaged. Copy {} over it, which has the term as it was one run earlier.",
                    file.string(), kBackupName));
  }
}

void write_ledger(const fs::path& state, const Ledger& ledger) {
  if (has_ledger(state)) write_file(state / kBackupName, read_text(state / kLedgerName));
  nlohmann::json stored = ledger;
  stored["version"] = kLedgerVersion;
  write_file(state / kLedgerName,
             stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace warpbook::grader
