// Given to you, for exercise 6: small tools of the kind that make the tuned version fast. You can
// earn full marks without them. Read them later, if you want more speed.
#pragma once

#include <cstdint>

#include "collectives.cuh"
#include "device/check.hpp"

namespace ans {

// How many thread blocks of kThreads a multiprocessor can hold. As the second argument of
// __launch_bounds__, it makes the compiler use few enough registers for that many.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
constexpr unsigned kMostResident = 2048 / kThreads;
#else
constexpr unsigned kMostResident = 1024 / kThreads;  // Every GPU holds at least this many.
#endif

inline size_t shared_bytes_per_multiprocessor() {
  int device = 0;
  int bytes = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device));
  return bytes;
}

// Asks for the 128 bytes around `address` to be brought into the L2 cache, and does not wait.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

// Returns byte k of `four`. This takes one instruction, while a shift and a mask take two.
__device__ inline uint32_t byte_of(uint32_t four, int k) {
  return __byte_perm(four, 0, 0x4440 + k);
}

// The same as warp_index(), but a whole warp must call it. The shuffle proves to the compiler that
// all lanes have the same value. The compiler then knows that a branch on that value never makes
// the warp diverge, and it leaves out its checks for divergence.
__device__ inline unsigned uniform_warp_index() {
  return __shfl_sync(kAllLanes, warp_index(), 0);
}

// The 32-bit address that loads and stores in shared memory use. An ordinary pointer has 64 bits
// and may point to any memory. When a loop changes and compares such a pointer, the compiler often
// no longer knows that it points to shared memory. Every step then needs more instructions.
template <class T>
struct SharedPointer {
  static constexpr int kSize = sizeof(T);
  uint32_t address;

  SharedPointer() = default;
  __device__ explicit SharedPointer(const void* shared)
      : address(__cvta_generic_to_shared(shared)) {}

  __device__ T& operator[](int i) const {
    return *static_cast<T*>(__cvta_shared_to_generic(address + i * kSize));
  }
  __device__ void operator+=(int count) { address += count * kSize; }
  __device__ int operator-(SharedPointer other) const {
    return static_cast<int>(address - other.address) / kSize;
  }
};

// A whole warp calls this, for the first half of a row in exercise 4. Each lane whose state is
// above `highest` appends the state's low word at `cursor`, in lane order. Returns the rest of the
// state. It is written in PTX so that the ballot, the store and the shift share one comparison.
// nvcc would make two comparisons. It is safe to write `emitters` early, because in PTX every
// operand has its own register.
__device__ inline uint32_t emit_if_above(uint32_t state, uint32_t highest,
                                         SharedPointer<uint16_t>& cursor) {
  const uint32_t lower_lanes = (1u << lane_index()) - 1;
  uint32_t emitters;
  uint32_t rest;
  asm volatile(
      "{ .reg .pred emits; .reg .b32 at;\n"
      "  setp.gt.u32 emits, %2, %3;\n"
      "  vote.sync.ballot.b32 %0, emits, -1;\n"
      "  and.b32 at, %0, %4;\n"
      "  popc.b32 at, at;\n"
      "  mad.lo.u32 at, at, 2, %5;\n"
      "  @emits st.shared.u16 [at], %2;\n"
      "  selp.b32 at, 16, 0, emits;\n"
      "  shr.u32 %1, %2, at; }"
      : "=r"(emitters), "=r"(rest)
      : "r"(state), "r"(highest), "r"(lower_lanes), "r"(cursor.address)
      : "memory");
  cursor += __popc(emitters);
  return rest;
}

}  // namespace ans
