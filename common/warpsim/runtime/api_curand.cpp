// cuRAND's host API. A device generator is served by the real library's host generator, which gives
// the same numbers and needs no GPU.
#include <dlfcn.h>

#include <cstring>

#include "warpsim/report/text.hpp"
#include "warpsim/runtime/device.hpp"

#pragma GCC visibility push(default)
#include <curand.h>
#pragma GCC visibility pop

using namespace warpsim;

// The function of this name in libcurand.
#define WARPSIM_REAL(name) (reinterpret_cast<decltype(name)*>(dlsym(RTLD_NEXT, #name)))

namespace {

// The stream of each generator that the program takes to be on the device.
std::map<curandGenerator_t, cudaStream_t>& device_generators() {
  static auto& streams = *new std::map<curandGenerator_t, cudaStream_t>;
  return streams;
}

void deliver(Device& device, StreamNumber stream, const char* name, uint64_t address,
             uint64_t bytes, size_t value_bytes, const void* values) {
  const Use use = device.checked_use(name, UseKind::kWrite, address, bytes);
  if (address % value_bytes != 0) {
    device.report.add({kind::kMisaligned,
                       concat(name, " is to write ", value_bytes, "-byte values from ",
                              use.allocation->describe_byte(address)),
                       host_witness(concat("written by ", name)),
                       "Start at the first aligned address, and fill the bytes before it apart."});
    throw ApiError{cudaErrorMisalignedAddress};
  }
  std::byte* data = use.allocation->overwrite(address, bytes);
  if (data != nullptr && values != nullptr) std::memcpy(data, values, bytes);
  device.report.host.curand_bytes += bytes;
  device.submit(stream, {name}, {use});
}

// The numbers are made at the call, so a graph gives the same ones at each launch.
template <typename Value, typename... Parameters>
curandStatus_t generate(const char* name, curandGenerator_t generator, Value* output, size_t count,
                        Parameters... parameters) {
  const auto real =
      reinterpret_cast<curandStatus_t (*)(curandGenerator_t, Value*, size_t, Parameters...)>(
          dlsym(RTLD_NEXT, name));
  curandStatus_t status = CURAND_STATUS_SUCCESS;
  const cudaError_t code = api([&](Device& device) {
    const auto entry = device_generators().find(generator);
    if (entry == device_generators().end() || count == 0) {
      status = real(generator, output, count, parameters...);
      return;
    }
    const Allocation* target = device.memory.holding(address_of(output));
    const bool fits = target != nullptr && count <= target->size / sizeof(Value);
    const bool is_kept = fits && (target->data != nullptr || !device.probe_goal);
    std::vector<Value> values(is_kept ? count : 0);
    if (is_kept) status = real(generator, values.data(), count, parameters...);
    if (status != CURAND_STATUS_SUCCESS) return;
    device.queue(entry->second, name, cudaGraphNodeTypeKernel,
                 [=, &device, values = std::move(values)](StreamNumber stream) {
                   deliver(device, stream, name, address_of(output), count * sizeof(Value),
                           sizeof(Value), values.data());
                 });
  });
  return code == cudaSuccess ? status : CURAND_STATUS_LAUNCH_FAILURE;
}

}  // namespace

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return WARPSIM_REAL(curandCreateGeneratorHost)(generator, type);
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  const curandStatus_t status = curandCreateGeneratorHost(generator, type);
  if (status == CURAND_STATUS_SUCCESS) {
    with_device([&](Device&) { device_generators()[*generator] = nullptr; });
  }
  return status;
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  with_device([&](Device&) { device_generators().erase(generator); });
  return WARPSIM_REAL(curandDestroyGenerator)(generator);
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  with_device([&](Device&) {
    if (device_generators().contains(generator)) device_generators()[generator] = stream;
  });
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return WARPSIM_REAL(curandSetPseudoRandomGeneratorSeed)(generator, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return WARPSIM_REAL(curandSetGeneratorOffset)(generator, offset);
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
  return WARPSIM_REAL(curandSetGeneratorOrdering)(generator, order);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned dimensions) {
  return WARPSIM_REAL(curandSetQuasiRandomGeneratorDimensions)(generator, dimensions);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return WARPSIM_REAL(curandGenerateSeeds)(generator);
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t count) {
  return generate(__func__, generator, output, count);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* output,
                                      size_t count) {
  return generate(__func__, generator, output, count);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t count) {
  return generate(__func__, generator, output, count);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output,
                                           size_t count) {
  return generate(__func__, generator, output, count);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t count,
                                    float mean, float deviation) {
  return generate(__func__, generator, output, count, mean, deviation);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t count,
                                          double mean, double deviation) {
  return generate(__func__, generator, output, count, mean, deviation);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t count,
                                       float mean, float deviation) {
  return generate(__func__, generator, output, count, mean, deviation);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output,
                                             size_t count, double mean, double deviation) {
  return generate(__func__, generator, output, count, mean, deviation);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t count,
                                     double mean) {
  return generate(__func__, generator, output, count, mean);
}
