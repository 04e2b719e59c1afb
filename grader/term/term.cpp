#include "term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "results.hpp"
#include "system/text.hpp"
#include "text/csv.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kMaxFolderBytes = 200;

// A folder of the student's own, whatever the name holds, also where letter case is ignored.
std::string claim_folder(const std::string& name, std::set<std::string>& taken) {
  std::string base = printable(name.substr(0, kMaxFolderBytes));
  std::replace(base.begin(), base.end(), '/', '_');
  const bool may_be_ours = base.ends_with(".csv") || base.ends_with(".html");
  if (base.empty() || base.starts_with('.') || may_be_ours) base = "_" + base + "_";
  std::string folder = base;
  for (int number = 2; !taken.insert(lower_case(folder)).second; ++number) {
    folder = fmt::format("{}-{}", base, number);
  }
  return folder;
}

bool is_document(const std::string& file) {
  return is_among(lower_case(fs::path(file).extension().string()),
                  std::initializer_list<const char*>{".pdf", ".doc", ".docx", ".odt", ".rtf",
                                                     ".pages", ".md", ".txt", ".html", ".tex",
                                                     ".ipynb", ".png", ".jpg", ".jpeg"});
}

void apply_entry(const Record* record, Item& item, bool takes_points = true) {
  if (record == nullptr || !record->entries.contains(item.name)) return;
  const Entry& entry = record->entries.at(item.name);
  item.comment = entry.comment;
  if (const auto points = number_in(entry.points); points && takes_points)
    item.by_hand = to_hundredths(*points);
}

void require_within_points(const Item& item, const std::string& student) {
  if (item.by_hand.value_or(0) <= item.points) return;
  throw InputError(
      fmt::format("\"{}\" is given {:g} by hand for {}, which has {:g} points. Correct it in "
                  "marks.csv or under "
                  "[by_hand]. Extra points go in the row {}/extra.",
                  student, *item.by_hand, item.name, item.points, lab_of(item.name)));
}

}  // namespace

Roster stored_roster(const Ledger& ledger, const TextStore& store) {
  return ledger.roster.id.empty() ? Roster{}
                                  : parse_roster(store.read(ledger.roster.id), ledger.roster.path);
}

Settings stored_settings(const StoredFile& file, const Syllabus& syllabus, const TextStore& store) {
  return file.id.empty() ? Settings{} : parse_settings(store.read(file.id), file.path, syllabus);
}

Term::Term(const Syllabus& syllabus, Ledger& ledger, const TextStore& store, Place place)
    : syllabus_(syllabus),
      ledger_(ledger),
      store_(store),
      place_(place),
      roster_(stored_roster(ledger, store)),
      people_(ledger.records, roster_) {
  for (const auto& [lab, state] : ledger.labs) {
    settings_[lab] = stored_settings(state.settings, syllabus, store);
    has_weights_ |= settings_[lab].of(lab).weight.has_value();
    resolve_names(lab);
  }
  const std::vector<Person>& people = people_.all();
  for (size_t i = 0; i < people.size(); ++i) {
    rows_.push_back({i});
    if (roster_.empty() || people[i].is_on_roster) continue;
    for (const size_t index : people[i].records) {
      strangers_[ledger.records[index].lab].push_back(people[i].student.name);
    }
  }
  std::stable_sort(rows_.begin(), rows_.end(), [&](const StudentRow& a, const StudentRow& b) {
    const Student& first = people[a.person].student;
    const Student& second = people[b.person].student;
    return std::tie(first.name, first.id) < std::tie(second.name, second.id);
  });
  claim_folders();
  for (StudentRow& row : rows_) settle(row);
}

// A student keeps the folder of earlier runs.
void Term::claim_folders() {
  std::set<std::string> taken = {"instructor"};
  for (StudentRow& row : rows_) {
    for (const Student& alias : people_.all()[row.person].known_as) {
      const auto known = ledger_.folders.find(identity_of(alias));
      if (!row.folder.empty() || known == ledger_.folders.end()) continue;
      if (taken.insert(lower_case(known->second)).second) row.folder = known->second;
    }
  }
  ledger_.folders.clear();
  for (StudentRow& row : rows_) {
    const Person& person = people_.all()[row.person];
    if (row.folder.empty()) row.folder = claim_folder(person.student.name, taken);
    for (const Student& alias : person.known_as) ledger_.folders[identity_of(alias)] = row.folder;
  }
}

std::set<size_t> Term::meant_by(const std::string& name, const std::string& table,
                                bool must_exist) {
  std::set<size_t> people = people_.called(name);
  const std::set<size_t> team = people_.in_team(name);
  const bool is_ambiguous = people.size() > 1 && team.empty();
  people.insert(team.begin(), team.end());
  if (is_ambiguous || (people.empty() && must_exist && place_ == Place::kInstructor)) {
    throw InputError(fmt::format("The settings list \"{}\" under [{}], and {}.", name, table,
                                 is_ambiguous ? "several submissions have that name: give the id"
                                              : "no submission has that name or id"));
  }
  return named_[name] = people;
}

