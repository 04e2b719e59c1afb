// Which trials to run, and running one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/worker.hpp"
#include "exercise/cases.hpp"

namespace warpbook {

// An H100's. warpsim usually has 8, which keeps grids small, and hides what breaks in large ones.
inline constexpr int kLargeGpuMultiprocessors = 132;

struct Step {
  enum class Role { kCheck, kTechnique, kFullSize, kInput };

  const Case* of = nullptr;
  size_t n = 0;
  Role role = Role::kCheck;
  size_t memory_limit = SIZE_MAX;  // in bytes, for all of the case's arrays
  bool is_on_large_gpu = false;
  size_t wanted_writers = 0;  // in a replay: of how many wrong elements to find the last writer

  bool is_probe() const { return n == kProbeSize && role != Role::kFullSize; }
  // Counts must not depend on how long a block waited, so technique keeps the usual schedule.
  bool is_hostile() const { return role == Role::kCheck && !is_probe(); }
  Step in_usual_order() const { return {of, n, Role::kTechnique, memory_limit, is_on_large_gpu}; }
  // Whether its time and its figures are the ones to report.
  bool is_showpiece() const { return role == Role::kFullSize || role == Role::kInput; }
};

// The steps for one side, smallest first, so that the first failure is the smallest.
// Throws InputError if the options name a case that the exercise lacks.
std::vector<Step> plan_steps(const std::vector<Case>& cases, const Options& options, bool on_gpu);

Launch launch_for(const Options& options, bool on_gpu);

struct StepResult {
  std::optional<std::string> failure;
  bool unstarted = false;
  bool lacks_function = false;
  size_t n = 0;       // known only now if the data came from a file
  std::string shape;  // of the last call, in words, if the case names its dimensions
  std::string shape_of_findings;
  std::vector<Finding> findings;
  std::vector<Call> calls;
  std::vector<TimedCall> timed_calls;
  std::vector<Timing> timings;
  std::vector<double> checked_milliseconds;  // one for each of the timings, with Clock::kEachCall
  std::string notes;
  size_t least_bytes = 0;
  // Only with Step::wanted_writers.
  std::vector<RemoteElement> elements;
  std::vector<std::string> reports_with_findings;
};

enum class Clock {
  kOff,
  kRepeated,  // what the case passes to Trial::time() is run many times, on the same data
  kEachCall,  // each call is timed the one time that the case makes and checks it
};

// The data depend on the seed, the case and the size alone, so any step can be replayed by itself.
StepResult run_step(Worker& worker, const Step& step, const Options& options,
                    Clock clock = Clock::kOff);

}  // namespace warpbook
