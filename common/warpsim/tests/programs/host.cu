// What host code gets wrong: pointers, sizes, launches, streams and graphs. See scenarios.cuh.
#include <atomic>

#include "scenarios.cuh"

constexpr int kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void fill(int* y, int value) {
  y[threadIdx.x] = value;  // the write in fill
}

__global__ void add(const int* x, int* y) {
  y[threadIdx.x] += x[threadIdx.x];  // the sum in add
}

void host_array_to_kernel(bool faulty) {
  std::vector<int> on_host(kCount);
  const Buffer<int> on_device(kCount);
  fill<<<1, kCount>>>(faulty ? on_host.data() : on_device, 1);
  cudaDeviceSynchronize();
}

void null_to_kernel(bool faulty) {
  const Buffer<int> y(kCount);
  fill<<<1, kCount>>>(faulty ? nullptr : static_cast<int*>(y), 1);
}

void host_reads_device(bool faulty) {
  const Buffer<int> y(kCount, 7);
  EXPECT((faulty ? y[3] : y.at(3)) == 7);  // host-reads-device
}

void copy_backwards(bool faulty) {
  std::vector<int> values(kCount);
  const Buffer<int> y(kCount, 7);
  const cudaMemcpyKind way = faulty ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  cudaMemcpy(values.data(), y, kBytes, way);  // copy-backwards
  EXPECT(faulty || values[0] == 7);
}

void allocates_elements(bool faulty) {
  const std::vector<int> values(kCount);
  int* d_values = nullptr;
  cudaMalloc(&d_values, faulty ? kCount : kBytes);
  cudaMemcpy(d_values, values.data(), kBytes, cudaMemcpyHostToDevice);  // allocates-elements
  cudaFree(d_values);
}

__constant__ int table[kCount];
void symbol_with_offset(bool faulty) {
  const int value = 1;
  const void* symbol = faulty ? table + 1 : table;
  cudaMemcpyToSymbol(symbol, &value, sizeof value, faulty ? 0 : sizeof value);  // symbol-offset
}

void frees_padded(bool faulty) {
  int* padded = nullptr;
  cudaMalloc(&padded, kBytes);
  cudaFree(faulty ? padded + 1 : padded);  // frees-padded
  if (faulty) cudaFree(padded);
}

void frees_twice(bool faulty) {
  int* y = nullptr;
  cudaMalloc(&y, kBytes);
  cudaFree(y);              // frees-twice, other
  if (faulty) cudaFree(y);  // frees-twice
}

void never_frees(bool faulty) {
  int* y = nullptr;
  cudaMalloc(&y, kBytes);  // never-frees
  if (!faulty) cudaFree(y);
}

void downloads_unset(bool faulty) {
  const Buffer<int> y(kCount);
  std::vector<int> values(kCount);
  fill<<<1, faulty ? kCount - 1 : kCount>>>(y, 1);
  cudaMemcpy(values.data(), y, kBytes, cudaMemcpyDeviceToHost);  // downloads-unset
}

void block_too_large(bool faulty) {
  const Buffer<int> y(2048);
  fill<<<1, faulty ? 2048 : 1024>>>(y, 1);  // block-too-large
}

void grid_rounded_to_zero(bool faulty) {
  const Buffer<int> y(256);
  fill<<<(faulty ? kCount : kCount + 255) / 256, 256>>>(y, 1);  // grid-rounded-to-zero
}

struct Stream {
  Stream() { cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking); }
  ~Stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }

  void wait_for(cudaStream_t other) const {
    cudaEvent_t event = nullptr;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(handle, event);
    cudaEventDestroy(event);
  }

  cudaStream_t handle = nullptr;
};

void stream_destroyed(bool faulty) {
  const Buffer<int> y(kCount, 0);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  if (faulty) cudaStreamDestroy(stream);
  fill<<<1, kCount, 0, stream>>>(y, 1);  // stream-destroyed
  if (!faulty) cudaStreamDestroy(stream);
  EXPECT(faulty || y.last() == 1);
}

void streams_unordered(bool faulty) {
  const Stream first;
  const Stream second;
  const Buffer<int> x(kCount, 0);
  const Buffer<int> y(kCount, 1);
  if (faulty) second.wait_for(first);  // Too early to cover the kernel.
  fill<<<1, kCount, 0, first>>>(x, 2);
  if (!faulty) second.wait_for(first);
  add<<<1, kCount, 0, second>>>(x, y);
  EXPECT(faulty || y.last() == 3);
}