// A student with an extension may well have handed in nothing yet.
void Term::resolve_names(const std::string& lab) {
  const Settings& settings = settings_.at(lab);
  const LabSettings& own = settings.of(lab);
  const std::string table = "lab." + lab;
  for (const std::string& name : settings.late_students) meant_by(name, "late", true);
  for (const std::string& name : settings.excused_students) meant_by(name, "late", true);
  for (const std::string& name : own.late) meant_by(name, table, true);
  for (const std::string& name : own.excused) meant_by(name, table, false);
  for (const auto& time : own.extensions) meant_by(time.first, table, false);
  for (const auto& time : own.handed_in) meant_by(time.first, table, false);
  for (const auto& [name, marks] : settings.by_hand) {
    for (const auto& mark : marks) {
      if (lab_of(mark.first) == lab) meant_by(name, "by_hand", true);
    }
  }
}

Term::Standing Term::standing_in(const std::string& lab, const Person& person) const {
  Standing standing;
  for (const size_t index : person.records) {
    const Record& record = ledger_.records[index];
    const Record* earlier = standing.record;
    if (record.lab != lab || (earlier != nullptr && !record.has_work())) continue;
    // A regrade is the instructor's own choice between two submissions.
    const bool has_chosen = earlier != nullptr && earlier->is_regrade;
    if (has_chosen && (!record.is_regrade || record.run < earlier->run)) continue;
    standing = {&record};
    if (!record.student.doubt.empty()) standing.doubts.push_back(record.student.doubt);
    const bool is_rival = earlier != nullptr && earlier->has_work() && !record.is_regrade &&
                          earlier->download_digest != record.download_digest;
    if (is_rival) {
      standing.doubts.push_back(
          fmt::format("The submissions of {} and of {} are both this student's. Grade the right "
                      "one with --student.",
                      earlier->student.name, record.student.name));
    }
  }
  if (standing.record == nullptr && person.is_on_roster && strangers_.contains(lab)) {
    standing.doubts.push_back(
        "No submission is known to be this student's, but one that is not on the roster may be.");
  }
  return standing;
}

// The term's free days go to the earliest deadline first.
void Term::settle(StudentRow& row) {
  const IsStudent is_student = [&](const std::string& name) {
    return named_.contains(name) && named_.at(name).contains(row.person);
  };
  std::multimap<int64_t, std::string> by_deadline;
  for (const auto& [lab, settings] : settings_)
    by_deadline.emplace(deadline_of(settings, lab), lab);
  int spent_days = 0;
  for (const auto& [deadline, lab] : by_deadline) {
    Standing& standing = row.labs[lab] = standing_in(lab, people_.all()[row.person]);
    for (const auto& [name, marks] : settings_.at(lab).by_hand) {
      if (is_student(name)) standing.by_hand.insert(marks.begin(), marks.end());
    }
    if (standing.record == nullptr) continue;
    standing.lateness = lateness_of(*standing.record, settings_.at(lab), is_student, spent_days);
    if (!standing.lateness.doubt.empty()) standing.doubts.push_back(standing.lateness.doubt);
    for (auto& [item, entry] : ledger_.records[standing.record - ledger_.records.data()].entries) {
      if (entry.is_carried && standing.by_hand.contains(item)) entry = {"", entry.comment};
    }
  }
}

StudentGrade Term::grade(size_t index) const {
  const StudentRow& row = rows_.at(index);
  StudentGrade grade{&people_.all()[row.person], row.folder};
  for (const auto& lab : ledger_.labs)
    grade.labs.push_back(grade_lab(syllabus_.lab(lab.first), row));
  return grade;
}

