// Prints the table of constants for this machine's GPU, from which warpsim estimates times.
// warpsim/model/gpu.hpp says what each one means.
#include <cstdio>
#include <exception>

#include "calibrate/host.cuh"
#include "calibrate/memory.cuh"
#include "calibrate/meter.cuh"
#include "calibrate/operations.cuh"
#include "calibrate/tensor_cores.cuh"

namespace warpbook::calibrate {
namespace {

void print_limits(const cudaDeviceProp& gpu) {
  std::printf("{\n  \"name\": \"%s\"", gpu.name);
  const auto record = [](const char* name, size_t value) {
    std::printf(",\n  \"%s\": %zu", name, value);
  };
  record("architecture", 10 * gpu.major + gpu.minor);
  record("multiprocessors", gpu.multiProcessorCount);
  record("most_warps", gpu.maxThreadsPerMultiProcessor / kLanes);
  record("most_blocks", gpu.maxBlocksPerMultiProcessor);
  record("registers", gpu.regsPerMultiprocessor);
  record("shared_bytes", gpu.sharedMemPerMultiprocessor);
  record("reserved_shared_bytes", gpu.reservedSharedMemPerBlock);
  record("l2_bytes", gpu.l2CacheSize);
}

}  // namespace
}  // namespace warpbook::calibrate

int main() try {
  namespace calibrate = warpbook::calibrate;
  calibrate::Meter meter;
  calibrate::print_limits(meter.gpu);
  calibrate::measure_launches(meter);
  calibrate::measure_host_calls(meter);
  calibrate::measure_arithmetic(meter);
  calibrate::measure_cooperation(meter);
  calibrate::measure_tensor_cores(meter);
  calibrate::measure_on_chip_memory(meter);
  calibrate::measure_global_memory(meter);
  calibrate::measure_global_atomics(meter);
  std::printf("\n}\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "The GPU could not be measured: %s\n", error.what());
  return 1;
}
