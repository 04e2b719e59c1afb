// Checks a launch against the device's limits, and runs it under the observers.
#pragma once

#include "warpsim/runtime/device.hpp"

namespace warpsim {

struct LaunchRequest {
  dim3 grid;
  dim3 block;
  size_t dynamic_shared_bytes = 0;
  cudaStream_t stream = nullptr;
  CallSite called_at = CallSite::here();
  bool is_cooperative = false;
};

// kernel<<<...>>>(arguments) pushes its request, evaluates the arguments, which may launch too, and
// then calls a stub that pops the request and launches.
inline thread_local std::vector<LaunchRequest> pushed_requests;

// Throws cudaErrorInvalidDeviceFunction if `host_function` is not a kernel.
Kernel& kernel_of(Device& device, const void* host_function);

size_t static_shared_bytes(const Kernel& kernel);
size_t max_dynamic_shared_bytes(const Kernel& kernel);
int max_threads(const Kernel& kernel);

// How many such blocks fit on a multiprocessor at once. Registers are never the limit.
int resident_blocks(const Kernel& kernel, int threads, size_t dynamic_shared_bytes);

// Runs the kernel to its end. Reports and throws if a GPU would refuse the launch.
void launch(Device& device, const Kernel& kernel, const LaunchRequest& request, void** arguments);

}  // namespace warpsim
