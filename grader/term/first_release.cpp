#include "first_release.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "compile/own_files.hpp"
#include "history.hpp"
#include "records.hpp"
#include "system/text.hpp"
#include "text/csv.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// Sentences that the first release wrote.
constexpr std::string_view kOldHandRemark = "The instructor gave this mark by hand.";
constexpr std::string_view kOldLateNote = "Late: ";

// What the marks show of the settings that a lab was graded with.
struct OldSettings {
  std::map<std::string, double> points;
  double penalty = 0;
  std::vector<std::string> late;

  // A JSON string or list is one in TOML too.
  std::string as_toml() const {
    std::string text = fmt::format("[late]\npenalty = {:f}\nstudents = {}\n[points]\n", penalty,
                                   nlohmann::json(late).dump());
    for (const auto& [exercise, worth] : points)
      text += fmt::format("\"{}\" = {:f}\n", exercise, worth);
    return text;
  }
};

class OldFolder {
 public:
  OldFolder(const fs::path& folder, const TextStore& store, Warnings& warnings)
      : folder_(folder),
        store_(store),
        warnings_(warnings),
        gradebook_(parse_csv(text_if_readable(folder / "gradebook.csv"), "gradebook.csv")),
        canvas_(parse_csv(text_if_readable(folder / "canvas.csv"), "canvas.csv")) {}

  Ledger read(const Syllabus& syllabus) {
    const std::set<fs::path> entries(fs::directory_iterator(folder_), {});
    for (const fs::path& entry : entries) {
      if (!fs::is_regular_file(entry / "results.json")) continue;
      try {
        add_student(entry, nlohmann::json::parse(read_text(entry / "results.json")));
      } catch (const nlohmann::json::exception&) {
        throw InputError((entry / "results.json").string() +
                         " is damaged. Restore it, or remove its folder.");
      }
    }
    Assignment latest;
    if (!canvas_.rows.empty()) latest.name = without_guard(canvas_.rows[0].back());
    for (const auto& [lab, settings] : settings_) {
      ledger_.labs[lab].settings = {"", store_.add(settings.as_toml())};
      const Lab& known = syllabus.lab(lab);
      if (gradebook_.rows.empty() || gradebook_.column({full_name(known, known.exercises.at(0))})) {
        latest.labs.push_back(lab);
      } else {
        ledger_.assignments.push_back({{lab}});
      }
    }
    if (!latest.labs.empty()) ledger_.assignments.push_back(latest);
    return std::move(ledger_);
  }

 private:
  // Namesakes have the folders "ann" and "ann-2", in the order of their rows.
  const Row* row_of(const std::string& name, const std::string& folder) const {
    const std::string suffix = folder.starts_with(name + "-") ? folder.substr(name.size() + 1) : "";
    double place = number_in(suffix).value_or(1);
    for (size_t i = 1; i < gradebook_.rows.size(); ++i) {
      const std::string own =
          without_guard(cell_at(gradebook_.rows[i], gradebook_.column({"student"})));
      if (lower_case(own) == lower_case(name) && --place == 0) return &gradebook_.rows[i];
    }
    return nullptr;
  }

