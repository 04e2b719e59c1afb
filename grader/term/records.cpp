#include "records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "people.hpp"
#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr std::string_view kNoFile = "No file for these exercises was found";
constexpr const char* kTwoSubmissions =
    "Two submissions of this student have different files for this exercise. Grade the right one "
    "with --student.";
constexpr size_t kKeyDigits = 8;
constexpr size_t kMostUnmarkedFiles = 100;

template <typename Test>
bool has_answer(const Submission& submission, Test test) {
  return std::any_of(submission.answers.begin(), submission.answers.end(),
                     [&](const auto& entry) { return test(lab_of(entry.first), entry.second); });
}

std::string text_id_of(const Answer& answer) {
  return answer.is_blank() ? "" : answer.source_id + answer.headers_id + answer.doubt;
}

// Why a submission that has nothing for its labs may still hold the work, or nothing.
std::string doubt_about_rest(const Submission& submission) {
  std::vector<std::string> files = submission.strays;
  files.insert(files.end(), submission.others.begin(), submission.others.end());
  for (const auto& [exercise, answer] : submission.answers)
    files.push_back("a file for " + exercise);
  if (files.empty()) return "";
  return fmt::format("{}, but the submission holds {}.", kNoFile, some_of(files));
}

bool is_readable(const HandInTime& time) {
  return !time.source.empty() && time.unreadable.empty();
}

// What comes later with no exercise in it is most often the written answers.
void take_as_supplement(const Record& earlier, Record& later) {
  if (!later.doubt.empty() && !later.doubt.starts_with(kNoFile)) return;
  later.doubt = earlier.doubt;
  later.notes = earlier.notes;
  const std::string note = fmt::format("A later submission had no exercise file, but {}.",
                                       some_of(later.unmarked_files));
  if (!later.unmarked_files.empty() && !is_among(note, later.notes)) later.notes.push_back(note);
}

// Handing in the same work again does not make it late, and neither does a regrade.
void keep_time(const Record& earlier, Record& later, bool has_changed) {
  const bool is_anonymous_regrade = later.is_regrade && later.student.platform == Platform::kNone;
  if (!has_changed || earlier.run == later.run) {
    const bool is_sooner = earlier.time.is_utc && !earlier.time.may_be_later &&
                           earlier.time.seconds < later.time.seconds;
    if (!is_readable(later.time) || (is_sooner && !has_changed)) later.time = earlier.time;
  } else if (is_anonymous_regrade && later.time.source.empty()) {
    later.time = earlier.time;
  }
  if (is_anonymous_regrade) {
    later.student = earlier.student;
    later.student.doubt.clear();
  } else if (!has_changed) {
    later.student.late &= earlier.student.late;
  }
}

}  // namespace

bool has_file_for(const Submission& submission, const std::string& lab) {
  return submission.written.contains(lab) ||
         has_answer(submission, [&](const std::string& own, const Answer& answer) {
           return own == lab && !answer.lab_is_unknown;
         });
}

bool has_work_for(const Submission& submission, const std::string& lab) {
  return submission.written.contains(lab) ||
         has_answer(submission, [&](const std::string& own, const Answer& answer) {
           return own == lab && !answer.lab_is_unknown && !answer.is_blank();
         });
}

Record record_of(const Submission& submission, const std::string& lab,
                 const std::vector<std::string>& labs) {
  Record record{.lab = lab, .student = submission.student, .doubt = submission.doubt};
  std::string contents;
  for (const auto& [exercise, answer] : submission.answers) {
    if (lab_of(exercise) != lab) continue;
    record.work[exercise] = {answer};
    if (!answer.is_blank()) contents += exercise + text_id_of(answer);
  }
  for (const std::string& owner : {std::string(), lab}) {
    if (submission.written.contains(owner)) record.written_id = submission.written.at(owner);
  }
  if (submission.commit_times.contains(lab)) record.time = submission.commit_times.at(lab);
  const bool has_any = has_answer(
      submission,
      [&](const std::string& own, const Answer& /*answer*/) { return is_among(own, labs); });
  if (!has_any && record.doubt.empty()) record.doubt = doubt_about_rest(submission);
  if (!record.doubt.empty()) {
    record.notes.push_back(record.doubt);
  } else if (!has_any) {
    record.notes.push_back(std::string(kNoFile) + ".");
  }
  if (!submission.strays.empty()) {
    record.notes.push_back(
        fmt::format("Not marked, as no exercise has such a name: {}.", some_of(submission.strays)));
  }
  record.unmarked_files = submission.others;
  record.unmarked_files.resize(std::min(submission.others.size(), kMostUnmarkedFiles));
  record.unmarked_digest = submission.others_digest;
  record.versions = {digest(contents + record.written_id + record.doubt + record.unmarked_digest)};
  return record;
}

