#include "examine/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace warpbook {
namespace {

// Past this, a replay would keep a student waiting on warpsim for many minutes.
constexpr size_t kLargestSimulated = size_t{1} << 24;

// A GPU spends processor time on starting up and on waiting, and a timing repeats the call.
constexpr double kGpuAllowance = 6;

std::vector<const Case*> chosen_cases(const std::vector<Case>& cases, const std::string& name) {
  std::vector<const Case*> chosen;
  std::string names;
  for (const Case& candidate : cases) {
    if (name.empty() || candidate.name == name) chosen.push_back(&candidate);
    if ((names + " ").find(" " + candidate.name + " ") == std::string::npos) {
      names += " " + candidate.name;
    }
  }
  if (chosen.empty())
    throw InputError(fmt::format("there is no case '{}'. There are:{}", name, names));
  return chosen;
}

std::vector<Step> usual_steps(const Case& of, const Options& options) {
  std::vector<Step> steps;
  steps.reserve(of.sizes.size() + 2);
  for (const size_t n : of.sizes) steps.push_back({&of, n, Step::Role::kCheck});
  if (of.technique_size != 0) steps.push_back({&of, of.technique_size, Step::Role::kTechnique});
  if (of.full_size != 0 && options.input.empty()) {
    steps.push_back({&of, of.full_size, Step::Role::kFullSize});
  }
  return steps;
}

uint64_t step_seed(const Step& step, uint64_t seed) {
  for (const char letter : step.of->name) seed = random_bits(seed, letter);
  return random_bits(seed, step.n);
}

}  // namespace

std::vector<Step> plan_steps(const std::vector<Case>& cases, const Options& options, bool on_gpu) {
  const std::vector<const Case*> chosen = chosen_cases(cases, options.case_name);
  const bool is_main_side = on_gpu == options.backend.has_gpu();
  std::vector<Step> steps;
  std::set<std::string> functions;
  std::vector<Step> first_cases;
  for (const Case* of : chosen) {
    const bool is_first = functions.insert(of->function).second;
    if (is_first) first_cases.push_back({of, options.n.value_or(0), Step::Role::kCheck});
    for (const Step& step : usual_steps(*of, options)) {
      if (options.n && step.n != *options.n) continue;
      steps.push_back(step);
      // That size has the most blocks, and so gives a hostile schedule and a large GPU the most
      // room.
      const bool is_repeated = is_first && step.role == Step::Role::kTechnique && !on_gpu;
      if (is_repeated) steps.push_back({.of = of, .n = step.n, .is_on_large_gpu = true});
    }
  }
  if (options.n) {
    if (steps.empty()) steps = first_cases;
    for (Step& step : steps) {
      if (on_gpu && step.of->full_size != 0) step.role = Step::Role::kFullSize;
      if (!on_gpu && step.role == Step::Role::kFullSize) step.role = Step::Role::kCheck;
    }
  }

  const bool too_large = options.n > kLargestSimulated && options.n != kProbeSize;
  if (too_large && !options.backend.has_gpu()) {
    throw InputError(
        fmt::format("N={} needs a GPU: warpsim takes up to {}", *options.n, kLargestSimulated));
  }
  std::erase_if(steps, [&](const Step& step) {
    return on_gpu ? step.is_probe() : too_large || step.role == Step::Role::kFullSize;
  });
  std::stable_sort(steps.begin(), steps.end(),
                   [](const Step& a, const Step& b) { return a.n < b.n; });

  if (!options.input.empty() && is_main_side) {
    std::set<std::string> takers;
    for (const Case* of : chosen) {
      const bool takes_it = of->takes_input && takers.insert(of->function).second;
      if (takes_it) steps.push_back({of, 0, Step::Role::kInput});
    }
  }
  return steps;
}

Launch launch_for(const Options& options, bool on_gpu) {
  Launch launch{.on_gpu = on_gpu,
                .seconds_per_call = options.seconds_per_call * (on_gpu ? kGpuAllowance : 1),
                .sandbox = options.sandbox};
  // The limits suit the usual cases, not a size or a file of the user's choosing.
  if (!options.input.empty() || options.n) launch.seconds_per_call *= 10;
  return launch;
}

StepResult run_step(Worker& worker, const Step& step, const Options& options, Clock clock) {
  StepResult result;
  result.n = step.n;
  std::optional<Device> device;
  std::optional<Trial> trial;
  try {
    device.emplace(worker);
    device->limit_memory(step.memory_limit);
    if (step.wanted_writers != 0) device->log_outputs();
    trial.emplace(*device, step.n, step_seed(step, options.seed),
                  step.role == Step::Role::kInput ? options.input : fs::path(),
                  clock == Clock::kRepeated);
    if (clock == Clock::kEachCall) device->time_each_call();
    if (step.is_hostile()) device->shuffle_schedules(step_seed(step, options.seed));
    if (step.is_probe()) device->set_probe(true);
    step.of->run(*trial);
    device->release();
    if (step.is_probe()) device->set_probe(false);
  } catch (const Failure& failure) {
    result.failure = failure.what();
    result.unstarted = dynamic_cast<const Unstarted*>(&failure) != nullptr;
    result.lacks_function = dynamic_cast<const MissingFunction*>(&failure) != nullptr;
    if (trial && step.wanted_writers != 0)
      result.elements = device->last_writers(failure, step.wanted_writers);
  }
  if (!trial) return result;
  if (result.failure) device->collect_findings();
  result.n = trial->n;
  result.shape = trial->shape();
  result.shape_of_findings = trial->shape_of_findings();
  result.findings = device->findings();
  result.reports_with_findings = device->reports_with_findings();
  result.calls = device->calls();
  result.timed_calls = trial->timed_calls();
  result.timings = trial->timings();
  result.checked_milliseconds = trial->checked_milliseconds();
  result.notes = trial->notes();
  result.least_bytes = trial->least_bytes();
  return result;
}

}  // namespace warpbook
