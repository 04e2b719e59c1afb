#include "slurm.hpp"

#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "progress_bar.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace warpbook::grader {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, lab, exercise, source_id, seed, headers_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Quota, seconds, memory_mib, processes, disk_mib)

namespace {

// A task that is much shorter than this would spend most of its life in the queue.
constexpr size_t kJobsPerTask = 8;
constexpr size_t kMostTasks = 100;
constexpr int kTaskMemoryMib = 2048;
constexpr std::chrono::seconds kPollInterval{5};

void show_progress(const std::future<Ending>& array, const Marker& marker, std::vector<Job> left) {
  ProgressBar progress("Slurm", left.size());
  for (bool has_ended = false; !has_ended;) {
    has_ended = array.wait_for(kPollInterval) == std::future_status::ready;
    std::erase_if(left, [&](const Job& job) {
      const bool is_marked = marker.recall(job).has_value();
      if (is_marked) progress.advance();
      return is_marked;
    });
  }
}

}  // namespace

bool mark_on_slurm(const fs::path& root, const fs::path& state, const Sandbox& sandbox,
                   const Marker& marker, const std::vector<Job>& jobs) {
  const size_t tasks = std::min(kMostTasks, (jobs.size() + kJobsPerTask - 1) / kJobsPerTask);
  if (tasks == 0) return true;
  const nlohmann::json description{{"jobs", jobs},
                                   {"tasks", tasks},
                                   {"isolation", sandbox.isolation()},
                                   {"quota", sandbox.quota()}};
  const std::string batch = description.dump();
  // Named by its content, because the array of a grader that was killed may still be waiting.
  const fs::path file = state / ("batch-" + digest(batch) + ".json");
  write_file(file, batch);

  const std::string task =
      fmt::format("exec {} {} \"$SLURM_ARRAY_TASK_ID\"",
                  quoted_for_shell(root / "build/bin/grade-task"), quoted_for_shell(file));
  const Command sbatch{
      .arguments = {"sbatch", "--wait", "--job-name=warpbook",
                    fmt::format("--array=0-{}", tasks - 1), fmt::format("--mem={}", kTaskMemoryMib),
                    "--output=slurm-%A-%a.log", "--wrap=" + task},
      .folder = state,
      .on_terminal = true};
  std::future<Ending> array = std::async(std::launch::async, [&] { return run_process(sbatch); });
  show_progress(array, marker, jobs);
  return array.get().succeeded();
}

void run_slurm_task(const fs::path& root, const fs::path& batch_file, size_t task) {
  const auto batch = nlohmann::json::parse(read_text(batch_file));
  const std::vector<Job> jobs = batch.at("jobs");
  const Sandbox sandbox(root, batch.at("isolation"), batch.at("quota"));
  const fs::path state = batch_file.parent_path();
  const TextStore sources(state / "sources");
  const Marker marker(root, labs_of(jobs), sources, {sandbox}, state / "verdicts");
  marker.require_compiler(jobs.at(task).lab);
  for (size_t i = task; i < jobs.size(); i += batch.at("tasks").get<size_t>()) {
    if (!marker.is_settled(jobs[i])) marker.mark(jobs[i]);
  }
}

}  // namespace warpbook::grader
