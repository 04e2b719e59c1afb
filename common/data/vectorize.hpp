// For loops on the host that use OpenMP's threads and SIMD.
#pragma once

#include <cstddef>

namespace warpbook {

// Below this many values, waking OpenMP's threads takes longer than the work.
inline constexpr size_t kWorthThreads = size_t{1} << 18;

}  // namespace warpbook

// Put before a baseline function. It is then compiled for several widths of vector, and the program
// picks the best for the processor that it finds itself on.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORIZED
#endif
