#include "passes.hpp"

#include <fmt/format.h>

#include "marking/checkout.hpp"
#include "marking/progress_bar.hpp"
#include "marking/slurm.hpp"
#include "system/parallel.hpp"

namespace warpbook::grader {

Passes::Passes(fs::path root, const Marker& marker, const TextStore& sources, unsigned threads,
               std::function<void()> on_change)
    : root_(std::move(root)),
      marker_(marker),
      sources_(sources),
      threads_(threads),
      on_change_(std::move(on_change)) {}

void Passes::run_on_warpsim(std::vector<Job> jobs) {
  drop_settled("Marking", jobs);
  if (jobs.empty()) return;
  announce_change();
  marker_.require_compiler(jobs.front().lab);
  ProgressBar progress("Marking", jobs.size());
  const auto mark = [&](size_t index) {
    marker_.mark(jobs[index]);
    progress.advance();
    announce_change();
  };
  for_each_in_parallel(jobs.size(), mark, threads_);
}

void Passes::run_on_slurm(std::vector<Job> jobs, const Sandbox& sandbox, const fs::path& state) {
  make(root_, {"build/bin/grade-task"});
  drop_settled("Slurm", jobs);
  if (mark_on_slurm(root_, state, sandbox, marker_, jobs)) return;
  throw InputError(
      fmt::format("Slurm did not finish. Its logs are in {}. Run this again to mark what is left.",
                  state.string()));
}

void Passes::run_on_gpu(std::vector<Job> jobs) {
  drop_settled("Timing", jobs);
  ProgressBar progress("Timing", jobs.size());
  for (size_t first = 0; first < jobs.size(); first += threads_) {
    const std::span<const Job> batch(&jobs[first], std::min<size_t>(threads_, jobs.size() - first));
    compile_then(untimed_references(batch), [&](const Job& job, const fs::path& work) {
      references_[job.solution(root_)] = marker_.examine(job, work);
    });
    compile_then(batch, [&](const Job& job, const fs::path& work) {
      marker_.record(job, time_beside_reference(job, work));
      progress.advance();
      announce_change();
    });
  }
}

void Passes::drop_settled(const char* activity, std::vector<Job>& jobs) const {
  const size_t all = jobs.size();
  const size_t done = std::erase_if(jobs, [&](const Job& job) { return marker_.is_settled(job); });
  if (done > 0) fmt::print(stderr, "{}: {} of {} done already\n", activity, done, all);
}

void Passes::announce_change() {
  const std::lock_guard lock(announcing_);
  on_change_();
}

void Passes::compile_then(std::span<const Job> jobs,
                          const std::function<void(const Job&, const fs::path&)>& examine) const {
  const std::vector<TemporaryFolder> work(jobs.size());
  const auto compile = [&](size_t i) { marker_.compile(jobs[i], work[i].path()); };
  for_each_in_parallel(jobs.size(), compile, threads_);
  for (size_t i = 0; i < jobs.size(); ++i) examine(jobs[i], work[i].path());
}

// Times from an earlier run would not do: the GPU may have changed its pace.
std::vector<Job> Passes::untimed_references(std::span<const Job> jobs) {
  std::vector<Job> references;
  for (Job job : jobs) {
    if (!references_.try_emplace(job.solution(root_)).second) continue;
    job.source_id = sources_.add(read_text(job.solution(root_)));
    job.headers_id.clear();
    references.push_back(job);
  }
  return references;
}

Result Passes::time_beside_reference(const Job& job, const fs::path& work) const {
  const Verdict& reference = references_.at(job.solution(root_));
  if (reference.parts.correct) return {marker_.examine(job, work), reference};
  return {needs_review("The reference solution fails on this GPU: " + reference.summary,
                       "With --backend sim, the grader marks without it.")};
}

}  // namespace warpbook::grader
