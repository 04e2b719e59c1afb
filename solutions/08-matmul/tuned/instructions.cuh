// The PTX instructions of exercise 6. Unlike those of the plain answer, these take the 32-bit
// addresses that shared memory uses, so that the loop needs no 64-bit arithmetic for them.
#pragma once

#include <cstdint>

namespace {

/// Starts to copy 16 bytes from global to shared memory. Both addresses are multiples of 16.
__device__ void start_copy(uint32_t address, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
}

/// Makes one group of the copies that this thread has started since its last commit.
__device__ void commit_copies() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

/// Waits until all of this thread's groups are complete, except for the newest kPending.
template <int kPending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

/// Loads four 8 x 8 matrices. Lanes 8q to 8q + 7 pass the rows of the one that goes into to[q].
template <bool kTransposed>
__device__ void load_matrices(uint32_t (&to)[4], uint32_t address) {
  if constexpr (kTransposed) {  // NOLINT(bugprone-branch-clone): only one has .trans
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
  }
}

/// sum += a * b, where b_upper holds b's rows 0 to 7, and b_lower its rows 8 to 15.
__device__ void multiply_add(float (&sum)[4], const uint32_t (&a)[4], uint32_t b_upper,
                             uint32_t b_lower) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_upper), "r"(b_lower));
}

}  // namespace
