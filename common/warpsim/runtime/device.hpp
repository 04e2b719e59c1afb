// The one simulated device, and the frame that every API function runs in.
//
// Work runs at once, inside the call that queues it, unless a graph captures it. Streams are only
// book-keeping, for finding the dependencies that a real GPU would need.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "warpsim/checks/dependencies.hpp"
#include "warpsim/checks/stream_order.hpp"
#include "warpsim/memory/address_space.hpp"
#include "warpsim/report/report.hpp"
#include "warpsim/runtime/capture.hpp"
#include "warpsim/runtime/cuda_api.hpp"
#include "warpsim/runtime/host_traffic.hpp"
#include "warpsim/runtime/modules.hpp"

namespace warpsim {

// The questions whether some work has finished that were answered with "not yet".
struct Polling {
  int refusals = 0;
  StreamClock first_refused;
};

struct Event {
  unsigned flags = 0;
  StreamClock clock;
  std::optional<std::chrono::steady_clock::time_point> recorded_at;
  std::optional<CapturedPoint> captured;  // If it was last recorded during a capture.
  Polling polling{};
};

struct Device {
  // Made on first use and never destroyed: programs call CUDA from their static destructors.
  static Device& get();

  // Throws cudaErrorInvalidResourceHandle for a stream that does not exist.
  StreamNumber stream_number(cudaStream_t stream);
  static cudaStream_t stream_handle(StreamNumber stream);

  template <typename Handle>
  Handle new_handle() {
    return static_cast<Handle>(pointer_to(++handles_made));
  }

  // Runs the work of `call` now, or adds it to the graph that `stream` is being captured into.
  void queue(cudaStream_t stream, const std::string& call, cudaGraphNodeType type, Work work);

  // The stream, for a call that cannot be captured because the host waits for it.
  StreamNumber stream_to_wait_for(cudaStream_t stream, const char* call);

  // Puts an operation that has just run into stream order, and checks its dependencies.
  Turn submit(StreamNumber stream, Operation operation, std::vector<Use> uses);

  // The host waits for these operations.
  void wait_for(const StreamClock& clock);

  // Whether these operations have finished. If it says so, the host is ordered after them.
  bool poll(const StreamClock& clock, Polling& polling);

  // The part of one live allocation that a host call names. Otherwise reports and throws.
  Use checked_use(const char* function, UseKind kind, uint64_t address, uint64_t bytes);

  void release(Allocation& allocation);
  void warn_of_leaks();

  std::recursive_mutex mutex;
  Report report;
  AddressSpace memory;
  Modules modules{memory};
  StreamOrder order;
  DependencyChecker dependencies{report, order};
  Captures captures{report, order};
  HostTraffic traffic{report.host};
  std::map<cudaEvent_t, Event> events;
  std::map<StreamNumber, Polling> stream_polling;
  std::map<cudaGraph_t, std::shared_ptr<const Graph>> graphs;
  std::map<cudaGraphExec_t, ExecutableGraph> executable_graphs;
  uint64_t handles_made = 0;
  std::set<uint64_t> new_allocations;     // The bases of those made since the last flush, and live.
  std::optional<uint64_t> probe_goal;     // Set while the probe is on.
  std::optional<uint64_t> schedule_seed;  // Empty until it is set, or read from the environment.
  uint64_t scheduled_launches = 0;        // Since then.
  cudaError_t sticky_error = cudaSuccess;
};

// The state that CUDA keeps for each host thread.
struct HostThread {
  static HostThread& get();

  cudaError_t last_error = cudaSuccess;
  bool has_own_default_stream = false;  // During a call from code built for per-thread streams.
  std::optional<StreamNumber> own_stream;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

// Thrown inside api() to return `code`.
struct ApiError {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw ApiError{code};
}

// Runs `body` with the device to itself.
void with_device(const std::function<void(Device&)>& body);

// As with_device(), unless an earlier kernel has failed. Returns the error, and remembers it for
// cudaGetLastError.
cudaError_t api(const std::function<void(Device&)>& body);

// The host's side of a finding: `action` at the program's current line.
Witness host_witness(const std::string& action);

// Reports that warpsim lacks something, and throws cudaErrorNotSupported.
[[noreturn]] void refuse(Device& device, const std::string& what);

}  // namespace warpsim
