#include "term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "intake/names.hpp"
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
  return fs::path(file).has_extension() && !is_build_product(file) && !is_header(file);
}

void apply_entry(const Record* record, Item& item, bool takes_points = true) {
  if (record == nullptr || !record->entries.contains(item.name)) return;
  const Entry& entry = record->entries.at(item.name);
  if (!entry.comment.empty()) item.comment = entry.comment;
  if (const auto points = number_in(entry.points); points && takes_points)
    item.by_hand = to_hundredths(*points);
}

void require_within_points(const Item& item, const std::string& student) {
  if (item.by_hand.value_or(0) <= item.points) return;
  throw InputError(
      fmt::format("\"{}\" is given {:g} by hand for {}, which has {:g} points. Correct it in "
                  "marks.csv or under [by_hand]. Extra points go in the row {}/extra.",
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

void Term::look_up(const std::string& name, const std::string& lab, const std::string& table,
                   bool must_exist) {
  std::set<size_t> people = people_.called(name);
  std::set<size_t> team = people_.in_team(name);
  for (const Record& record : ledger_.records) {
    const bool is_team = record.lab == lab && !record.members.empty();
    if (is_team && bare_name(record.student.name) == bare_name(name)) team = owners_of(record);
  }
  const bool is_ambiguous = people.size() > 1 && team.empty();
  people.insert(team.begin(), team.end());
  if (is_ambiguous || (people.empty() && must_exist && place_ == Place::kInstructor)) {
    throw InputError(fmt::format("The settings list \"{}\" under [{}], and {}.", name, table,
                                 is_ambiguous ? "several submissions have that name: give the id"
                                              : "no submission has that name or id"));
  }
  named_[{lab, name}] = people;
}

// A student with an extension may well have handed in nothing yet.
void Term::resolve_names(const std::string& lab) {
  const Settings& settings = settings_.at(lab);
  const LabSettings& own = settings.of(lab);
  const std::string table = "lab." + lab;
  for (const std::string& name : settings.late_students) look_up(name, lab, "late", true);
  for (const std::string& name : settings.excused_students) look_up(name, lab, "late", true);
  for (const std::string& name : own.late) look_up(name, lab, table, true);
  for (const std::string& name : own.excused) look_up(name, lab, table, false);
  for (const auto& time : own.extensions) look_up(time.first, lab, table, false);
  for (const auto& time : own.handed_in) look_up(time.first, lab, table, false);
  for (const auto& [name, marks] : settings.by_hand) {
    for (const auto& mark : marks) {
      if (lab_of(mark.first) == lab) look_up(name, lab, "by_hand", true);
    }
  }
}

Term::Standing Term::standing_in(const std::string& lab, const Person& person) const {
  std::vector<const Record*> records;
  for (const size_t index : person.records) {
    if (ledger_.records[index].lab == lab) records.push_back(&ledger_.records[index]);
  }
  // A regrade is the instructor's own choice between two submissions.
  const auto rank = [](const Record* record) {
    return std::tuple(record->has_work(), record->team.is_set, record->is_regrade, record->run,
                      record);
  };
  std::sort(records.begin(), records.end(),
            [&](const Record* a, const Record* b) { return rank(a) > rank(b); });
  Standing standing{records.empty() ? nullptr : records[0]};
  for (const Record* other : records) {
    const Record& chosen = *records[0];
    if (other == &chosen && !chosen.student.doubt.empty())
      standing.doubts.push_back(chosen.student.doubt);
    if (other->key == chosen.team.key) standing.team = other;
    const bool is_rival =
        other != &chosen && other != standing.team && other->has_work() &&
        (chosen.is_regrade ? other->changed_in > chosen.run : other->versions != chosen.versions);
    if (!is_rival) continue;
    standing.doubts.push_back(
        fmt::format("The submissions of {} and of {} are both this student's. Grade the right one "
                    "with --student.",
                    other->student.name, chosen.student.name));
  }
  if (standing.record == nullptr && person.is_on_roster && strangers_.contains(lab)) {
    standing.doubts.push_back(
        "No submission is known to be this student's, but one that is not on the roster may be.");
  }
  return standing;
}

// The term's free days go to the earliest deadline first.
void Term::settle(StudentRow& row) {
  std::multimap<int64_t, std::string> by_deadline;
  for (const auto& [lab, settings] : settings_)
    by_deadline.emplace(deadline_of(settings, lab), lab);
  int spent_days = 0;
  for (const auto& next : by_deadline) {
    const std::string& lab = next.second;
    const IsStudent is_student = [&](const std::string& name) {
      return named_.contains({lab, name}) && named_.at({lab, name}).contains(row.person);
    };
    Standing& standing = row.labs[lab] = standing_in(lab, people_.all()[row.person]);
    for (const auto& [name, marks] : settings_.at(lab).by_hand) {
      if (is_student(name)) standing.by_hand.insert(marks.begin(), marks.end());
    }
    if (standing.record == nullptr) continue;
    standing.lateness = lateness_of(*standing.record, settings_.at(lab), is_student, spent_days);
    if (!standing.lateness.doubt.empty()) standing.doubts.push_back(standing.lateness.doubt);
    for (auto& [item, entry] : ledger_.records[standing.record - ledger_.records.data()].entries) {
      if (entry.is_carried && standing.by_hand.contains(item)) entry.points.clear();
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
  if (record != nullptr && !record->members.empty()) {
    grade.notes.push_back(fmt::format("Handed in by the team {}.", record->student.name));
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
    if (one.work.is_teams || one.work.answer.is_blank()) apply_entry(standing.team, one);
    apply_entry(record, one);
  }
  add_questions(grade, standing.team);
  for (const Item* item : grade.items())
    require_within_points(*item, people_.all()[row.person].label);
  grade.extra = {lab.name + "/extra", 0, 0.0};
  apply_entry(standing.team, grade.extra);
  apply_entry(record, grade.extra);
  grade.weight = settings.of(lab.name).weight.value_or(has_weights_ ? 1 : grade.out_of());
  return grade;
}

// Students number their answers in many ways, so one may well stand under another's number.
bool Term::may_have_written(const Record& record) {
  return !record.written_id.empty() || !record.doubt.empty() ||
         std::any_of(record.unmarked_files.begin(), record.unmarked_files.end(), is_document);
}

void Term::add_questions(LabGrade& grade, const Record* team) const {
  const NumberedTexts& questions = syllabus_.questions.at(grade.name);
  const std::map<int, double>& points = settings_.at(grade.name).of(grade.name).question_points;
  const Record none;
  const Record& record = grade.record != nullptr ? *grade.record : none;
  NumberedTexts answers;
  if (!record.written_id.empty())
    answers = written_answers_in(store_.read(record.written_id), questions);
  grade.unnumbered_answer = answers[0];
  for (const auto& [number, text] : questions) {
    QuestionGrade question{{question_name(grade.name, number)}, number, answers[number]};
    if (points.contains(number) && place_ == Place::kInstructor)
      question.points = points.at(number);
    if (question.points == 0 || !may_have_written(record)) question.automatic = 0;
    question.work_id = digest((question.answer.empty() ? record.written_id : question.answer) +
                              record.unmarked_digest);
    if (record.team.has_its_written) apply_entry(team, question, question.points > 0);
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
  return people_.label_of(&record - ledger_.records.data());
}

}  // namespace warpbook::grader
