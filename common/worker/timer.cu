#include <algorithm>
#include <vector>

#include "device/launch.hpp"
#include "worker/timer.hpp"

namespace warpbook {
namespace {

constexpr int kWarmUps = 2;
constexpr size_t kMostRuns = 31;
constexpr size_t kFewestRuns = 5;
constexpr float kEnoughMilliseconds = 250;
constexpr int kThreads = 256;

// Waiting for an idle device and recording an event takes the host less than this.
constexpr float kDrainMilliseconds = 0.1F;

// Evicts by reading. Writing would leave dirty lines, and the timed work would pay to store them.
__global__ void fill_cache(uint4* filler, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // The filler holds zeros, but the compiler cannot know that, so the load stays.
  if (i < count && filler[i].x != 0) filler[i].y = 0;
}

size_t bytes_of(cudaDeviceAttr attribute) {
  int bytes = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&bytes, attribute, 0));
  return bytes;
}

float elapsed(cudaEvent_t from, cudaEvent_t to) {
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, from, to));
  return milliseconds;
}

}  // namespace

GpuTimer::GpuTimer(cudaStream_t stream)
    : stream_(stream),
      can_pin_lines_(bytes_of(cudaDevAttrMaxPersistingL2CacheSize) > 0),
      cache_filler_(4 * bytes_of(cudaDevAttrL2CacheSize) / sizeof(uint4), stream) {
  CUDA_CHECK(cudaMemsetAsync(cache_filler_.data(), 0, cache_filler_.bytes(), stream));
}

protocol::Times GpuTimer::time(const std::function<void()>& work) {
  for (int run = 0; run < kWarmUps; ++run) time_once(work);
  std::vector<float> times;
  float total = 0;
  while (times.size() < (total < kEnoughMilliseconds ? kMostRuns : kFewestRuns)) {
    total += times.emplace_back(time_once(work));
  }
  std::sort(times.begin(), times.end());
  const size_t count = times.size();
  const double median = times[count / 2];
  return {median, median > 0 ? (times[count * 3 / 4] - times[count / 4]) / median : 0};
}

float GpuTimer::time_once(const std::function<void()>& work) {
  // Lines that the work pinned in the cache would survive any amount of reading.
  if (can_pin_lines_) CUDA_CHECK(cudaCtxResetPersistingL2Cache());
  // The host queues the work while this kernel runs, so the launch's latency is not counted.
  fill_cache<<<ceil_div(cache_filler_.size(), kThreads), kThreads, 0, stream_>>>(
      cache_filler_.data(), cache_filler_.size());
  CUDA_CHECK(cudaEventRecord(start_, stream_));
  work();
  CUDA_CHECK(cudaEventRecord(stop_, stream_));
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaEventRecord(drained_, stream_));
  CUDA_CHECK(cudaEventSynchronize(drained_));
  const bool outlived_the_stream = elapsed(stop_, drained_) > kDrainMilliseconds;
  return elapsed(start_, outlived_the_stream ? drained_ : stop_);
}

}  // namespace warpbook