void memset_on_default_stream(bool faulty) {
  const Stream stream;
  const Buffer<int> x(kCount, 1);
  const Buffer<int> y(kCount, 1);
  cudaMemsetAsync(y, 0, kBytes, faulty ? nullptr : stream.handle);  // default-stream-memset
  add<<<1, kCount, 0, stream>>>(x, y);
  EXPECT(faulty || y.last() == 1);
}

void frees_on_other_stream(bool faulty) {
  const Stream first;
  const Stream second;
  int* scratch = nullptr;
  cudaMallocAsync(&scratch, kBytes, first);
  second.wait_for(first);
  fill<<<1, kCount, 0, second>>>(scratch, 1);
  if (!faulty) first.wait_for(second);
  cudaFreeAsync(scratch, first);  // frees-on-other-stream
}

void reads_managed_early(bool faulty) {
  int* y = nullptr;
  cudaMallocManaged(&y, kBytes);
  fill<<<1, kCount>>>(y, 1);
  if (!faulty) cudaDeviceSynchronize();
  const int first = y[0];  // reads-managed-early
  EXPECT(faulty || first == 1);
  cudaFree(y);
}

void refills_pinned_early(bool faulty) {
  const Stream stream;
  const Buffer<int> y(2 * kCount);
  int* staging = nullptr;
  cudaMallocHost(&staging, kBytes);
  for (int chunk = 0; chunk < 2; ++chunk) {
    for (int i = 0; i < kCount; ++i) staging[i] = chunk;  // refills-pinned-early
    int* const to = y + chunk * kCount;
    cudaMemcpyAsync(to, staging, kBytes, cudaMemcpyDefault, stream);  // refills-pinned-early, other
    if (!faulty) cudaStreamSynchronize(stream);
  }
  EXPECT(faulty || y.at(0) == 0);
  cudaFreeHost(staging);
}

struct Pinned {
  Pinned() { cudaMallocHost(&values, kBytes); }
  ~Pinned() { cudaFreeHost(values); }
  operator int*() const { return values; }

  int* values = nullptr;
};

// A copy from pinned memory has arrived when cudaMemcpy returns. One from pageable memory need not.
void pageable_upload(bool faulty) {
  const Stream stream;
  const Pinned pinned;
  std::vector<int> pageable(kCount);
  int* const values = faulty ? pageable.data() : pinned;
  const Buffer<int> x(kCount);
  const Buffer<int> y(kCount, 1);
  for (int i = 0; i < kCount; ++i) values[i] = 2;
  cudaMemcpy(x, values, kBytes, cudaMemcpyHostToDevice);  // pageable-upload
  add<<<1, kCount, 0, stream>>>(x, y);
  EXPECT(faulty || y.last() == 3);
}

// Which copies make the host wait for the kernel before them: the clean form does all that do.
template <int kFaultyCopy>
void copy_as_wait(bool faulty) {
  const Pinned y, pinned, more_pinned;
  std::vector<int> pageable(kCount);
  const Buffer<int> d_from(kCount, 1), d_to(kCount, 1);
  const struct {
    int *to, *from;
    bool is_async;
  } copies[] = {{d_to, d_from, false},           {d_to, pageable.data(), true},
                {pinned, d_from, true},          {d_to, pageable.data(), false},
                {d_to, pinned, false},           {pinned, d_from, false},
                {pageable.data(), d_from, true}, {more_pinned, pinned, true},
                {pinned, pageable.data(), true}};
  for (size_t i = faulty ? kFaultyCopy : 3; i < std::size(copies); ++i) {
    const auto [to, from, is_async] = copies[i];
    fill<<<1, kCount>>>(y, i);
    is_async ? cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDefault)
             : cudaMemcpy(to, from, kBytes, cudaMemcpyDefault);
    const int first = y[0];  // the read after the copy
    EXPECT(faulty || first == i);
  }
}

void memset_as_wait(bool faulty) {
  const Pinned y, pinned;
  const Buffer<int> on_device(kCount);
  fill<<<1, kCount>>>(y, 1);
  cudaMemset(faulty ? on_device : static_cast<int*>(pinned), 0, kBytes);
  const int first = y[0];  // memset-is-no-wait
  EXPECT(faulty || first == 1);
}

