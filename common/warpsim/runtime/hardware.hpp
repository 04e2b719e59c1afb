// The simulated GPU: compute capability 7.5, with few multiprocessors so that grids stay small.
#pragma once

#include <cstdint>

#include "warpsim/exec/launch.hpp"

namespace warpsim::hardware {

constexpr int kUsualCapability = 75;
constexpr int kLatestCapability = 80;  // For programs that were compiled for it. The limits stay.
constexpr int kMultiprocessors = 8;
constexpr int kThreadsPerBlock = kMaxBlockThreads;
constexpr int kThreadsPerMultiprocessor = 1024;
constexpr int kBlocksPerMultiprocessor = 16;
constexpr int kRegistersPerMultiprocessor = 64 * 1024;
constexpr int kSharedBytesPerBlock = 48 * 1024;
constexpr int kSharedBytesPerMultiprocessor = 64 * 1024;
constexpr int kConstantBytes = 64 * 1024;
constexpr int kPitchAlignment = 512;
constexpr Dim3 kLargestBlock{1024, 1024, 64};
constexpr Dim3 kLargestGrid{INT32_MAX, 65535, 65535};

}  // namespace warpsim::hardware