  void add_student(const fs::path& entry, const nlohmann::json& results) {
    const std::string folder = printable(entry.filename());
    const std::string output = results.at("output");
    const std::string title(first_line(text_if_readable(entry / "feedback.txt")));
    const std::string ending = ": " + std::string(first_line(output));
    Student student{title.ends_with(ending)
                        ? printable(title.substr(0, title.size() - ending.size()))
                        : folder};
    const Row* row = row_of(student.name, folder);
    if (row != nullptr) {
      student.id = cell_at(*row, gradebook_.column({"id"}));
      student.late = cell_at(*row, gradebook_.column({"late"})) == "yes";
    }
    if (!student.id.empty())
      student.platform = is_on_canvas() ? Platform::kCanvas : Platform::kMoodle;
    if (ledger_.folders.contains(identity_of(student))) student.name = folder;
    ledger_.folders[identity_of(student)] = folder;

    double penalty = 0;
    std::vector<std::string> notes = lines_of(output);
    if (!notes.empty()) notes.erase(notes.begin());
    std::erase_if(notes, [&](const std::string& note) {
      if (!note.starts_with(kOldLateNote)) return false;
      penalty = number_in(note.substr(kOldLateNote.size(), note.find('%') - kOldLateNote.size()))
                    .value_or(0) /
                100;
      return true;
    });
    student.late |= penalty > 0;

    std::map<std::string, Record> by_lab;
    for (const nlohmann::json& test : results.at("tests")) {
      const std::string lab = lab_of(test.at("name"));
      Record& record =
          by_lab.try_emplace(lab, Record{.lab = lab, .student = student, .notes = notes})
              .first->second;
      add_exercise(test, folder, row, record);
    }
    for (auto& [lab, record] : by_lab) {
      if (student.late)
        settings_[lab].late.push_back(student.id.empty() ? student.name : student.id);
      if (penalty > 0 && (row != nullptr || settings_[lab].penalty == 0))
        settings_[lab].penalty = penalty;
      if (by_lab.size() == 1) {
        const bool is_open = results.at("extra_data").at("needs_review");
        ledger_.published[folder][lab] =
            mark_text(is_open ? std::nullopt : std::optional<double>(results.at("score")));
      }
      record.key = new_key(record, ledger_.records);
      record.versions = {first_release_version(record)};
      ledger_.records.push_back(std::move(record));
    }
  }

  // An earlier run may have left either platform's file behind.
  bool is_on_canvas() const {
    const fs::path moodle = folder_ / "moodle.csv";
    return !canvas_.rows.empty() &&
           (!fs::exists(moodle) ||
            fs::last_write_time(moodle) <= fs::last_write_time(folder_ / "canvas.csv"));
  }

  void add_exercise(const nlohmann::json& test, const std::string& folder, const Row* row,
                    Record& record) {
    const std::string name = test.at("name");
    const double points = settings_[record.lab].points[name] = test.at("max_score");
    const std::string output = test.at("output");
    std::optional<double> score;
    if (test.contains("score")) score = test.at("score").get<double>();
    ledger_.published[folder][name] = mark_text(score);

    nlohmann::json fields = Verdict{};
    fields.update(test.at("extra_data"));
    Verdict verdict = fields;
    const bool is_by_hand = holds(output, kOldHandRemark);
    std::vector<std::string> lines = lines_of(output);
    std::erase_if(lines, [](const std::string& line) {
      return line.starts_with("Correct: ") || line == kOldHandRemark ||
             line.starts_with("This needs review by");
    });
    verdict.feedback = trimmed(fmt::to_string(fmt::join(lines, "\n")));
    verdict.summary = first_line(verdict.feedback);

    Work& work = record.work[name];
    std::optional<double> automatic = 0.0;
    if (verdict.status == Status::kNeedsReview) {
      work.answer = {.kind = Answer::Kind::kInDoubt, .doubt = verdict.summary};
      work.is_carried = true;
      automatic.reset();
    } else if (verdict.status != Status::kNotStarted) {
      const double share = is_by_hand || points == 0 ? verdict.share() : score.value_or(0) / points;
      work = {{Answer::Kind::kWritten}, store_.add(to_text({verdict})), true, false, true, share};
      automatic = to_hundredths(share * points);
    }

    std::optional<double> by_hand = is_by_hand ? score : std::nullopt;
    const auto typed =
        row != nullptr ? number_in(cell_at(*row, gradebook_.column({name}))) : std::nullopt;
    if (typed && typed != score && *typed >= 0 && *typed <= points) {
      by_hand = typed;
      warnings_.push_back(fmt::format(
          "gradebook.csv was edited to give {} {:g} for {}. That mark is now in marks.csv.",
          record.student.name, *typed, name));
    }
    if (!by_hand) return;
    record.entries[name] = {number_text(by_hand), "", by_hand == score};
    const Sight seen{mark_text(automatic), ""};
    ledger_.hand_bases[folder][name] = {hand_entry(*by_hand, ""), seen, seen};
  }

  const fs::path& folder_;
  const TextStore& store_;
  Warnings& warnings_;
  Sheet gradebook_;
  Sheet canvas_;
  Ledger ledger_;
  std::map<std::string, OldSettings> settings_;
};

}  // namespace

Ledger ledger_from_results(const fs::path& folder, const Syllabus& syllabus, const TextStore& store,
                           Warnings& warnings) {
  return OldFolder(folder, store, warnings).read(syllabus);
}

}  // namespace warpbook::grader
