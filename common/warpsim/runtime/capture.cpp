#include "warpsim/runtime/capture.hpp"

#include <algorithm>

#include "warpsim/report/text.hpp"
#include "warpsim/runtime/device.hpp"

namespace warpsim {
namespace {

constexpr std::string_view kNoWaitingCause =
    "A capture only records work, so there is nothing to wait for and no result to read yet. Keep "
    "sizes and counts on the device, and wait after cudaGraphLaunch.";

// The nodes that none of `front` is, or comes after.
size_t count_loose_nodes(const Graph& graph, NodeSet front) {
  for (size_t node = graph.nodes.size(); node-- > 0;) {
    const NodeSet& after = graph.nodes[node].after;
    if (front.contains(node)) front.insert(after.begin(), after.end());
  }
  return graph.nodes.size() - front.size();
}

}  // namespace

void Capture::add(StreamNumber stream, cudaGraphNodeType type, Work work) {
  graph.nodes.push_back({type, stream, fronts[stream], CallSite::here(), std::move(work)});
  fronts[stream] = {graph.nodes.size() - 1};
}

Capture* Captures::find(StreamNumber stream) {
  for (Capture& capture : open_) {
    if (capture.fronts.contains(stream)) return &capture;
  }
  return nullptr;
}

Capture& Captures::of_event(const CapturedPoint& point) {
  const auto capture = std::find_if(open_.begin(), open_.end(),
                                    [&](const Capture& open) { return open.id == point.capture; });
  require(capture != open_.end());
  return *capture;
}

void Captures::reject(const Capture& capture, cudaError_t code, const std::string& summary,
                      std::string_view cause) {
  report_.add({kind::kCapture, summary, host_witness("called by the host"), cause,
               Witness{capture.begun_at.place(), "the capture began"}});
  throw ApiError{code};
}

void Captures::spoil(Capture& capture, cudaError_t code, const std::string& summary,
                     std::string_view cause) {
  capture.is_spoiled = true;
  reject(capture, code, summary, cause);
}

void Captures::begin(StreamNumber stream, cudaStreamCaptureMode mode) {
  if (stream == kDefaultStream) {
    report_.add({kind::kCapture, "the default stream cannot be captured",
                 host_witness("called by the host"),
                 "Create a stream with cudaStreamCreate, and queue the work on that."});
    throw ApiError{cudaErrorStreamCaptureUnsupported};
  }
  require(find(stream) == nullptr, cudaErrorIllegalState);
  Capture& capture = open_.emplace_back();
  capture.id = ++last_id_;
  capture.mode = mode;
  capture.graph.origin = stream;
  capture.fronts[stream] = {};
}

Graph Captures::end(StreamNumber stream) {
  Capture* open = find(stream);
  require(open != nullptr, cudaErrorIllegalState);
  if (open->graph.origin != stream) {
    spoil(*open, cudaErrorStreamCaptureUnmatched, "a capture is ended on another stream",
          "End a capture on the stream on which it began.");
  }
  Capture capture = std::move(*open);
  abandon(stream);
  require(!capture.is_spoiled, cudaErrorStreamCaptureInvalidated);
  if (count_loose_nodes(capture.graph, capture.fronts[stream]) != 0) {
    reject(capture, cudaErrorStreamCaptureUnjoined,
           "a capture ends while work on another stream is not joined to it",
           "Record an event on each side stream, and make the first stream wait for it with "
           "cudaStreamWaitEvent before cudaStreamEndCapture.");
  }
  return std::move(capture.graph);
}

cudaStreamCaptureStatus Captures::status(StreamNumber stream) {
  const Capture* capture = find(stream);
  if (capture == nullptr) return cudaStreamCaptureStatusNone;
  return capture->is_spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

void Captures::abandon(StreamNumber stream) {
  open_.remove_if([&](const Capture& capture) { return capture.graph.origin == stream; });
}

Capture* Captures::capturing(StreamNumber stream, const std::string& call) {
  const auto is_blocking = [&](const auto& front) {
    return order_.exists(front.first) && order_.is_blocking(front.first);
  };
  for (Capture& capture : open_) {
    if (stream == kDefaultStream &&
        std::any_of(capture.fronts.begin(), capture.fronts.end(), is_blocking)) {
      spoil(capture, cudaErrorStreamCaptureImplicit,
            concat(call, " uses the default stream while another stream is being captured"),
            "Queue all of the graph's work on the captured stream: pass it to each launch, and use "
            "the Async copies and memsets.");
    }
  }
  Capture* capture = find(stream);
  require(capture == nullptr || !capture->is_spoiled, cudaErrorStreamCaptureInvalidated);
  return capture;
}

void Captures::join(StreamNumber stream, const CapturedPoint& point) {
  Capture& capture = of_event(point);
  const Capture* own = capturing(stream, "cudaStreamWaitEvent");
  if (stream == kDefaultStream || (own != nullptr && own != &capture)) {
    spoil(capture, own != nullptr ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureImplicit,
          "a stream that cannot join a capture waits for one of its events",
          "The default stream cannot be captured, and a stream is in one capture at a time.");
  }
  capture.fronts[stream].insert(point.nodes.begin(), point.nodes.end());
}

void Captures::check_stream_wait(StreamNumber stream, const std::string& call) {
  if (Capture* capture = capturing(stream, call)) {
    spoil(*capture, cudaErrorStreamCaptureUnsupported,
          concat(call, " waits for a stream that is being captured"), kNoWaitingCause);
  }
}

void Captures::check_event_wait(const CapturedPoint& point, const std::string& call) {
  spoil(of_event(point), cudaErrorCapturedEvent,
        concat(call, " waits for an event that was recorded during a capture"), kNoWaitingCause);
}

void Captures::check_device_wait(const std::string& call) {
  if (open_.empty()) return;
  spoil(open_.front(), cudaErrorStreamCaptureUnsupported,
        concat(call, " is called while a stream is being captured"), kNoWaitingCause);
}

void Captures::check_outside_event(StreamNumber stream) {
  if (Capture* capture = capturing(stream, "cudaStreamWaitEvent")) {
    spoil(*capture, cudaErrorStreamCaptureIsolation,
          "a captured stream waits for an event that was recorded outside the capture",
          "A side stream joins a capture by waiting for an event of the captured stream. Do that "
          "before you queue its work.");
  }
}

void Captures::check_uncaptured(const std::string& call) {
  const cudaStreamCaptureMode threads_mode = HostThread::get().capture_mode;
  if (threads_mode == cudaStreamCaptureModeRelaxed) return;
  for (Capture& capture : open_) {
    const bool forbids = capture.thread == std::this_thread::get_id()
                             ? capture.mode != cudaStreamCaptureModeRelaxed
                             : capture.mode == cudaStreamCaptureModeGlobal &&
                                   threads_mode == cudaStreamCaptureModeGlobal;
    if (!forbids) continue;
    spoil(capture, cudaErrorStreamCaptureUnsupported,
          concat(call, " is called while a stream is being captured"),
          "During a capture, only queue work on the captured streams. Use cudaMallocAsync and "
          "cudaFreeAsync on them, and allocate, free or wait otherwise only before or after it.");
  }
}

}  // namespace warpsim
