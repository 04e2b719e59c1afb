// Marking has two passes. warpsim's uses every core. The GPU's comes after it, and compiles a batch
// on every core before it times them one by one, so that nothing of ours runs beside a timing.
// Each pass skips the jobs that an earlier run settled.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "marking/marker.hpp"

namespace warpbook::grader {

class Passes {
 public:
  // Refers to `marker` and `sources`. `on_change` is called before the first verdict and after
  // each, by one thread at a time.
  Passes(fs::path root, const Marker& marker, const TextStore& sources, unsigned threads,
         std::function<void()> on_change);

  void run_on_warpsim(std::vector<Job> jobs);

  // The same pass on a cluster. Throws InputError if a task fails.
  void run_on_slurm(std::vector<Job> jobs, const Sandbox& sandbox, const fs::path& state);

  void run_on_gpu(std::vector<Job> jobs);

 private:
  void drop_settled(const char* activity, std::vector<Job>& jobs) const;
  void announce_change();
  void compile_then(std::span<const Job> jobs,
                    const std::function<void(const Job&, const fs::path& work)>& examine) const;
  std::vector<Job> untimed_references(std::span<const Job> jobs);
  Result time_beside_reference(const Job& job, const fs::path& work) const;

  fs::path root_;
  const Marker& marker_;
  const TextStore& sources_;
  unsigned threads_;
  std::function<void()> on_change_;
  std::mutex announcing_;
  std::map<fs::path, Verdict> references_;  // By the solution's file.
};

}  // namespace warpbook::grader
