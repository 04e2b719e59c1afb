// What ordinary code uses from compute capability 8.0, which it is compiled for. The expected
// values follow the PTX ISA. To confirm them on a GPU of 8.0 or later, run the program there: it
// prints "ok". With an argument, it gives a reduction a wrong mask.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include <cassert>
#include <cub/block/block_reduce.cuh>

#include "self_check.cuh"

namespace cg = cooperative_groups;

constexpr int kThreads = 64;

// The lanes inside `mask` reduce among themselves, and so do those outside it.
template <typename T>
__global__ void reduce_in_two_parts(const int* values, unsigned mask) {
  const int lane = threadIdx.x;
  const unsigned own = (mask >> lane & 1) != 0 ? mask : ~mask;
  const T value = values[lane];
  T least = value, greatest = value;
  unsigned sum = 0, all = ~0U, any = 0, odd = 0;
  for (int other = 0; other < 32; ++other) {
    if ((own >> other & 1) == 0) continue;
    const T theirs = values[other];
    least = min(least, theirs), greatest = max(greatest, theirs);
    sum += theirs, all &= theirs, any |= theirs, odd ^= theirs;
  }
  assert(__reduce_add_sync(own, value) == static_cast<T>(sum));
  assert(__reduce_min_sync(own, value) == least);
  assert(__reduce_max_sync(own, value) == greatest);
  assert(__reduce_and_sync(own, value) == all);
  assert(__reduce_or_sync(own, value) == any);
  assert(__reduce_xor_sync(own, value) == odd);
}

__global__ void reduce_without_exited_lanes() {
  if (threadIdx.x >= 20) return;
  assert(__reduce_add_sync(~0U, threadIdx.x) == 190);
}

__global__ void reduce_outside_mask(int* sums) {
  sums[threadIdx.x] = __reduce_add_sync(0xFFFF, 1);  // the wrong mask
}

__global__ void reduce_with_libraries() {
  const int t = threadIdx.x;
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  assert(cg::reduce(tile, t % 8, cg::plus<int>()) == 28);
  assert(cg::reduce(tile, 3 - t % 8, cg::less<int>()) == -4);
  assert(cg::reduce(tile, 1U << t % 8, cg::bit_or<unsigned>()) == 255);
  using Reduce = cub::BlockReduce<int, kThreads>;
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(t);
  assert(t != 0 || sum == kThreads * (kThreads - 1) / 2);
}

__global__ void use_cache_hints(int* values) {
  uint64_t policy = 0;
  int first = 0, second = 0;
  asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 0.5;" : "=l"(policy));
  asm volatile("prefetch.global.L2::evict_last [%0];" ::"l"(values));
  asm volatile("ld.global.L2::128B.s32 %0, [%1];" : "=r"(first) : "l"(values));
  asm volatile("ld.global.L2::cache_hint.s32 %0, [%1 + 4], %2;"
               : "=r"(second)
               : "l"(values), "l"(policy));
  asm volatile("st.global.L2::cache_hint.s32 [%0], %1, %2;" ::"l"(values), "r"(second),
               "l"(policy));
  asm volatile("red.global.add.L2::cache_hint.s32 [%0 + 4], %1, %2;" ::"l"(values), "r"(first),
               "l"(policy));
}

// The arguments keep nvcc from computing the results itself.
__global__ void use_float_forms(float one, float two, float nan) {
  const auto least = [](float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  };
  const auto greatest = [](float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  };
  assert(least(two, one) == 1 && greatest(one, two) == 2);
  assert(__float_as_uint(least(one, nan)) == 0x7FFFFFFF && isnan(least(nan, one)));
  assert(__float_as_uint(greatest(nan, one)) == 0x7FFFFFFF && isnan(greatest(one, nan)));

  const __half2 pair = __floats2half2_rn(one, -two);
  assert(__low2float(pair) == 1 && __high2float(pair) == -2);
  const __half2 other = __floats2half2_rn(nan, one);
  assert(__low2float(__hmax2(pair, other)) == 1 && isnan(__low2float(__hmax2_nan(pair, other))));
  assert(__high2float(__hmin2_nan(pair, other)) == -2);
  const __half2 clamped = __hfma2_relu(pair, __float2half2_rn(two), __float2half2_rn(one));
  assert(__low2float(clamped) == 3 && __high2float(clamped) == 0);
  assert(isnan(__low2float(__hfma2_relu(other, pair, pair))));
}

int main(int argc, char**) {
  if (argc > 1) {
    const Managed<int> sums(32);
    reduce_outside_mask<<<1, 32>>>(sums);
    return cudaDeviceSynchronize();
  }
  // CUB chooses its block sizes on the host by this number.
  cudaFuncAttributes attributes;
  EXPECT(cudaFuncGetAttributes(&attributes, reduce_with_libraries) == cudaSuccess &&
         attributes.ptxVersion == 80);
  cudaDeviceProp device;
  EXPECT(cudaGetDeviceProperties(&device, 0) == cudaSuccess && device.major >= 8);

  std::vector<int> spread = random_integers(32, -(1 << 29), 1 << 29);
  for (int& value : spread) value = value * 3 | 0x110;
  const Managed<int> values(spread);
  for (const unsigned mask : {0xFFFFFFFFU, 0x0000FFFFU, 0x80000000U, 0x2C91A457U}) {
    reduce_in_two_parts<int><<<1, 32>>>(values, mask);
    reduce_in_two_parts<unsigned><<<1, 32>>>(values, mask);
  }
  reduce_without_exited_lanes<<<1, 32>>>();
  reduce_with_libraries<<<1, kThreads>>>();
  use_float_forms<<<1, 1>>>(1, 2, NAN);
  EXPECT_NO_ERROR();

  const Managed<int> hinted(std::vector<int>{3, 4});
  use_cache_hints<<<1, 1>>>(hinted);
  EXPECT(hinted.values() == std::vector<int>{4, 7});
  std::puts("ok");
}
