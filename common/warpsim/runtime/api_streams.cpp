// Streams and events.
#include "warpsim/runtime/device.hpp"

using namespace warpsim;

namespace {

Event& event_of(Device& device, cudaEvent_t event) {
  const auto entry = device.events.find(event);
  if (entry != device.events.end()) return entry->second;
  device.report.add({kind::kUseAfterFree,
                     "an event is used that has been destroyed, or was never created",
                     host_witness("used by the host"),
                     "The call fails, and orders nothing. Create the event with cudaEventCreate."});
  throw ApiError{cudaErrorInvalidResourceHandle};
}

cudaError_t run_on_host(cudaStream_t stream, const std::function<void()>& function) {
  return api([&](Device& device) {
    device.queue(stream, "a host function", cudaGraphNodeTypeHost,
                 [&device, function](StreamNumber number) {
                   device.order.run_host_function(number);
                   device.dependencies.watch_host_function(device.order.front(number), function);
                 });
  });
}

StreamNumber awaited_stream(Device& device, const char* call, cudaStream_t stream) {
  const StreamNumber number = device.stream_to_wait_for(stream, call);
  device.captures.check_uncaptured(call);
  return number;
}

Event& awaited_event(Device& device, const char* call, cudaEvent_t handle) {
  Event& event = event_of(device, handle);
  if (event.captured) device.captures.check_event_wait(*event.captured, call);
  device.captures.check_uncaptured(call);
  return event;
}

void require_reached(Device& device, Event& event) {
  if (device.order.host().is_after(event.clock) || device.poll(event.clock, event.polling)) return;
  device.report.warn(
      {kind::kUninitialized,
       "cudaEventElapsedTime gives no time, because an event may not have been reached yet",
       host_witness("called by the host"),
       "It returns cudaErrorNotReady. Call cudaEventSynchronize on the later event first."});
  throw ApiError{cudaErrorNotReady};
}

template <typename Value>
cudaError_t describe_stream(cudaStream_t stream, Value* result, const auto& value_of) {
  return api([&](Device& device) {
    require(result != nullptr);
    *result = value_of(device, device.stream_number(stream));
  });
}

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api([&](Device& device) {
    require(stream != nullptr && flags <= cudaStreamNonBlocking);
    *stream = Device::stream_handle(device.order.create(flags == cudaStreamDefault));
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api([&](Device& device) {
    const StreamNumber number = device.stream_number(stream);
    require(stream == Device::stream_handle(number), cudaErrorInvalidResourceHandle);
    device.captures.abandon(number);
    device.order.destroy(number);
    device.stream_polling.erase(number);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&](Device& device) {
    device.wait_for(device.order.front(awaited_stream(device, "cudaStreamSynchronize", stream)));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api([&](Device& device) {
    const StreamNumber number = awaited_stream(device, "cudaStreamQuery", stream);
    require(device.poll(device.order.peek(number), device.stream_polling[number]),
            cudaErrorNotReady);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api([](Device& device) {
    device.captures.check_device_wait("cudaDeviceSynchronize");
    ++device.report.host.device_synchronizations;
    device.wait_for(device.order.everything());
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return api([&](Device& device) {
    const StreamNumber number = device.stream_number(stream);
    const Event& awaited = event_of(device, event);
    if (awaited.captured) return device.captures.join(number, *awaited.captured);
    if (awaited.recorded_at) device.captures.check_outside_event(number);
    device.order.make_wait(number, awaited.clock);
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return run_on_host(stream, [=] { function(data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  return run_on_host(stream, [=] { function(stream, cudaSuccess, data); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return describe_stream(stream, flags, [](Device& device, StreamNumber number) {
    return device.order.is_blocking(number) ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return describe_stream(stream, id, [](Device&, StreamNumber number) { return number; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return describe_stream(stream, priority, [](Device&, StreamNumber) { return 0; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&](Device& device) {
    require(event != nullptr);
    *event = device.new_handle<cudaEvent_t>();
    device.events[*event].flags = flags;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api(
      [&](Device& device) { require(device.events.erase(event), cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api([&](Device& device) {
    Event& recorded = event_of(device, event);
    const StreamNumber number = device.stream_number(stream);
    if (Capture* capture = device.captures.capturing(number, "cudaEventRecord")) {
      recorded = {recorded.flags, {}, {}, CapturedPoint{capture->id, capture->fronts[number]}};
    } else {
      recorded = {recorded.flags,
                  device.order.front(number),
                  std::chrono::steady_clock::now(),
                  {},
                  recorded.polling};
    }
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api([&](Device& device) {
    device.wait_for(awaited_event(device, "cudaEventSynchronize", event).clock);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api([&](Device& device) {
    Event& awaited = awaited_event(device, "cudaEventQuery", event);
    require(device.poll(awaited.clock, awaited.polling), cudaErrorNotReady);
  });
}

// The time that the simulation took, which says nothing about a GPU.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api([&](Device& device) {
    require(milliseconds != nullptr);
    const auto time_of = [&](cudaEvent_t handle) {
      const Event& event = event_of(device, handle);
      require(event.recorded_at && (event.flags & cudaEventDisableTiming) == 0,
              cudaErrorInvalidResourceHandle);
      return *event.recorded_at;
    };
    const std::chrono::duration<float, std::milli> elapsed = time_of(end) - time_of(start);
    require_reached(device, event_of(device, end));
    require_reached(device, event_of(device, start));
    *milliseconds = elapsed.count();
  });
}
