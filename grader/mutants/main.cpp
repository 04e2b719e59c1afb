// `make mutants`. It fails if a mutant gets full marks and is not listed as equivalent.
// Builds and verdicts are kept under build/mutants, so only what changed is marked again.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "mistakes/collection.hpp"
#include "mistakes/own_marking.hpp"
#include "mutation.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

struct Choice {
  size_t most = 5;
  bool only_survivors = false;
};

struct Tally {
  size_t marked = 0;
  size_t equivalent = 0;
  size_t unexplained = 0;
  size_t wrongly_listed = 0;
  size_t for_review = 0;
  size_t uncompiled = 0;
};

struct Subject {
  std::string exercise;
  Mutant mutant;
  bool is_listed = false;
};

// Says that this text lost marks in some earlier run, whatever the cases were then.
fs::path caught_mark(const Mutant& mutant) {
  return top_folder() / "build/mutants/caught" / digest(mutant.source);
}

std::vector<Subject> subjects_of(const Lab& lab, const Choice& choice) {
  std::vector<Subject> subjects;
  for (const Exercise& exercise : lab.exercises) {
    const std::vector<Mutant> all =
        mutants_of(read_text(top_folder() / "solutions" / lab.name / exercise.file()));
    const std::vector<Mutant> listed = read_equivalents(top_folder(), lab.name, exercise.name, all);
    for (Mutant& mutant : sample_of(all, choice.most)) {
      if (choice.only_survivors && fs::exists(caught_mark(mutant))) continue;
      const bool is_listed = std::any_of(listed.begin(), listed.end(), [&](const Mutant& one) {
        return one.source == mutant.source;
      });
      subjects.push_back({exercise.name, std::move(mutant), is_listed});
    }
  }
  return subjects;
}

// As an entry to paste. A string of JSON is one of TOML too.
void print(const Lab& lab, const Subject& subject, std::string_view news) {
  const Mutant& mutant = subject.mutant;
  fmt::print("\n# solutions/{}/{}.cu:{} {}\n[[equivalent]]\nwas = {}\nbecomes = {}\n", lab.name,
             subject.exercise, mutant.line, news, nlohmann::json(mutant.was).dump(),
             nlohmann::json(mutant.becomes).dump());
  if (mutant.occurrence > 1) fmt::print("occurrence = {}\n", mutant.occurrence);
}

void count(const Lab& lab, const Subject& subject, const Verdict& verdict, Tally& tally) {
  const bool survives = verdict.status == Status::kPassed;
  const bool needs_review = verdict.status == Status::kNeedsReview;
  if (!survives && !needs_review) write_file(caught_mark(subject.mutant), "");
  if (verdict.summary == kDoesNotCompile) {
    ++tally.uncompiled;
    return;
  }
  ++tally.marked;
  if (survives && subject.is_listed) {
    ++tally.equivalent;
  } else if (survives) {
    ++tally.unexplained;
    print(lab, subject, "gets full marks. Add a case or a budget, or list it with a reason.");
  } else if (subject.is_listed) {
    ++tally.wrongly_listed;
    print(lab, subject, "is listed as equivalent, but: " + verdict.summary);
  } else if (needs_review) {
    ++tally.for_review;
    print(lab, subject, "needs review: " + verdict.summary);
  }
}

bool mark_mutants(const Choice& choice) {
  fs::create_directories(top_folder() / "build/mutants/caught");
  std::string table;
  bool is_explained = true;
  for (const Lab& lab : chosen_labs()) {
    const std::vector<Subject> subjects = subjects_of(lab, choice);
    std::vector<OwnAnswer> answers;
    answers.reserve(subjects.size());
    for (const Subject& subject : subjects)
      answers.push_back({subject.exercise, subject.mutant.source});
    const std::vector<Verdict> verdicts =
        mark_own(answers, lab.name, {"mutants", {"--first-loss"}});
    Tally tally;
    for (size_t i = 0; i < subjects.size(); ++i) count(lab, subjects[i], verdicts[i], tally);
    std::fflush(stdout);
    const size_t survivors = tally.equivalent + tally.unexplained;
    table += fmt::format("{:<22}{:>8}{:>8}{:>8}{:>12}{:>13}{:>17}\n", lab.name, tally.marked,
                         tally.marked - survivors - tally.for_review, tally.for_review,
                         tally.equivalent, tally.unexplained, tally.uncompiled);
    is_explained &= tally.unexplained + tally.wrongly_listed == 0;
  }
  fmt::print("\n{:<22}{:>8}{:>8}{:>8}{:>12}{:>13}{:>17}\n{}", "Lab", "marked", "caught", "review",
             "equivalent", "unexplained", "do not compile", table);
  return is_explained;
}

}  // namespace
}  // namespace warpbook::grader

int main(int argc, char** argv) try {
  CLI::App app("Marks the plain solutions with one small change each.");
  warpbook::grader::Choice choice;
  app.add_option("--most", choice.most, "Mutants of each kind in an exercise")->envname("MOST");
  app.add_option("--survivors", choice.only_survivors, "1 to leave out those that were once caught")
      ->envname("SURVIVORS");
  CLI11_PARSE(app, argc, argv);
  return warpbook::grader::mark_mutants(choice) ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "Error: {}\n", error.what());
  return 2;
}
