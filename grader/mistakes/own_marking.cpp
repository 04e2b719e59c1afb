#include "own_marking.hpp"

#include <fmt/format.h>

#include "marking/marker.hpp"
#include "marking/progress_bar.hpp"
#include "system/parallel.hpp"

namespace warpbook::grader {
namespace {

constexpr uint32_t kSeed = 1;

}  // namespace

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

std::vector<Verdict> mark_own(const std::vector<OwnAnswer>& answers, const std::string& lab,
                              const OwnMarking& how) {
  const fs::path folder = top_folder() / "build" / how.kind;
  const TextStore sources(folder / "sources");
  const Marker marker(top_folder(), {lab}, sources,
                      {Sandbox(top_folder(), "none", {}), how.gpu, how.judge_flags},
                      folder / "verdicts");
  const Pass pass = how.gpu.empty() ? Pass::kWarpsim : Pass::kGpu;
  std::vector<Job> jobs;
  jobs.reserve(answers.size());
  for (const OwnAnswer& answer : answers) {
    jobs.push_back({lab, answer.exercise, sources.add(answer.source), kSeed, pass});
  }
  std::vector<Verdict> verdicts(jobs.size());
  ProgressBar progress(fmt::format("{}, {}", lab, how.kind), jobs.size());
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

}  // namespace warpbook::grader