LabGrade Term::grade_lab(const Lab& lab, const StudentRow& row) const {
  const Settings& settings = settings_.at(lab.name);
  const Standing& standing = row.labs.at(lab.name);
  const Record* record = standing.record;
  LabGrade grade{
      .name = lab.name, .record = record, .lateness = standing.lateness, .doubts = standing.doubts};
  grade.notes =
      record != nullptr ? record->notes : std::vector<std::string>{"Nothing was handed in."};
  if (record != nullptr && label_of(*record) != people_.all()[row.person].student.name) {
    grade.notes.push_back(fmt::format("Handed in by the team {}.", label_of(*record)));
  }
  for (const Exercise& exercise : lab.exercises) {
    const std::string name = full_name(lab, exercise);
    const double points =
        settings.points.contains(name) ? settings.points.at(name) : exercise.points;
    ExerciseGrade& one = grade.exercises.emplace_back(
        grade_exercise(name, points, result_of(record, name, store_), settings));
    if (record != nullptr && record->work.contains(name)) one.work = record->work.at(name);
    if (one.work.is_carried && one.automatic)
      one.automatic = to_hundredths(points * one.work.carried_share);
    const Answer& answer = one.work.answer;
    one.work_id = one.work.is_carried ? "" : digest(answer.source_id + answer.headers_id);
    one.is_extra = settings.of(lab.name).extra_credit.contains(name);
    if (standing.by_hand.contains(name)) one.by_hand = to_hundredths(standing.by_hand.at(name));
    apply_entry(record, one);
  }
  add_questions(grade);
  for (const Item* item : grade.items())
    require_within_points(*item, people_.all()[row.person].student.name);
  grade.extra = {lab.name + "/extra", 0, 0.0};
  apply_entry(record, grade.extra);
  grade.weight = settings.of(lab.name).weight.value_or(has_weights_ ? 1 : grade.out_of());
  return grade;
}

void Term::add_questions(LabGrade& grade) const {
  const NumberedTexts& questions = syllabus_.questions.at(grade.name);
  const std::map<int, double>& points = settings_.at(grade.name).of(grade.name).question_points;
  const Record none;
  const Record& record = grade.record != nullptr ? *grade.record : none;
  NumberedTexts answers;
  if (!record.written_id.empty())
    answers = written_answers_in(store_.read(record.written_id), questions);
  grade.unnumbered_answer = answers[0];
  const bool may_be_elsewhere =
      !answers[0].empty() || !record.doubt.empty() ||
      std::any_of(record.unmarked_files.begin(), record.unmarked_files.end(), is_document);
  for (const auto& [number, text] : questions) {
    QuestionGrade question{{question_name(grade.name, number)}, number, answers[number]};
    if (points.contains(number) && place_ == Place::kInstructor)
      question.points = points.at(number);
    if (question.points == 0 || (question.answer.empty() && !may_be_elsewhere))
      question.automatic = 0;
    question.work_id = digest(question.answer);
    apply_entry(grade.record, question, question.points > 0);
    grade.questions.push_back(std::move(question));
  }
}

const std::set<size_t>& Term::owners_of(const Record& record) const {
  return people_.owners_of(&record - ledger_.records.data());
}

bool Term::share_a_student(const Record& first, const Record& second) const {
  return std::any_of(owners_of(first).begin(), owners_of(first).end(),
                     [&](size_t person) { return owners_of(second).contains(person); });
}

const std::string& Term::label_of(const Record& record) const {
  const std::set<size_t>& owners = owners_of(record);
  return owners.size() == 1 ? people_.all()[*owners.begin()].student.name : record.student.name;
}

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
    std::set<std::string> labs;
    for (const size_t index : person.records) labs.insert(ledger_.records[index].lab);
    if (!person.is_namesake || labs.size() == ledger_.labs.size()) continue;
    warnings.push_back(
        fmt::format("Several students are called {}, so their labs are in separate rows. Moodle's "
                    "worksheets, or "
                    "a roster, tell them apart.",
                    person.student.name));
  }
  for (const auto& [name, people] : named_) {
    if (!people.empty() || place_ == Place::kAutograder) continue;
    warnings.push_back(
        fmt::format("The settings name \"{}\", and no student has that name or id yet.", name));
  }
  return warnings;
}

void Term::warn_of_class(const std::string& lab, Warnings& warnings) const {
  std::vector<std::string> absent;
  std::vector<std::string> untimed;
  for (const StudentRow& row : rows_) {
    const std::string& name = people_.all()[row.person].student.name;
    if (row.labs.at(lab).record == nullptr) absent.push_back(name);
    if (row.labs.at(lab).lateness.lacks_time) untimed.push_back(name);
  }
  if (strangers_.contains(lab)) {
    warnings.push_back(fmt::format("These handed in {} and are not on the roster: {}.", lab,
                                   some_of(strangers_.at(lab))));
  }
  if (!absent.empty()) {
    warnings.push_back(
        fmt::format("These have no submission for {}: {}. If one worked in a team or under another "
                    "name, say so "
                    "in a roster.",
                    lab, some_of(absent)));
  }
  if (!untimed.empty()) {
    warnings.push_back(fmt::format(
        "{} has a deadline, but nothing says when these handed in, so they count as on time: {}. "
        "Give Moodle's --worksheet, or the times under [lab.{}.handed_in].",
        lab, some_of(untimed), lab));
  }
}

void Term::warn_of_entries(const std::string& lab, Warnings& warnings) const {
  std::set<std::string> uncounted;
  for (const StudentRow& row : rows_) {
    const Standing& standing = row.labs.at(lab);
    if (standing.record == nullptr) continue;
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
