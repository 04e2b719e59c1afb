#include "course/backend.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "course/lab.hpp"
#include "system/process.hpp"

namespace warpbook {
namespace {

std::vector<int> toolkit_architectures() {
  std::istringstream listed(run_process({.arguments = {toolkit().nvcc, "--list-gpu-code"}}).output);
  std::vector<int> all;
  for (std::string word; listed >> word;) {
    if (word.starts_with("sm_")) all.push_back(std::stoi(word.substr(3)));
  }
  return all;
}

}  // namespace

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// The driver is loaded by hand, because the judge must also start on a machine that has none.
GpuFacts ask_the_driver() {
  GpuFacts facts;
  facts.toolkit_version = toolkit().version;
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return facts;
#define DRIVER(function) reinterpret_cast<decltype(&(function))>(dlsym(driver, #function))
  DRIVER(cuDriverGetVersion)(&facts.driver_version);
  CUdevice device = 0;
  if (DRIVER(cuInit)(0) != CUDA_SUCCESS || DRIVER(cuDeviceGet)(&device, 0) != CUDA_SUCCESS) {
    return facts;
  }
  std::array<char, 256> name{};
  int major = 0;
  int minor = 0;
  DRIVER(cuDeviceGetName)(name.data(), name.size(), device);
  DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
#undef DRIVER
  facts.name = name.data();
  facts.architecture = 10 * major + minor;
  facts.toolkit_architectures = toolkit_architectures();
  return facts;
}

std::string capability_text(int architecture) {
  return fmt::format("{}.{}", architecture / 10, architecture % 10);
}

std::optional<std::string> obstacle(const GpuFacts& facts) {
  if (facts.driver_version == 0) return "no NVIDIA driver is installed";
  if (facts.name.empty()) return "the NVIDIA driver finds no GPU";
  // Native code runs on any driver of the toolkit's major version, so the minor one may lag.
  if (facts.driver_version / 1000 < facts.toolkit_version / 1000) {
    return fmt::format(
        "the driver supports CUDA {}, which is too old for nvcc {}. Update the NVIDIA driver, or "
        "install CUDA {} and give NVCC=/path/to/its/nvcc",
        version_text(facts.driver_version), version_text(facts.toolkit_version),
        version_text(facts.driver_version));
  }
  if (facts.architecture < kOldestArchitecture) {
    return fmt::format("the {} is sm_{}, and the labs need sm_{} or later", facts.name,
                       facts.architecture, kOldestArchitecture);
  }
  const std::vector<int>& known = facts.toolkit_architectures;
  if (std::find(known.begin(), known.end(), facts.architecture) == known.end()) {
    return fmt::format("nvcc {} cannot compile for the {} (sm_{}). Install a newer CUDA Toolkit",
                       version_text(facts.toolkit_version), facts.name, facts.architecture);
  }
  return std::nullopt;
}

Backend choose_backend(const std::string& wish) {
  if (wish == "sim") return {0, "warpsim, as BACKEND=sim asks"};
  if (!wish.empty() && wish != "gpu") {
    throw InputError(fmt::format("BACKEND is '{}', but must be gpu or sim", wish));
  }
  const GpuFacts facts = ask_the_driver();
  if (const std::optional<std::string> cause = obstacle(facts)) {
    if (wish == "gpu") throw InputError(fmt::format("BACKEND=gpu cannot work: {}", *cause));
    return {0, fmt::format("warpsim, because {}", *cause)};
  }
  return {facts.architecture, fmt::format("the {} (sm_{})", facts.name, facts.architecture)};
}

}  // namespace warpbook
