// Where student code runs. warpsim always gives the marks; a GPU adds the full size and the times.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpbook {

inline constexpr int kOldestArchitecture = 75;

// What the driver and the toolkit say of this machine. Versions are CUDA's: 12080 is 12.8.
struct GpuFacts {
  int driver_version = 0;  // 0 if there is no driver
  int toolkit_version = 0;
  std::string name;      // empty if the driver found no device
  int architecture = 0;  // 90 for sm_90
  std::vector<int> toolkit_architectures;
};

struct Backend {
  int architecture = 0;     // the GPU's, or 0 for warpsim alone
  std::string description;  // which one it is, and why

  bool has_gpu() const { return architecture != 0; }
};

GpuFacts ask_the_driver();

// "12.8" for 12080.
std::string version_text(int version);

// "8.6" for 86.
std::string capability_text(int architecture);

// Why the GPU cannot be used, with the remedy, or nothing if it can.
std::optional<std::string> obstacle(const GpuFacts& facts);

// `wish` is "gpu", "sim", or empty for the GPU where one works. Throws InputError if it is "gpu"
// and none does.
Backend choose_backend(const std::string& wish);

}  // namespace warpbook
