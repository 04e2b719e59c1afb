// Which streams are being captured into graphs, and what the program may not do meanwhile.
//
// A call that breaks a rule is a finding. It fails with the error that a GPU gives, and spoils the
// capture: later calls on it fail too, and cudaStreamEndCapture returns no graph.
#pragma once

#include <list>
#include <map>
#include <string>
#include <thread>

#include "warpsim/report/report.hpp"
#include "warpsim/runtime/graph.hpp"

namespace warpsim {

struct Capture {
  uint64_t id = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  CallSite begun_at = CallSite::here();
  bool is_spoiled = false;
  Graph graph;
  std::map<StreamNumber, NodeSet> fronts;  // Its streams, and what each one's next node follows.

  void add(StreamNumber stream, cudaGraphNodeType type, Work work);
};

// What an event holds that was recorded during a capture.
struct CapturedPoint {
  uint64_t capture = 0;
  NodeSet nodes;
};

class Captures {
 public:
  Captures(Report& report, const StreamOrder& order) : report_(report), order_(order) {}

  void begin(StreamNumber stream, cudaStreamCaptureMode mode);
  Graph end(StreamNumber stream);
  cudaStreamCaptureStatus status(StreamNumber stream);
  // Drops a capture that was begun on a stream which is going away.
  void abandon(StreamNumber stream);

  // The capture that `call` on `stream` belongs to, or null if it is to run now.
  Capture* capturing(StreamNumber stream, const std::string& call);

  // `stream` waits for a captured event, which draws it into that capture.
  void join(StreamNumber stream, const CapturedPoint& point);

  // Each throws if `call` is not allowed now. It waits for a stream, an event or the whole device;
  // makes a captured stream wait for uncaptured work; or allocates, frees or waits outside a
  // capture.
  void check_stream_wait(StreamNumber stream, const std::string& call);
  void check_event_wait(const CapturedPoint& point, const std::string& call);
  void check_device_wait(const std::string& call);
  void check_outside_event(StreamNumber stream);
  void check_uncaptured(const std::string& call);

  // Both report and throw. The first leaves the capture usable.
  [[noreturn]] void reject(const Capture& capture, cudaError_t code, const std::string& summary,
                           std::string_view cause);
  [[noreturn]] void spoil(Capture& capture, cudaError_t code, const std::string& summary,
                          std::string_view cause);

 private:
  Capture* find(StreamNumber stream);
  Capture& of_event(const CapturedPoint& point);

  Report& report_;
  const StreamOrder& order_;
  std::list<Capture> open_;
  uint64_t last_id_ = 0;
};

}  // namespace warpsim
