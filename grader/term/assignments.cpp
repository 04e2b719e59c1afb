// The Recorder's choice of which labs a run is about, and of the assignment that they belong to.
#include <fmt/format.h>

#include <algorithm>

#include "recording.hpp"
#include "records.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

size_t workers_on(const std::vector<Submission>& download, const std::string& lab) {
  return std::count_if(download.begin(), download.end(),
                       [&](const Submission& one) { return has_work_for(one, lab); });
}

// One student's file from another week is enough to bring its lab into a download.
bool is_stray(const std::string& lab, const std::vector<std::string>& labs,
              const std::vector<Submission>& download) {
  return std::any_of(labs.begin(), labs.end(), [&](const std::string& other) {
    return 2 * workers_on(download, lab) < workers_on(download, other);
  });
}

}  // namespace

std::vector<std::string> Recorder::choose_labs(const Delivery& delivery) {
  if (ledger_.assignments.empty())
    throw InputError("This folder holds no term yet. Give a path to grade.");
  std::vector<std::string> labs = delivery.chosen.empty() ? delivery.listed : delivery.chosen;
  for (const std::string& lab : delivery.chosen) {
    if (!ledger_.labs.contains(lab))
      throw InputError(lab + " has not been graded in this folder. Give a path.");
  }
  std::erase_if(labs, [&](const std::string& lab) { return !ledger_.labs.contains(lab); });
  if (labs.empty()) labs = ledger_.assignments.back().labs;
  const bool has_last =
      delivery.chosen.empty() && is_among(ledger_.assignments.back().labs[0], labs);
  add_worksheet(
      has_last ? ledger_.assignments.back() : assignment_for({labs.back()}, Part::kAlways),
      delivery);
  return labs;
}

bool Recorder::is_in_term(const std::string& lab) const {
  return std::any_of(
             ledger_.records.begin(), ledger_.records.end(),
             [&](const Record& record) { return record.lab == lab && record.has_work(); }) &&
         !ledger_.labs.at(lab).is_stray;
}

std::vector<std::string> Recorder::labs_in(const Submissions& download, const Delivery& delivery) {
  const std::vector<std::string>& named =
      delivery.chosen.empty() ? delivery.listed : delivery.chosen;
  std::vector<std::string> labs;
  for (const Lab& lab : syllabus_.labs) {
    const bool has_file = std::any_of(download.begin(), download.end(), [&](const Submission& one) {
      return has_file_for(one, lab.name);
    });
    const bool is_wanted = named.empty() ? has_file : is_among(lab.name, named);
    if (is_wanted && (has_file || delivery.downloads.size() == 1)) labs.push_back(lab.name);
  }
  if (labs.empty() && !named.empty()) {
    warnings_.push_back(fmt::format("The download with {} was left out, as it has no file for {}.",
                                    download.front().student.name, some_of(named)));
    return {};
  }
  if (labs.empty() && !ledger_.labs.empty()) {
    throw InputError(fmt::format("Nothing that {} handed in says which lab it is for. Give --lab.",
                                 download.front().student.name));
  }
  if (labs.empty()) {
    for (const Lab& lab : syllabus_.labs) labs.push_back(lab.name);
  }
  if (!delivery.chosen.empty()) return labs;

  const std::vector<std::string> found = labs;
  const bool is_regrade =
      delivery.is_lone && std::any_of(found.begin(), found.end(), [&](const auto& lab) {
        return is_in_term(lab) && workers_on(download, lab) > 0;
      });
  std::erase_if(labs, [&](const std::string& lab) {
    const bool is_left = is_in_term(lab) ? is_stray(lab, found, download) : is_regrade;
    if (is_left && workers_on(download, lab) > 0) {
      warnings_.push_back(fmt::format(
          "{} of {} also handed in work for {}. It was not marked. To mark it, give --lab.",
          workers_on(download, lab), download.size(), lab));
    }
    return is_left;
  });
  return labs;
}

Assignment& Recorder::assignment_for(const std::vector<std::string>& labs, Part part) {
  std::vector<Assignment>& all = ledger_.assignments;
  const auto found = std::find_if(all.begin(), all.end(), [&](const Assignment& one) {
    const bool has_all = std::includes(one.labs.begin(), one.labs.end(), labs.begin(), labs.end());
    const bool others_are_graded =
        std::all_of(one.labs.begin(), one.labs.end(), [&](const auto& lab) {
          return is_among(lab, labs) || part == Part::kAlways ||
                 (part == Part::kOfGradedLabs && is_in_term(lab));
        });
    return has_all && others_are_graded;
  });
  if (found != all.end()) {
    std::rotate(found, found + 1, all.end());
    return all.back();
  }

  for (Assignment& old : all) {
    if (std::erase_if(old.labs, [&](const std::string& lab) { return is_among(lab, labs); }) == 0)
      continue;
    // What is left of it was never an assignment, if it came in by chance.
    std::erase_if(old.labs, [&](const std::string& lab) {
      const auto is_of_lab = [&](const Record& record) { return record.lab == lab; };
      const bool has_entries =
          std::any_of(ledger_.records.begin(), ledger_.records.end(),
                      [&](const Record& r) { return is_of_lab(r) && !r.entries.empty(); });
      if (!ledger_.labs.at(lab).is_stray || has_entries) return false;
      std::erase_if(ledger_.records, is_of_lab);
      ledger_.labs.erase(lab);
      warnings_.push_back(lab +
                          " was taken out of the term, as it had only come in with another lab.");
      return true;
    });
  }
  std::erase_if(all, [](const Assignment& old) { return old.labs.empty(); });
  for (const std::string& lab : labs) ledger_.labs.try_emplace(lab);
  return all.emplace_back(Assignment{labs});
}

void Recorder::note_strays(const Submissions& download, const std::vector<std::string>& labs,
                           const Delivery& delivery) {
  for (const std::string& lab : labs) {
    if (is_in_term(lab)) continue;
    if (delivery.is_lone && labs.size() == 1) continue;
    const bool is_rare = delivery.chosen.empty() && is_stray(lab, labs, download);
    ledger_.labs.at(lab).is_stray = is_rare && delivery.listed.empty();
    if (!is_rare) continue;
    warnings_.push_back(
        fmt::format("{} of {} worked on {}, yet it counts in every total. Choose with --lab.",
                    workers_on(download, lab), download.size(), lab));
  }
}

}  // namespace warpbook::grader
