#include "marks_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "system/text.hpp"
#include "text/csv.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

const Row kMarksHeader = {"student", "id",      "item", "out_of", "automatic",
                          "points",  "comment", "work", "key"};
constexpr size_t kCheckDigits = 6;
constexpr size_t kMostWorkBytes = 2000;

// The parts of a key that follow the record's own.
enum class Checked { kItem, kAutomatic, kPoints, kComment };

// A spreadsheet may save "2.5" as "2,50".
std::string check_of(const std::string& cell) {
  const std::optional<double> number = number_in(cell);
  return digest(number ? number_text(number) : trimmed(cell)).substr(0, kCheckDigits);
}

Row marks_row(const Item& item, const std::string& work, const Record& record,
              const std::string& label, const std::string& id) {
  const Entry entry = record.entries.contains(item.name) ? record.entries.at(item.name) : Entry{};
  const std::string automatic = mark_text(item.automatic);
  const bool is_from_elsewhere = item.by_hand && entry.points.empty();
  const std::string shown =
      (is_from_elsewhere ? fmt::format("The settings or the team's row give {:g}. ", *item.by_hand)
                         : "") +
      as_utf8(first_lines(work.substr(0, kMostWorkBytes), kMostWorkBytes));
  return {label,
          id,
          item.name,
          number_text(item.points),
          automatic,
          entry.points,
          entry.comment,
          trimmed(shown),
          record.key + "-" + check_of(item.name) + check_of(automatic) + check_of(entry.points) +
              check_of(entry.comment)};
}

// Saved in an encoding that lacks its letters, a comment has question marks in their place.
bool has_only_lost_letters(std::string comment, std::string original) {
  const auto marks = [](const std::string& text) {
    return std::count(text.begin(), text.end(), '?');
  };
  const auto is_foreign = [](unsigned char byte) { return byte >= 0x80; };
  if (marks(comment) <= marks(original) ||
      std::none_of(original.begin(), original.end(), is_foreign))
    return false;
  const auto may_be_lost = [&](char byte) { return byte == '?' || is_foreign(byte); };
  std::erase_if(comment, may_be_lost);
  std::erase_if(original, may_be_lost);
  return comment == original;
}

class MarksReader {
 public:
  MarksReader(const Sheet& sheet, const std::string& file, const People& people,
              const Syllabus& syllabus, Ledger& ledger, Warnings& warnings)
      : sheet_(sheet),
        file_(file),
        people_(people),
        syllabus_(syllabus),
        ledger_(ledger),
        warnings_(warnings) {
    for (const std::string& name : kMarksHeader) columns_[name] = sheet.column({name});
    for (const char* name : {"student", "item", "points", "comment"}) {
      if (columns_.at(name)) continue;
      throw InputError(
          fmt::format("{} has no column \"{}\" in its first row. Put it back, or move the file "
                      "away, and the grader writes it again.",
                      file, name));
    }
    for (Record& record : ledger.records) {
      by_key_[record.key] = &record;
      by_label_.emplace(record.lab + "/" + label_of(record), &record);
    }
  }

  void read(size_t row) {
    row_ = row;
    const bool has_points = is_edited(Checked::kPoints, "points");
    const bool has_comment = is_edited(Checked::kComment, "comment");
    if (has_key() && !cell("automatic").empty() && is_edited(Checked::kAutomatic, "automatic")) {
      fail(
          "its cell under \"automatic\" was changed. Put your own mark under \"points\", and empty "
          "that cell");
    }
    if (!has_points && !has_comment) return;
    Record& record = owner();
    const std::string item = lower_case(cell("item"));
    Entry& entry = record.entries[item];
    if (has_points) enter(record, Checked::kPoints, entry.points, points());
    entry.is_carried &= !has_points;
    if (has_comment && !has_only_lost_letters(cell("comment"), entry.comment)) {
      enter(record, Checked::kComment, entry.comment, cell("comment"));
    }
    if (entry.points.empty() && entry.comment.empty()) record.entries.erase(item);
  }

  // Of the row that was read last. An entry that was taken back in a sheet that stayed open during
  // a run looks just like one that an old copy never had.
  std::string name_if_outdated() const {
    const auto record = by_key_.find(record_key());
    if (record == by_key_.end()) return "";
    const auto found = record->second->entries.find(cell("item"));
    const Entry entry = found != record->second->entries.end() ? found->second : Entry{};
    const auto lags = [&](Checked part, const std::string& name, const std::string& stored) {
      return !is_edited(part, name) && check(part) != check_of(stored) &&
             !(entry.points.empty() && entry.is_carried);
    };
    const bool is_outdated = lags(Checked::kPoints, "points", entry.points) ||
                             lags(Checked::kComment, "comment", entry.comment);
    return is_outdated ? printable(cell("student") + " in " + cell("item")) : "";
  }

  bool has_other_cells(size_t row) const {
    Row rest = sheet_.rows[row];
    for (const auto& [name, column] : columns_) {
      if (column && *column < rest.size()) rest[*column].clear();
    }
    return !is_blank(rest);
  }

 private:
  std::string cell(const std::string& name) const {
    return saved_text(without_guard(cell_at(sheet_.rows[row_], columns_.at(name))));
  }

  [[noreturn]] void fail(const std::string& complaint) const {
    throw InputError(
        fmt::format("{}, row {}: {}. Nothing was changed.", file_, row_ + 1, printable(complaint)));
  }

  const std::string& label_of(const Record& record) const {
    return people_.label_of(&record - ledger_.records.data());
  }

  bool has_key() const { return holds(cell("key"), "-"); }

  std::string record_key() const {
    return lower_case(cell("key").substr(0, cell("key").find('-')));
  }