template <bool kAsksEvent>
void query_ignored(bool faulty) {
  const Stream stream;
  const Pinned y;
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  const auto query = [&] { return kAsksEvent ? cudaEventQuery(event) : cudaStreamQuery(stream); };
  for (int round = 0; round < 5; ++round) {
    fill<<<1, kCount, 0, stream>>>(y, round);
    cudaEventRecord(event, stream);
    if (faulty) {
      query();
    } else if (round % 2 == 0) {
      while (query() == cudaErrorNotReady) continue;
    } else if (query() != cudaSuccess) {
      cudaStreamSynchronize(stream);
    }
    const int first = y[0];  // the read after the query
    EXPECT(faulty || (first == round && query() == cudaSuccess));
  }
  cudaEventDestroy(event);
}

void time_too_early(bool faulty) {
  const Buffer<int> y(kCount);
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  cudaEventRecord(events[0]);
  fill<<<1, kCount>>>(y, 1);
  cudaEventRecord(events[1]);
  if (!faulty) cudaEventSynchronize(events[1]);
  float time = -1;
  cudaEventElapsedTime(&time, events[0], events[1]);  // time-too-early
  EXPECT(faulty || time >= 0);
}

void pool_buffer_freed(bool faulty) {
  const Stream stream;
  int* scratch = nullptr;
  cudaMallocAsync(&scratch, kBytes, stream);
  fill<<<1, kCount, 0, stream>>>(scratch, 1);
  if (!faulty) cudaStreamSynchronize(stream);
  cudaFree(scratch);  // pool-buffer-freed
}

// A thread's own default stream is ordered with the legacy one, but not with other streams.
void per_thread_stream(bool faulty) {
  cudaStream_t blocking = nullptr;
  cudaStreamCreate(&blocking);
  const Buffer<int> x(kCount, 0);
  const Buffer<int> y(kCount, 1);
  fill<<<1, kCount, 0, cudaStreamPerThread>>>(x, 2);
  add<<<1, kCount, 0, faulty ? blocking : cudaStreamLegacy>>>(x, y);
  cudaStreamDestroy(blocking);
  EXPECT(faulty || y.last() == 3);
}

void double_first(void* values) {
  *static_cast<int*>(values) *= 2;  // host-function-early
}

void host_function_early(bool faulty) {
  const Stream first;
  const Stream second;
  const Pinned y;
  fill<<<1, kCount, 0, first>>>(y, 2);
  cudaLaunchHostFunc(faulty ? second : first, double_first, y);
  cudaDeviceSynchronize();
  EXPECT(faulty || y[0] == 4);
}

void host_function_calls_cuda(bool faulty) {
  const auto call_cuda = [](void*) {
    cudaStreamQuery(nullptr);  // host-function-calls-cuda
  };
  if (faulty) cudaLaunchHostFunc(nullptr, call_cuda, nullptr);
}

// Both forms are valid, but warpsim cannot be sure of the one that waits for a signal.
void host_function_signals(bool faulty) {
  const Pinned y;
  static std::atomic<bool> done;
  done = false;
  fill<<<1, kCount>>>(y, 2);
  cudaLaunchHostFunc(
      nullptr, [](void*) { done = true; }, nullptr);
  if (!faulty) cudaStreamSynchronize(nullptr);
  while (!done) continue;
  EXPECT(y[0] == 2);  // host-function-signals
}

// The second is large enough for malloc to give it a mapping of its own.
template <size_t kSize, size_t kStart>
void host_buffer_short(bool faulty) {
  const Buffer<char> on_device(2 * kSize);
  cudaMemset(on_device, 1, 2 * kSize);
  std::vector<char> on_host(kSize);
  const size_t bytes = kSize - kStart + (faulty ? kSize / 8 : 0);
  cudaMemcpy(&on_host[kStart], on_device, bytes, cudaMemcpyDefault);  // the copy to the host buffer
  EXPECT(faulty || on_host.back() == 1);
}

// Captures what `queue_work` queues, and launches that twice.
void run_as_graph(cudaStream_t stream, const auto& queue_work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);  // the capture
  queue_work();
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) return;  // the end of the capture
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  for (int round = 0; round < 2; ++round) cudaGraphLaunch(executable, stream);  // the graph launch
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
}

