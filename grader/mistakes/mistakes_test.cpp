// Every known mistake must lose the part that it is known for, with feedback that names its cause,
// and every sound answer must get full marks. LAB and EX in the environment choose a subset.
// Builds and verdicts are kept under build/mistakes, so only what changed is marked again.
#include <algorithm>

#include "collection.hpp"
#include "course/lab.hpp"
#include "marking/marker.hpp"
#include "marking/progress_bar.hpp"
#include "system/parallel.hpp"
#include "testing/catch.hpp"

namespace warpbook::grader {
namespace {

constexpr uint32_t kSeed = 1;

std::vector<Lab> chosen_labs() {
  std::vector<Lab> labs = find_labs(top_folder());
  std::erase_if(labs, [](const Lab& lab) {
    return lab.name.find(environment_variable("LAB")) == std::string::npos;
  });
  for (Lab& lab : labs) {
    if (!environment_variable("EX").empty())
      lab.exercises = {lab.exercise(environment_variable("EX"))};
  }
  return labs;
}

// What `make test` has time for: the traps, the sound answers, and the first of the other mistakes.
void keep_the_essential(std::vector<KnownAnswer>& answers) {
  const auto is_extra = [](const KnownAnswer& answer) {
    return !answer.is_trap && !answer.loses.empty();
  };
  const auto first = std::find_if(answers.begin(), answers.end(), is_extra);
  if (first != answers.end()) {
    answers.erase(std::remove_if(first + 1, answers.end(), is_extra), answers.end());
  }
}

// The first part that the verdict withholds, in the words of the collection's files.
std::string lost_part(const Verdict& verdict, const KnownAnswer& answer) {
  if (verdict.status == Status::kNeedsReview) return "(needs review)";
  if (verdict.status == Status::kNotStarted) return "(not started)";
  if (answer.loses == "all" && verdict.share() == 0) return "all";
  if (!verdict.parts.correct) return "correct";
  if (!verdict.parts.safe && (answer.loses != "technique" || verdict.parts.technique))
    return "safe";
  return verdict.parts.technique ? "" : "technique";
}

std::vector<Verdict> mark_all(const std::vector<KnownAnswer>& answers, const std::string& lab) {
  const fs::path folder = top_folder() / "build/mistakes";
  const TextStore sources(folder / "sources");
  const Sandbox sandbox(top_folder(), "none", {});
  const Marker marker(top_folder(), {lab}, sources, {sandbox}, folder / "verdicts");

  std::vector<Job> jobs;
  jobs.reserve(answers.size());
  for (const KnownAnswer& answer : answers) {
    jobs.push_back({lab, answer.exercise, sources.add(answer.source), kSeed});
  }
  std::vector<Verdict> verdicts(jobs.size());
  ProgressBar progress("Known answers to " + lab, jobs.size());
  const std::string threads = environment_variable("JOBS");
  const auto mark = [&](size_t i) {
    const fs::path work = folder / lab / jobs[i].exercise / jobs[i].source_id;
    if (!marker.is_settled(jobs[i])) marker.record(jobs[i], {marker.examine(jobs[i], work)});
    verdicts[i] = marker.recall(jobs[i]).value().verdict;
    progress.advance();
  };
  for_each_in_parallel(jobs.size(), mark, threads.empty() ? core_count() : std::stoi(threads));
  return verdicts;
}

void check_verdict(const KnownAnswer& answer, const Verdict& verdict) {
  const std::string told = verdict.summary + "\n" + verdict.feedback;
  INFO(answer.lab << "/" << answer.exercise << ": " << answer.name << "\n" << told);
  CHECK(lost_part(verdict, answer) == answer.loses);
  const bool names_the_cause = told.find(answer.feedback) != std::string::npos;
  INFO("The feedback must hold: " << answer.feedback);
  CHECK(names_the_cause);
}

}  // namespace

TEST_CASE("Known mistakes lose their part, and sound answers lose nothing") {
  size_t count = 0;
  for (const Lab& lab : chosen_labs()) {
    std::vector<KnownAnswer> answers;
    for (const Exercise& exercise : lab.exercises) {
      auto known = read_known_answers(top_folder(), lab.name, exercise.name);
      if (environment_variable("EVERY_MISTAKE").empty()) keep_the_essential(known);
      answers.insert(answers.end(), known.begin(), known.end());
    }
    const std::vector<Verdict> verdicts = mark_all(answers, lab.name);
    for (size_t i = 0; i < answers.size(); ++i) check_verdict(answers[i], verdicts[i]);
    count += answers.size();
  }
  CHECK(count > 0);
}

TEST_CASE("Every file of known answers is named after an exercise") {
  for (const Lab& lab : chosen_labs()) {
    const fs::path folder = mistakes_folder(top_folder(), lab.name);
    INFO(folder);
    REQUIRE(fs::is_directory(folder));
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (file.extension() != ".toml") continue;
      INFO(file);
      CHECK(load_lab(top_folder(), lab.name).exercise(file.stem()).name == file.stem());
    }
  }
}

}  // namespace warpbook::grader