Record laid_over(const Record& earlier, Record later) {
  const bool came_together = earlier.run == later.run;
  if (later.work.empty() && (!earlier.work.empty() || !earlier.doubt.empty()))
    take_as_supplement(earlier, later);
  const bool has_exercises = !later.work.empty();
  const bool is_repeated = !later.versions.empty() && is_among(later.versions[0], earlier.versions);
  bool has_changed = !later.written_id.empty() && later.written_id != earlier.written_id;
  for (const auto& [exercise, work] : later.work) {
    const auto old = earlier.work.find(exercise);
    const std::string old_id = old == earlier.work.end() ? "" : text_id_of(old->second.answer);
    has_changed |= !work.answer.is_blank() && text_id_of(work.answer) != old_id;
  }
  for (const auto& [exercise, old] : earlier.work) {
    if (old.answer.is_blank()) continue;
    Work& work = later.work[exercise];
    // These two doubts were on the submission as a whole, and not on a file for this exercise.
    const bool is_resolved = has_exercises && old.answer.kind == Answer::Kind::kInDoubt &&
                             (old.answer.lab_is_unknown || old.is_carried);
    if (is_repeated && old.answer.doubt == kTwoSubmissions) {
      work = old;
    } else if (work.answer.is_blank() && !is_resolved) {
      work = old;
      work.is_kept |= !came_together;
    } else if (came_together && !old.is_kept && text_id_of(work.answer) != text_id_of(old.answer)) {
      work = {{.kind = Answer::Kind::kInDoubt, .doubt = kTwoSubmissions}};
    }
  }
  if (later.written_id.empty()) later.written_id = earlier.written_id;
  if (later.unmarked_files.empty()) later.unmarked_digest = earlier.unmarked_digest;
  for (const std::string& file : earlier.unmarked_files) {
    if (!is_among(file, later.unmarked_files)) later.unmarked_files.push_back(file);
  }
  if (came_together && later.doubt.empty()) later.doubt = earlier.doubt;
  if (earlier.versions.empty() || !is_among(earlier.versions.back(), later.versions)) {
    later.versions.insert(later.versions.begin(), earlier.versions.begin(), earlier.versions.end());
  } else {
    later.versions = earlier.versions;
  }
  later.entries = earlier.entries;
  later.team.is_set = earlier.team.is_set && later.is_regrade;
  if (!has_changed) later.changed_in = earlier.changed_in;
  keep_time(earlier, later, has_changed);
  return later;
}

void follow_team(Record& member, const Record* team) {
  std::erase_if(member.work, [](const auto& one) { return one.second.is_teams; });
  if (member.team.has_its_written) member.written_id.clear();
  if (member.team.has_its_doubt) member.doubt.clear();
  member.team = {true};
  if (team == nullptr) return;
  if (member.work.empty())
    take_as_supplement({.lab = member.lab, .student = {}, .notes = team->notes}, member);
  member.team = {true, team->key, member.written_id.empty(), member.doubt.empty()};
  if (member.team.has_its_written) member.written_id = team->written_id;
  if (member.team.has_its_doubt) member.doubt = team->doubt;
  for (const auto& [exercise, work] : team->work) {
    Work& own = member.work[exercise];
    if (own.answer.is_blank()) {
      own = work;
      own.is_teams = true;
    } else if (own.team_version.empty()) {
      own.team_version = version_of(work);
    }
  }
  for (const std::string& file : team->unmarked_files) {
    if (!is_among(file, member.unmarked_files)) member.unmarked_files.push_back(file);
  }
  member.time = team->time;
  member.student.late = team->student.late;
}

std::string version_of(const Work& work) {
  return digest(text_id_of(work.answer));
}

std::string new_key(const Record& record, const std::vector<Record>& others) {
  for (std::string seed = digest(record.lab + identity_of(record.student));; seed = digest(seed)) {
    // The letter keeps a spreadsheet from reading it as a number.
    const std::string key = "k" + seed.substr(0, kKeyDigits);
    const auto has_key = [&](const Record& other) { return other.key == key; };
    if (std::none_of(others.begin(), others.end(), has_key)) return key;
  }
}

}  // namespace warpbook::grader