  std::string check(Checked part) const {
    const std::string key = lower_case(cell("key"));
    const size_t start = key.find('-') + 1 + static_cast<size_t>(part) * kCheckDigits;
    return key.substr(std::min(start, key.size()), kCheckDigits);
  }

  // A row that the instructor added has no key.
  bool is_edited(Checked part, const std::string& name) const {
    return has_key() ? check(part) != check_of(cell(name)) : !cell(name).empty();
  }

  std::string points() const {
    const std::optional<double> number = number_in(cell("points"));
    if (cell("points").empty()) return "";
    if (!number || std::abs(*number) > kMostPoints) {
      fail(fmt::format("\"{}\" under \"points\" is not a number of points", cell("points")));
    }
    if (*number < 0 && !lower_case(cell("item")).ends_with("/extra")) {
      fail("only a row LAB/extra may have points below 0");
    }
    return number_text(number);
  }

  bool is_item(const std::string& item) const {
    if (!ledger_.labs.contains(lab_of(item))) return false;
    const Lab& lab = syllabus_.lab(lab_of(item));
    std::set<std::string> names = {lab.name + "/extra"};
    for (const Exercise& exercise : lab.exercises) names.insert(full_name(lab, exercise));
    for (const auto& question : syllabus_.questions.at(lab.name))
      names.insert(question_name(lab.name, question.first));
    return names.contains(item);
  }

  // A spreadsheet may change a name such as "007", so only another student's name is a fault.
  Record& owner() const {
    const std::string item = lower_case(cell("item"));
    if (!is_item(item)) fail(fmt::format("the term has no item \"{}\"", cell("item")));
    const std::string label = lab_of(item) + "/" + cell("student");
    if (!has_key()) {
      if (by_label_.count(label) == 1) return *by_label_.find(label)->second;
      fail(fmt::format("it has no key, and {} submissions for {} are called \"{}\"",
                       by_label_.count(label), lab_of(item), cell("student")));
    }
    const auto found = by_key_.find(record_key());
    if (found == by_key_.end()) fail("its key is of no submission in this folder");
    const bool names_another =
        by_label_.contains(label) && label_of(*found->second) != cell("student");
    if (names_another || check(Checked::kItem) != check_of(item)) {
      fail(
          "its key is that of another student or item. Were only some of the columns sorted? For a "
          "row "
          "that you copied, empty the key");
    }
    return *found->second;
  }

  void enter(const Record& record, Checked part, std::string& stored, const std::string& value) {
    const std::string item = lower_case(cell("item"));
    if (const auto [first, is_new] = seen_.try_emplace({&record, item, part}, row_, value);
        !is_new && first->second.second != value) {
      fail(fmt::format("row {} has another entry for the same student and item",
                       first->second.first + 1));
    }
    if (stored == value) return;
    const bool was_seen = stored.empty() || (has_key() && check(part) == check_of(stored));
    if (!was_seen) {
      warnings_.push_back(printable(fmt::format(
          "{}, row {}: \"{}\" replaces \"{}\", which {} was given for {} in another copy.", file_,
          row_ + 1, value, stored, label_of(record), item)));
    }
    if (part == Checked::kComment && !stored.empty()) {
      ledger_.changes.push_back(
          {ledger_.run, label_of(record), item + " (comment)", stored, value});
    }
    stored = value;
  }

  const Sheet& sheet_;
  const std::string& file_;
  const People& people_;
  const Syllabus& syllabus_;
  Ledger& ledger_;
  Warnings& warnings_;
  std::map<std::string, std::optional<size_t>> columns_;
  std::map<std::string, Record*> by_key_;
  std::multimap<std::string, Record*> by_label_;
  std::map<std::tuple<const Record*, std::string, Checked>, std::pair<size_t, std::string>> seen_;
  size_t row_ = 0;
};

}  // namespace

std::string marks_sheet(const std::vector<StudentGrade>& grades, const Term& term) {
  std::multimap<std::pair<std::string, size_t>, Row> by_lab_and_item;
  std::set<const Record*> listed;
  for (const StudentGrade& grade : grades) {
    for (const LabGrade& lab : grade.labs) {
      if (lab.record == nullptr || !listed.insert(lab.record).second) continue;
      const std::string& label = term.label_of(*lab.record);
      size_t place = 0;
      const auto add = [&](const Item& item, const std::string& work) {
        by_lab_and_item.emplace(
            std::pair(lab.name, place++),
            marks_row(item, work, *lab.record, label,
                      label == grade.person->label ? grade.person->student.id : ""));
      };
      for (const ExerciseGrade& exercise : lab.exercises) add(exercise, exercise.verdict.summary);
      for (const QuestionGrade& question : lab.questions)
        add(question, question.answer.empty() && !question.automatic
                          ? "(No answer has this number. See the student's page.)"
                          : question.answer);
      add(lab.extra, "");
    }
  }
  Sheet sheet{{kMarksHeader}};
  for (auto& entry : by_lab_and_item) sheet.rows.push_back(std::move(entry.second));
  // Without the mark, Excel takes the file for Windows-1252.
  return std::string(kByteOrderMark) + to_csv(std::move(sheet));
}

SheetReading read_marks_sheet(const std::string& saved, const std::string& file,
                              const People& people, const Syllabus& syllabus, Ledger& ledger,
                              Warnings& warnings) {
  const Sheet sheet = parse_csv(saved, file);
  MarksReader reader(sheet, file, people, syllabus, ledger, warnings);
  SheetReading reading;
  for (size_t row = 1; row < sheet.rows.size(); ++row) {
    reader.read(row);
    reading.has_own_columns |= reader.has_other_cells(row);
    if (const std::string name = reader.name_if_outdated(); !name.empty())
      reading.outdated.push_back(name);
  }
  return reading;
}

}  // namespace warpbook::grader
