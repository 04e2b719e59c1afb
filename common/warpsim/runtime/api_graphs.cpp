// Graphs, made by capturing streams. Building one node by node is not provided.
#include "warpsim/report/text.hpp"
#include "warpsim/runtime/device.hpp"

using namespace warpsim;

namespace {

template <typename Handle, typename Value>
Value& graph_behind(std::map<Handle, Value>& graphs, Handle handle) {
  const auto entry = graphs.find(handle);
  require(entry != graphs.end());
  return entry->second;
}

// A graph's buffer has one address, so the last launch's must be gone.
void clear_last_launch(Device& device, const ExecutableGraph& executable) {
  for (Allocation* allocation : executable.graph().allocations) {
    if (allocation->freed_at) continue;
    if (!executable.frees_on_launch()) {
      device.report.add({kind::kCapture,
                         concat("a graph is launched again, but ", allocation->description(),
                                " from its last launch has not been freed"),
                         host_witness("launched"),
                         "Pair each cudaMallocAsync in a capture with a cudaFreeAsync before "
                         "cudaStreamEndCapture. An object that owns the buffer must go out of "
                         "scope before that call."});
      throw ApiError{cudaErrorInvalidValue};
    }
    device.release(*allocation);
  }
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api([&](Device& device) { device.captures.begin(device.stream_number(stream), mode); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (graph != nullptr) *graph = nullptr;
  return api([&](Device& device) {
    auto captured = std::make_shared<Graph>(device.captures.end(device.stream_number(stream)));
    if (graph == nullptr) return;
    *graph = device.new_handle<cudaGraph_t>();
    device.graphs[*graph] = std::move(captured);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api([&](Device& device) {
    require(status != nullptr);
    *status = device.captures.status(device.stream_number(stream));
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api([&](Device&) {
    require(mode != nullptr);
    std::swap(*mode, HostThread::get().capture_mode);
  });
}

// A node's handle is its address.
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* handles, size_t* count) {
  return api([&](Device& device) {
    require(count != nullptr);
    const std::vector<GraphNode>& nodes = graph_behind(device.graphs, graph)->nodes;
    for (size_t i = 0; handles != nullptr && i < *count; ++i) {
      handles[i] =
          static_cast<cudaGraphNode_t>(pointer_to(i < nodes.size() ? address_of(&nodes[i]) : 0));
    }
    *count = handles == nullptr ? nodes.size() : std::min(*count, nodes.size());
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api([&](Device&) {
    require(node != nullptr && type != nullptr);
    *type = reinterpret_cast<const GraphNode*>(node)->type;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&](Device& device) { require(device.graphs.erase(graph)); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return api([&](Device& device) {
    require(executable != nullptr);
    const std::shared_ptr<const Graph>& captured = graph_behind(device.graphs, graph);
    // A graph that allocates has one set of addresses, and so one instance at a time.
    require(captured->allocations.empty() || captured.use_count() == 1, cudaErrorNotSupported);
    *executable = device.new_handle<cudaGraphExec_t>();
    device.executable_graphs.try_emplace(*executable, captured,
                                         (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* details) {
  return api([&](Device& device) {
    require(details != nullptr);
    const bool updated = graph_behind(device.executable_graphs, executable)
                             .update(graph_behind(device.graphs, graph));
    *details = {};
    if (!updated) details->result = cudaGraphExecUpdateErrorTopologyChanged;
    require(updated, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api([&](Device& device) { require(device.executable_graphs.erase(executable)); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return api([&](Device& device) { require(device.executable_graphs.contains(executable)); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream) {
  return api([&](Device& device) {
    ExecutableGraph& executable = graph_behind(device.executable_graphs, handle);
    const StreamNumber number = device.stream_number(stream);
    if (Capture* capture = device.captures.capturing(number, "cudaGraphLaunch")) {
      device.captures.spoil(*capture, cudaErrorStreamCaptureUnsupported,
                            "a graph is launched on a stream that is being captured",
                            "Call cudaStreamEndCapture first.");
    }
    clear_last_launch(device, executable);
    ++device.report.host.graph_launches;
    for (const GraphNode& node : executable.graph().nodes) {
      ++device.report.host.graph_nodes;
      if (node.type == cudaGraphNodeTypeKernel) ++device.report.host.graph_kernels;
    }
    executable.launch(device.order, number);
  });
}