void graph_lacks_edge(bool faulty) {
  const Stream main_stream;
  const Stream side;
  const Buffer<int> x(kCount, 0);
  const Buffer<int> y(kCount, 1);
  run_as_graph(main_stream, [&] {
    side.wait_for(main_stream);
    fill<<<1, kCount, 0, side>>>(x, 2);
    if (!faulty) main_stream.wait_for(side);
    add<<<1, kCount, 0, main_stream>>>(x, y);
    main_stream.wait_for(side);
  });
  EXPECT(faulty || y.last() == 5);
}

void graph_unjoined(bool faulty) {
  const Stream main_stream;
  const Stream side;
  const Buffer<int> y(kCount, 0);
  run_as_graph(main_stream, [&] {
    side.wait_for(main_stream);
    fill<<<1, kCount, 0, side>>>(y, 2);
    if (!faulty) main_stream.wait_for(side);
  });
  EXPECT(y.last() == (faulty ? 0 : 2));
}

void capture_waits(bool faulty) {
  const Stream stream;
  const Buffer<int> y(kCount, 0);
  run_as_graph(stream, [&] {
    fill<<<1, kCount, 0, stream>>>(y, 2);
    if (faulty) cudaStreamSynchronize(stream);  // capture-waits
  });
  EXPECT(y.last() == (faulty ? 0 : 2));
}

enum class Slip { kNotCleared, kNotFreed };

template <Slip kSlip>
void graph_scratch(bool faulty) {
  const Stream stream;
  const Buffer<int> y(kCount, 1);
  int* scratch = nullptr;
  run_as_graph(stream, [&] {
    cudaMallocAsync(&scratch, kBytes, stream);
    if (!faulty || kSlip != Slip::kNotCleared) fill<<<1, kCount, 0, stream>>>(scratch, 2);
    add<<<1, kCount, 0, stream>>>(scratch, y);
    if (!faulty || kSlip != Slip::kNotFreed) cudaFreeAsync(scratch, stream);
  });
  if (faulty && kSlip == Slip::kNotFreed) cudaFree(scratch);
  EXPECT(faulty || y.last() == 5);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"host-array-to-kernel", host_array_to_kernel},
                       {"null-to-kernel", null_to_kernel},
                       {"host-reads-device", host_reads_device},
                       {"copy-backwards", copy_backwards},
                       {"allocates-elements", allocates_elements},
                       {"symbol-offset", symbol_with_offset},
                       {"frees-padded", frees_padded},
                       {"frees-twice", frees_twice},
                       {"never-frees", never_frees},
                       {"downloads-unset", downloads_unset},
                       {"block-too-large", block_too_large},
                       {"grid-rounded-to-zero", grid_rounded_to_zero},
                       {"stream-destroyed", stream_destroyed},
                       {"streams-unordered", streams_unordered},
                       {"default-stream-memset", memset_on_default_stream},
                       {"frees-on-other-stream", frees_on_other_stream},
                       {"reads-managed-early", reads_managed_early},
                       {"refills-pinned-early", refills_pinned_early},
                       {"pageable-upload", pageable_upload},
                       {"device-copy-is-no-wait", copy_as_wait<0>},
                       {"async-upload-is-no-wait", copy_as_wait<1>},
                       {"async-download-is-no-wait", copy_as_wait<2>},
                       {"memset-is-no-wait", memset_as_wait},
                       {"stream-query-ignored", query_ignored<false>},
                       {"event-query-ignored", query_ignored<true>},
                       {"time-too-early", time_too_early},
                       {"pool-buffer-freed", pool_buffer_freed},
                       {"per-thread-stream", per_thread_stream},
                       {"host-function-early", host_function_early},
                       {"host-function-calls-cuda", host_function_calls_cuda},
                       {"host-function-signals", host_function_signals},
                       {"host-buffer-short", host_buffer_short<800, 3>},
                       {"large-host-buffer-short", host_buffer_short<1 << 20, 0>},
                       {"graph-lacks-edge", graph_lacks_edge},
                       {"graph-unjoined", graph_unjoined},
                       {"capture-waits", capture_waits},
                       {"graph-scratch-unset", graph_scratch<Slip::kNotCleared>},
                       {"graph-scratch-kept", graph_scratch<Slip::kNotFreed>}});
}
