#include "history.hpp"

#include <fmt/format.h>

namespace warpbook::grader {

void record_changes(const std::vector<StudentGrade>& grades, Ledger& ledger) {
  ByFolderAndItem<std::string> published;
  for (const StudentGrade& grade : grades) {
    std::map<std::string, std::string>& before = ledger.published[grade.folder];
    const auto publish = [&](const std::string& item, std::optional<double> mark) {
      const std::string& now = published[grade.folder][item] = mark_text(mark);
      const auto old = before.find(item);
      if (old == before.end()) return;
      if (old->second != now)
        ledger.changes.push_back({ledger.run, grade.person->label, item, old->second, now});
      before.erase(old);
    };
    for (const LabGrade& lab : grade.labs) {
      for (const Item* item : lab.items()) publish(item->name, item->score());
      publish(lab.name, lab.total());
    }
  }
  // Of a student or a lab that has gone, the totals are enough.
  for (const auto& [folder, marks] : ledger.published) {
    for (const auto& [item, mark] : marks) {
      if (item == lab_of(item))
        ledger.changes.push_back({ledger.run, folder, item, mark, "removed"});
    }
  }
  ledger.published = std::move(published);
}

std::string hand_entry(double points, const std::string& comment) {
  return fmt::format("{:g} {}", points, comment);
}

Warnings check_hand_marks(const std::vector<StudentGrade>& grades, Ledger& ledger) {
  Warnings warnings;
  ByFolderAndItem<HandBasis> bases;
  for (const StudentGrade& grade : grades) {
    const auto check = [&](const Item& item, const std::string& automatic) {
      const Sight now{automatic, item.work_id};
      const std::string entry = item.by_hand ? hand_entry(*item.by_hand, item.comment) : "";
      // A mark that this run reads was given on what the run before showed.
      const HandBasis& old = ledger.hand_bases[grade.folder]
                                 .try_emplace(item.name, HandBasis{entry, now, now})
                                 .first->second;
      Sight basis = old.entry == entry ? old.when_given : old.last_run;
      if (basis.work_id.empty()) basis.work_id = now.work_id;
      bases[grade.folder][item.name] = {entry, basis, now};
      if (!item.by_hand || basis == now) return;
      const std::string difference =
          basis.automatic == now.automatic
              ? "the work has changed since"
              : fmt::format("the automatic mark has gone from {} to {} since", basis.automatic,
                            now.automatic);
      warnings.push_back(fmt::format(
          "{} has {:g} by hand for {}, and {}. Remove or change that mark, or edit its comment in "
          "marks.csv to confirm it.",
          grade.person->label, *item.by_hand, item.name, difference));
    };
    for (const LabGrade& lab : grade.labs) {
      for (const Item& exercise : lab.exercises) check(exercise, mark_text(exercise.automatic));
      for (const Item& question : lab.questions) check(question, "");
    }
  }
  ledger.hand_bases = std::move(bases);
  return warnings;
}

}  // namespace warpbook::grader
