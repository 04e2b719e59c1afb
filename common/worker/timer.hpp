#pragma once

#include <functional>

#include "device/buffer.hpp"
#include "device/stream.hpp"
#include "worker/protocol.hpp"

namespace warpbook {

// Times work on the GPU with events: after a warm-up, many times, each time from a cold L2 cache.
class GpuTimer {
 public:
  explicit GpuTimer(cudaStream_t stream);

  // `work` queues what is to be timed. What it leaves running on other streams counts too.
  protocol::Times time(const std::function<void()>& work);
  // One run, in milliseconds, with no warm-up.
  float time_once(const std::function<void()>& work);

 private:
  cudaStream_t stream_;
  bool can_pin_lines_;
  DeviceBuffer<uint4> cache_filler_;
  Event start_{cudaEventDefault};
  Event stop_{cudaEventDefault};
  Event drained_{cudaEventDefault};
};

}  // namespace warpbook
