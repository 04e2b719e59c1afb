#include "leads.hpp"

#include <algorithm>
#include <regex>

#include "compile/own_files.hpp"
#include "compile/tokens.hpp"
#include "storage/output_folder.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kMostLeadsShown = 200;

std::vector<Specimen> references_of(const fs::path& root, const Lab& lab,
                                    const Exercise& exercise) {
  const fs::path plain = root / "solutions" / lab.name / exercise.file();
  std::vector<Specimen> references;
  // An installed grader's solutions are closed to other users.
  if (text_if_readable(plain).empty()) return references;
  references.push_back({"reference solution", Specimen::Origin::kReference, read_text(plain)});
  const fs::path tuned = fastest_solution(root, lab.name, exercise.file());
  if (tuned == plain) return references;
  std::string code = read_text(tuned);
  for (const Include& include : includes_of(read_text(tuned)))
    code += text_if_readable(tuned.parent_path() / include.name);
  references.push_back({"reference solution (tuned)", Specimen::Origin::kReference, code});
  return references;
}

// The first release kept the files, but not whose they were. Its verdicts' names tell the exercise.
Node sources_of_first_release(const fs::path& state, const TextStore& store) {
  static const std::regex verdict(R"([0-9a-f]+-(.+)-([0-9a-f]{16})-\d+-sim\.json)");
  const TextStore theirs(state / "sources");
  Node top;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(state / "verdicts"), {})) {
    const std::string name = file.filename();
    std::smatch part;
    if (!std::regex_match(name, part, verdict)) continue;
    top.children.push_back({.name = "file " + part.str(2),
                            .children = {{part.str(1) + ".cu", Node::Kind::kSource,
                                          store.add(theirs.read(part[2]))}}});
  }
  return top;
}

}  // namespace

// A hint is prose with code in it, and an apostrophe would hide the rest of its line.
std::vector<std::string> given_for(const fs::path& root, const Lab& lab, const Exercise& exercise) {
  static const std::regex prose_break(R"([`']|[.:] )");
  std::vector<std::string> given = {read_text(skeleton_file(root, lab, exercise))};
  for (const std::string& hint : exercise.hints)
    given.push_back(std::regex_replace(hint, prose_break, ";"));
  return given;
}

std::string whole_code(const std::string& source_id, const std::string& headers_id,
                       const TextStore& store) {
  std::string code = store.read(source_id);
  for (const auto& [name, text] : read_headers(headers_id, store))
    code.append("\n// ").append(name).append("\n") += text;
  return code;
}

std::vector<Lead> find_leads(const Syllabus& syllabus, const Ledger& ledger, const Term& term,
                             const TextStore& store) {
  std::vector<Lead> leads;
  for (const auto& state : ledger.labs) {
    const Lab& lab = syllabus.lab(state.first);
    for (const Exercise& exercise : lab.exercises) {
      const std::string name = full_name(lab, exercise);
      std::vector<Specimen> specimens;
      std::vector<const Record*> records;
      for (const Record& record : ledger.records) {
        const auto work = record.work.find(name);
        if (work == record.work.end() || work->second.is_teams ||
            work->second.answer.source_id.empty())
          continue;
        const Answer& answer = work->second.answer;
        specimens.push_back({term.label_of(record), Specimen::Origin::kClass,
                             whole_code(answer.source_id, answer.headers_id, store)});
        records.push_back(&record);
      }
      if (specimens.empty()) continue;
      for (const EarlierAnswer& answer : ledger.earlier) {
        if (answer.exercise != name) continue;
        specimens.push_back({answer.student + " (earlier year)", Specimen::Origin::kEarlierYear,
                             whole_code(answer.source_id, answer.headers_id, store)});
      }
      for (Specimen& reference : references_of(syllabus.root, lab, exercise))
        specimens.push_back(std::move(reference));

      const Comparison comparison(specimens, given_for(syllabus.root, lab, exercise));
      size_t count = 0;
      for (const auto& [first, second, similarity] : comparison.closest(kLeastSimilarity)) {
        if (second < records.size() && term.share_a_student(*records[first], *records[second]))
          continue;
        const bool is_shown = count++ < kMostLeadsShown;
        const auto side = [&](size_t own, size_t other) {
          const Specimen& specimen = specimens[own];
          if (!is_shown) return LeadSide{specimen.owner};
          return LeadSide{specimen.owner, specimen.code,
                          comparison.shared_lines(specimen.code, other)};
        };
        leads.push_back({name, similarity, side(first, second), side(second, first)});
      }
      std::stable_sort(leads.begin(), leads.end(),
                       [](const Lead& a, const Lead& b) { return a.similarity > b.similarity; });
      for (size_t i = kMostLeadsShown; i < leads.size(); ++i) {
        leads[i].student = {leads[i].student.owner};
        leads[i].other = {leads[i].other.owner};
      }
    }
  }
  return leads;
}

std::vector<EarlierAnswer> read_earlier_year(const fs::path& path, const Syllabus& syllabus,
                                             const TextStore& store, const ArchiveLimits& limits) {
  std::vector<EarlierAnswer> answers;
  const fs::path state = path / OutputFolder::kStateName;
  if (has_ledger(state)) {
    const TextStore theirs(state / "sources");
    for (const Record& record : read_ledger(state).records) {
      for (const auto& [exercise, work] : record.work) {
        if (work.answer.source_id.empty()) continue;
        answers.push_back({record.student.name, exercise,
                           store.add(theirs.read(work.answer.source_id)),
                           store_headers(read_headers(work.answer.headers_id, theirs), store)});
      }
    }
  } else {
    const RollTaker taker(syllabus.labs);
    const AnswerFinder finder(syllabus, {}, store);
    const Roll roll = fs::is_directory(state / "verdicts")
                          ? taker.split_class(sources_of_first_release(state, store))
                          : taker.split(read_tree(path, store, limits));
    for (const Download& download : roll.downloads) {
      for (const HandIn& hand_in : download) {
        const Submission submission = finder.find(hand_in);
        for (const auto& [exercise, answer] : submission.answers) {
          if (answer.source_id.empty()) continue;
          answers.push_back(
              {submission.student.name, exercise, answer.source_id, answer.headers_id});
        }
      }
    }
  }
  if (answers.empty()) throw InputError(path.string() + " holds no answer to compare with.");
  return answers;
}

}  // namespace warpbook::grader
