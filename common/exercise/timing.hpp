#pragma once

#include <string>
#include <vector>

namespace warpbook {

struct PeerTiming {
  std::string name;
  double milliseconds = 0;
};

// One function's speed on the GPU. All times are medians from the same run.
struct Timing {
  std::string label;
  double n = 0;
  double bytes = 0;  // the fewest that must be read and written
  double milliseconds = 0;
  double spread = 0;  // the interquartile range, as a share of the median
  double openmp_milliseconds = 0;
  // These three are 0 for a function that works on host memory, and so makes its own transfers.
  double copy_milliseconds = 0;  // a device-to-device copy that moves as many bytes
  double upload_milliseconds = 0;
  double download_milliseconds = 0;
  std::vector<PeerTiming> peers;
  double operations = 0;  // floating-point ones, if the exercise counts them

  double gigabytes_per_second(double in_milliseconds) const {
    return bytes / in_milliseconds / 1e6;
  }
  double gigaflops(double in_milliseconds) const { return operations / in_milliseconds / 1e6; }
  double trip_milliseconds() const {
    return upload_milliseconds + milliseconds + download_milliseconds;
  }
};

}  // namespace warpbook
