// Copies and memsets. Each is some rows of bytes; most have one.
#include <cstring>

#include "warpsim/report/text.hpp"
#include "warpsim/runtime/device.hpp"
#include "warpsim/runtime/host_buffers.hpp"

using namespace warpsim;

namespace {

struct Shape {
  uint64_t width = 0;
  uint64_t rows = 1;
};

struct Side {
  const void* pointer = nullptr;
  uint64_t pitch = 0;

  uint64_t row(uint64_t index) const { return address_of(pointer) + index * pitch; }
};

struct Call {
  const char* function;
  std::optional<cudaStream_t> stream{};  // Given by the Async functions.
  bool is_in_graph = false;
};

// Reports and throws unless all rows lie in one allocation.
Use rows_of(Device& device, const Call& call, UseKind kind, Side side, Shape shape) {
  Use use = device.checked_use(call.function, kind, side.row(0),
                               (shape.rows - 1) * side.pitch + shape.width);
  use.bytes = {};
  for (uint64_t row = 0; row < shape.rows; ++row) {
    use.bytes.add({side.row(row), side.row(row) + shape.width});
  }
  return use;
}

void check_pageable(Device& device, const Call& call, UseKind kind, Side side, Shape shape) {
  if (device.probe_goal) return;  // Its huge copies move no bytes.
  const uint64_t bytes = (shape.rows - 1) * side.pitch + shape.width;
  const std::optional<HostOverrun> overrun = find_host_overrun(side.row(0), bytes);
  if (!overrun) return;
  const bool reads = kind == UseKind::kRead;
  const std::string where =
      overrun->room == 0
          ? concat(" is at address ", hex(side.row(0)), ", where the host has no memory")
          : concat(" runs past the end of a host buffer",
                   overrun->is_from_malloc ? " from malloc or new" : "",
                   ", which has room for at most ", bytes_text(overrun->room));
  device.report.add(
      {kind::kOutOfBounds, concat(reads ? "a read of " : "a write of ", bytes_text(bytes), where),
       host_witness(concat(reads ? "read by " : "written by ", call.function)),
       overrun->room == 0
           ? "Check whether the pointer is uninitialized, or its buffer has been freed."
           : "The size here and the size of the host buffer disagree. malloc and the copy count "
             "bytes, but new and std::vector count elements."});
  throw ApiError{cudaErrorInvalidValue};
}

// The allocation on one side of a copy, or null for pageable memory. Adds its use to `uses`.
Allocation* resolve(Device& device, const Call& call, UseKind kind, Side side, Shape shape,
                    bool must_be_on_device, std::vector<Use>& uses) {
  const bool is_pageable = device.memory.nearest(side.row(0)) == nullptr;
  if (is_pageable && side.pointer != nullptr && !must_be_on_device) {
    check_pageable(device, call, kind, side, shape);
    return nullptr;
  }
  return uses.emplace_back(rows_of(device, call, kind, side, shape)).allocation;
}

void check_direction(Device& device, const Call& call, Side side, bool said_to_be_on_host) {
  const Allocation* allocation = device.memory.holding(side.row(0));
  if (!said_to_be_on_host || allocation == nullptr || allocation->host_can_touch()) return;
  device.report.add(
      {kind::kDevicePointer,
       concat(call.function, " is told that ", allocation->description(),
              " is on the host, but it is device memory"),
       host_witness(concat("copied by ", call.function)),
       "Check whether the direction is wrong or the pointers are swapped: the destination "
       "comes first."});
  throw ApiError{cudaErrorInvalidValue};
}

// A harness names its own buffers, and judges their contents itself.
void warn_of_unset_download(Device& device, const Call& call, const Allocation& source, Side from,
                            Shape shape) {
  if (source.unset.empty() || !source.name.empty()) return;
  for (uint64_t row = 0; row < shape.rows; ++row) {
    const uint64_t start = from.row(row);
    const std::optional<uint64_t> first = source.first_unset({start, start + shape.width});
    if (!first || (source.is_padding(*first) && *first != start)) continue;
    device.report.warn(
        {kind::kUninitialized,
         concat(source.describe_byte(*first), " is copied to the host, but nothing has written it"),
         host_witness(concat("copied by ", call.function)),
         "That is harmless if the host ignores these bytes. Otherwise the grid is usually too "
         "small: round the number of blocks up, as in (n + threads - 1) / threads."});
    return;
  }
}

// Bytes that were never written stay so in a copy on the device.
void copy_row(Allocation* target, uint64_t to, const Allocation* source, uint64_t from,
              uint64_t bytes) {
  const bool tracks_both = target != nullptr && source != nullptr && !target->unset.empty() &&
                           !source->unset.empty() && !target->host_can_touch();
  void* destination = pointer_to(to);
  if (tracks_both) {
    std::memmove(&target->unset[to - target->base], &source->unset[from - source->base], bytes);
    destination = target->data + (to - target->base);
  } else if (target != nullptr) {
    destination = target->overwrite(to, bytes);
  }
  if (destination == nullptr || (source != nullptr && source->data == nullptr)) return;
  std::memmove(destination,
               source != nullptr ? source->data + (from - source->base) : pointer_to(from), bytes);
}

// Returns whether the copy is between host and device.
bool count_copy(HostCounters& host, const Allocation* target, const Allocation* source,
                uint64_t bytes) {
  const bool from_device = source != nullptr && !source->is_pinned();
  const bool to_host =
      target == nullptr || target->is_pinned() || (from_device && target->is_managed());
  ++host.copies;
  if (!to_host && target->kind == MemoryKind::kConstantVariable) {
    host.constant_upload_bytes += bytes;
  }
  if (from_device && !to_host) host.device_to_device_bytes += bytes;
  if (from_device != to_host) return false;
  (to_host ? host.device_to_host_bytes : host.host_to_device_bytes) += bytes;
  const bool is_pageable = target == nullptr || source == nullptr;
  (is_pageable ? host.pageable_copy_bytes : host.pinned_copy_bytes) += bytes;
  return true;
}

void queue_transfer(Device& device, const Call& call, cudaGraphNodeType type, Work work) {
  if (call.stream) return device.queue(*call.stream, call.function, type, std::move(work));
  work(device.stream_to_wait_for(nullptr, call.function));
}

enum class HostWait : uint8_t { kNone, kForEarlierWork, kForCopy };

// The rules of "API synchronization behavior" in the CUDA runtime's manual. Null is pageable
// memory.
HostWait host_wait(const Call& call, const Allocation* target, const Allocation* source) {
  if (call.is_in_graph) return HostWait::kNone;
  const auto is_on_host = [](const Allocation* side) { return !side || side->is_pinned(); };
  if (target == nullptr || (is_on_host(target) && is_on_host(source))) return HostWait::kForCopy;
  if (call.stream) return HostWait::kNone;
  if (target->host_can_touch()) return HostWait::kForCopy;
  if (source == nullptr) return HostWait::kForEarlierWork;  // It returns once the bytes are staged.
  return source->host_can_touch() ? HostWait::kForCopy : HostWait::kNone;
}

void run_copy(Device& device, StreamNumber stream, const Call& call, Side to, Side from,
              Shape shape, cudaMemcpyKind way) {
  const bool to_device = way == cudaMemcpyHostToDevice || way == cudaMemcpyDeviceToDevice;
  const bool from_device = way == cudaMemcpyDeviceToHost || way == cudaMemcpyDeviceToDevice;
  check_direction(device, call, to, way != cudaMemcpyDefault && !to_device);
  check_direction(device, call, from, way != cudaMemcpyDefault && !from_device);
  std::vector<Use> uses;
  Allocation* target = resolve(device, call, UseKind::kWrite, to, shape, to_device, uses);
  const Allocation* source = resolve(device, call, UseKind::kRead, from, shape, from_device, uses);

  if (source != nullptr && source->is_managed()) device.memory.notice_host_writes();
  if (source != nullptr && (target == nullptr || target->is_pinned())) {
    warn_of_unset_download(device, call, *source, from, shape);
  }
  for (uint64_t row = 0; row < shape.rows; ++row) {
    copy_row(target, to.row(row), source, from.row(row), shape.width);
  }
  const HostWait wait = host_wait(call, target, source);
  if (wait == HostWait::kForEarlierWork) device.wait_for(device.order.front(stream));
  const bool surprises = !call.stream && wait != HostWait::kForCopy;
  const Turn turn = device.submit(
      stream,
      {concat(call.function, surprises ? " (which may return before the bytes arrive)" : "")},
      std::move(uses));
  const uint64_t bytes = shape.width * shape.rows;
  const bool crosses = count_copy(device.report.host, target, source, bytes);
  if (crosses && call.stream) {
    const bool is_upload = source == nullptr || source->is_pinned();
    device.traffic.copy(turn, bytes, is_upload, device.order.front(stream));
  }
  if (wait == HostWait::kForCopy) device.wait_for(device.order.front(stream));
}

void copy(Device& device, Call call, Side to, Side from, Shape shape, cudaMemcpyKind way) {
  require(static_cast<unsigned>(way) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (shape.width == 0 || shape.rows == 0) return;
  call.is_in_graph = call.stream && device.captures.status(device.stream_number(*call.stream)) !=
                                        cudaStreamCaptureStatusNone;
  queue_transfer(device, call, cudaGraphNodeTypeMemcpy, [=, &device](StreamNumber stream) {
    run_copy(device, stream, call, to, from, shape, way);
  });
}

cudaError_t copy_rows(const Call& call, Side to, Side from, Shape shape, cudaMemcpyKind way) {
  return api([&](Device& device) {
    require(shape.width <= to.pitch && shape.width <= from.pitch, cudaErrorInvalidPitchValue);
    copy(device, call, to, from, shape, way);
  });
}

void run_fill(Device& device, StreamNumber stream, const Call& call, Side to, int value,
              Shape shape) {
  const Use use = rows_of(device, call, UseKind::kWrite, to, shape);
  for (const Interval run : use.bytes.runs()) {
    std::byte* bytes = use.allocation->overwrite(run.begin, run.end - run.begin);
    if (bytes != nullptr) std::memset(bytes, value, run.end - run.begin);
  }
  device.report.host.memset_bytes += shape.width * shape.rows;
  device.submit(stream, {call.function}, {use});
  if (!call.stream && use.allocation->host_can_touch()) device.wait_for(device.order.front(stream));
}

cudaError_t fill(const Call& call, Side to, int value, Shape shape) {
  return api([&](Device& device) {
    if (shape.width == 0 || shape.rows == 0) return;
    require(shape.width <= to.pitch);
    queue_transfer(device, call, cudaGraphNodeTypeMemset, [=, &device](StreamNumber stream) {
      run_fill(device, stream, call, to, value, shape);
    });
  });
}

Allocation& variable(Device& device, const char* function, const void* symbol) {
  Allocation* allocation = device.modules.variable(symbol);
  if (allocation != nullptr) return *allocation;
  device.report.add({kind::kHostPointer,
                     concat(function, " is given something that is not a device variable"),
                     host_witness(concat("passed to ", function)),
                     "Pass the __constant__ or __device__ variable itself: no &, no quotes and no "
                     "offset."});
  throw ApiError{cudaErrorInvalidSymbol};
}

cudaError_t copy_to_symbol(const Call& call, const void* symbol, const void* from, size_t bytes,
                           size_t offset, cudaMemcpyKind way) {
  return api([&](Device& device) {
    const void* to = pointer_to(variable(device, call.function, symbol).base + offset);
    copy(device, call, {to}, {from}, {bytes}, way);
  });
}

cudaError_t copy_from_symbol(const Call& call, void* to, const void* symbol, size_t bytes,
                             size_t offset, cudaMemcpyKind way) {
  return api([&](Device& device) {
    const void* from = pointer_to(variable(device, call.function, symbol).base + offset);
    copy(device, call, {to}, {from}, {bytes}, way);
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind way) {
  return copy_rows({__func__}, {to, bytes}, {from, bytes}, {bytes}, way);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind way,
                            cudaStream_t stream) {
  return copy_rows({__func__, stream}, {to, bytes}, {from, bytes}, {bytes}, way);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t rows, cudaMemcpyKind way) {
  return copy_rows({__func__}, {to, to_pitch}, {from, from_pitch}, {width, rows}, way);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t rows, cudaMemcpyKind way, cudaStream_t stream) {
  return copy_rows({__func__, stream}, {to, to_pitch}, {from, from_pitch}, {width, rows}, way);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind way) {
  return copy_to_symbol({__func__}, symbol, from, bytes, offset, way);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind way, cudaStream_t stream) {
  return copy_to_symbol({__func__, stream}, symbol, from, bytes, offset, way);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind way) {
  return copy_from_symbol({__func__}, to, symbol, bytes, offset, way);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind way, cudaStream_t stream) {
  return copy_from_symbol({__func__, stream}, to, symbol, bytes, offset, way);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api([&](Device& device) {
    require(pointer != nullptr);
    *pointer = pointer_to(variable(device, "cudaGetSymbolAddress", symbol).base);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api([&](Device& device) {
    require(bytes != nullptr);
    *bytes = variable(device, "cudaGetSymbolSize", symbol).size;
  });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill({__func__}, {to, bytes}, value, {bytes});
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill({__func__, stream}, {to, bytes}, value, {bytes});
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t rows) {
  return fill({__func__}, {to, pitch}, value, {width, rows});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t rows,
                              cudaStream_t stream) {
  return fill({__func__, stream}, {to, pitch}, value, {width, rows});
}
