#include "exercise/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "course/failure.hpp"
#include "data/floats.hpp"

namespace warpbook {
namespace {

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// The first run starts OpenMP's threads and touches the output's pages. Beside a long run that is
// nothing, and three more would keep a student waiting.
double median_milliseconds(const std::function<void()>& work) {
  constexpr double kLongMilliseconds = 1000;
  if (const double first = milliseconds_of(work); first > kLongMilliseconds) return first;
  std::array<double, 3> times{};
  for (double& time : times) time = milliseconds_of(work);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// `furthest` is the highest index at which a probe saw an access.
std::string advice_on_reach(double furthest) {
  if (furthest < 1) {
    return "No element after the first was accessed. Check that no size or index has only 32 "
           "bits:\n"
           "as an int or an unsigned, 2^33 becomes 0. Use size_t for both.";
  }
  return fmt::format(
      "In a sample of the threads, the highest index is {:.0f}.\n"
      "Check that all n elements are covered, and that no index or size has only 32 bits.\n"
      "Use size_t for both, and widen before you multiply: blockIdx.x * blockDim.x wraps, and\n"
      "size_t{{blockIdx.x}} * blockDim.x does not. The same holds for row * columns.",
      std::floor(furthest));
}

}  // namespace

std::vector<float> Trial::floats() {
  if (input.empty()) return random.uniform(n, -1, 1);
  std::vector<float> values = read_floats(input).values;
  const auto odd =
      std::find_if(values.begin(), values.end(), [](float x) { return !std::isfinite(x); });
  if (odd != values.end()) {
    throw InputError(fmt::format("value {} of {} is {}, and this lab checks finite values only",
                                 odd - values.begin(), input.string(), *odd));
  }
  n = values.size();
  return values;
}

void Trial::set_shape(const std::string& shape) {
  shape_ = shape;
  if (device.findings().empty()) shape_of_findings_ = shape;
}

void Trial::time_packed(const Workload& workload, const char* function,
                        const protocol::Arguments& arguments) {
  const size_t bytes = workload.reads + workload.writes;
  least_bytes_ += bytes;
  const std::vector<Call>& calls = device.calls();
  const auto checked = std::find_if(calls.rbegin(), calls.rend(),
                                    [&](const Call& call) { return call.function == function; });
  if (checked == calls.rend()) {
    throw std::logic_error(fmt::format("the case times {} without checking it first", function));
  }
  checked_milliseconds_.push_back(checked->milliseconds);
  timed_calls_.push_back({workload.label, static_cast<size_t>(calls.rend() - checked - 1)});
  if (!timed_) return;
  const protocol::Times times = device.time_call(function, arguments);
  Timing& timing = timings_.emplace_back();
  timing.label = workload.label;
  timing.n = static_cast<double>(n);
  timing.bytes = static_cast<double>(bytes);
  timing.operations = static_cast<double>(workload.operations);
  timing.milliseconds = times.median;
  timing.spread = times.spread;
  if (!workload.on_host) {
    timing.copy_milliseconds = device.time_copy(bytes / 2, cudaMemcpyDeviceToDevice).median;
    timing.upload_milliseconds = device.time_copy(workload.reads, cudaMemcpyHostToDevice).median;
    timing.download_milliseconds = device.time_copy(workload.writes, cudaMemcpyDeviceToHost).median;
  }
  if (workload.baseline) timing.openmp_milliseconds = median_milliseconds(workload.baseline);
}

void Trial::time_peer_packed(const std::string& name, const char* function,
                             const protocol::Arguments& arguments) {
  timings_.back().peers.push_back({name, device.time_call(function, arguments).median});
}

void Trial::probe_packed(const void* array, size_t element_bytes, const char* function,
                         const protocol::Arguments& arguments, bool must_reach,
                         const std::string& name) {
  device.set_probe(true, static_cast<const std::byte*>(array) + kProbeSize / 2 * element_bytes);
  device.call_packed(function, arguments);
  const Probe& probe = device.calls().back().activity.probe;
  if (probe.reached) return;
  // Running out of steps proves nothing, unless the index came up to 2^32 and wrapped around.
  const double furthest = probe.furthest / static_cast<double>(element_bytes);
  if ((probe.gave_up || !must_reach) && furthest < 0.99 * kProbeSize / 2) return;
  throw Failure(fmt::format("elements{} past 2^32 are never reached\n{}",
                            name.empty() ? "" : " of " + name, advice_on_reach(furthest)));
}

}  // namespace warpbook
