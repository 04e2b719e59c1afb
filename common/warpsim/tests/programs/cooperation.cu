// Threads that work together: atomics, warp intrinsics, locks and cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cassert>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/semaphore>

#include "self_check.cuh"

namespace cg = cooperative_groups;

constexpr int kBlocks = 3;
constexpr int kThreads = 64;
constexpr int kAll = kBlocks * kThreads;
constexpr unsigned kWholeWarp = ~0U;

struct Tallies {
  int sum, difference, least, greatest, exchanged, last, by_cas;
  unsigned up, down, all, any, odd;
  unsigned long long wide;
  float single;
  double real;
};

__device__ void tally(Tallies& t, int i) {
  atomicAdd(&t.sum, i);
  atomicSub(&t.difference, i);
  atomicMin(&t.least, -i);
  atomicMax(&t.greatest, i);
  atomicAdd(&t.exchanged, atomicExch(&t.last, i));
  atomicInc(&t.up, 9);
  atomicDec(&t.down, 9);
  atomicAnd(&t.all, ~(1U << i % 30));
  atomicOr(&t.any, 1U << i % 30);
  atomicXor(&t.odd, i * i);
  atomicAdd(&t.wide, 1ULL << 33);
  atomicAdd(&t.single, 0.5F);
  atomicAdd(&t.real, 0.25);
  int seen = t.by_cas, guess = 0;
  do {
    guess = seen;
    seen = atomicCAS(&t.by_cas, guess, guess + 2);
  } while (seen != guess);
}

__global__ void use_atomics(Tallies* global, Tallies* of_first_block) {
  __shared__ Tallies shared;
  if (threadIdx.x == 0) shared = {.all = ~0U};
  __syncthreads();
  tally(shared, threadIdx.x);
  tally(*global, blockIdx.x * blockDim.x + threadIdx.x);
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == 0) *of_first_block = shared;
}

void check_tallies(const Tallies& t, int n) {
  const int sum = n * (n - 1) / 2;
  unsigned odd = 0;
  for (int i = 0; i < n; ++i) odd ^= i * i;
  EXPECT(t.sum == sum && t.difference == -sum && t.least == 1 - n && t.greatest == n - 1);
  EXPECT(t.exchanged + t.last == sum && t.by_cas == 2 * n);
  EXPECT(t.up == n % 10U && t.down == 10 - n % 10U);
  EXPECT(t.all == 0xC0000000 && t.any == 0x3FFFFFFF && t.odd == odd);
  EXPECT(t.wide == n * (1ULL << 33) && t.single == n / 2.0F && t.real == n / 4.0);
}

__global__ void use_warp_intrinsics() {
  const int lane = threadIdx.x % warpSize;
  assert(__shfl_sync(kWholeWarp, lane, 5, 8) == lane / 8 * 8 + 5);
  assert(__shfl_up_sync(kWholeWarp, lane * 0.5, 2) == (lane < 2 ? lane : lane - 2) * 0.5);
  assert(__shfl_down_sync(kWholeWarp, lane, 3, 16) == (lane % 16 < 13 ? lane + 3 : lane));
  assert(__shfl_xor_sync(kWholeWarp, 1LL << lane, 7) == 1LL << (lane ^ 7));
  assert(__all_sync(kWholeWarp, lane < 32) && !__any_sync(kWholeWarp, lane > 31));
  assert(__match_any_sync(kWholeWarp, lane / 4) == 15U << lane / 4 * 4);
  int same = 0;
  assert(__match_all_sync(kWholeWarp, blockIdx.x, &same) == kWholeWarp && same);
  // The two arms meet within their own masks, and then with each other.
  const unsigned odd = __ballot_sync(kWholeWarp, lane % 2);
  int value = 0;
  if (lane % 2 != 0) {
    value = __shfl_sync(odd, lane, 31);
    __syncwarp();
  } else {
    value = __popc(__ballot_sync(~odd, lane < 10));
    __syncwarp();
  }
  assert(odd == 0xAAAAAAAA && value == (lane % 2 != 0 ? 31 : 5));
  assert(__syncthreads_count(lane == 0) == 2 && __syncthreads_or(threadIdx.x == 40));
  assert(!__syncthreads_and(threadIdx.x != 40));
}

__constant__ __align__(16) float weights[3] = {1, 10, 100};

// nvcc turns each sum into one load of four values. The fourth lies past the end of `weights` and
// of `three`. In `four`, it is unset until another thread writes it.
__global__ void use_three_of_four(float* sums) {
  __shared__ __align__(16) float three[3];
  __shared__ __align__(16) float four[4];
  const int t = threadIdx.x;
  if (t < 3) three[t] = four[t] = t + 1;
  __syncthreads();
  sums[t] = three[0] * weights[0] + three[1] * weights[1] + three[2] * weights[2];
  sums[t] += 1000 * (four[0] + four[1] + four[2]);
  if (t == 0) four[3] = 0;
}

// All lanes of a warp compete, so the holder must be able to run while the others spin.
__global__ void use_lock(int* lock, int* guarded) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  ++*guarded;
  __threadfence();
  atomicExch(lock, 0);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);
__device__ cuda::atomic<int, cuda::thread_scope_device> turn(0);

__global__ void use_standard_library(int* guarded, int* order, float* total) {
  semaphore.acquire();
  ++*guarded;
  semaphore.release();
  cuda::atomic_ref<float, cuda::thread_scope_device>(*total).fetch_add(1);

  __shared__ int values[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  values[threadIdx.x] = threadIdx.x;
  barrier.arrive_and_wait();
  assert(values[kThreads - 1 - threadIdx.x] == kThreads - 1 - threadIdx.x);

  // The blocks take turns, the last one first.
  if (threadIdx.x != 0) return;
  const int own = gridDim.x - 1 - blockIdx.x;
  while (turn.load(cuda::memory_order_acquire) != own) {
  }
  *order = 10 * *order + blockIdx.x;
  turn.store(own + 1, cuda::memory_order_release);
}

__global__ void use_groups(int* values) {
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  const int rank = tile.thread_rank();
  assert(cg::reduce(tile, rank, cg::plus<int>()) == 28 && tile.shfl(rank, 3) == 3);
  assert(cg::inclusive_scan(tile, rank) == rank * (rank + 1) / 2);
  const auto warp = cg::tiled_partition<32>(block);
  assert(cg::labeled_partition(warp, warp.thread_rank() % 4).size() == 8);
  assert(cg::reduce(cg::binary_partition(warp, rank < 2), 1, cg::plus<int>()) ==
         (rank < 2 ? 8 : 24));
  if (rank == 1) {
    const cg::coalesced_group present = cg::coalesced_threads();
    assert(cg::reduce(present, 1, cg::plus<int>()) == present.size());
  }

  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    const int opposite = values[kAll - 1 - i];
    grid.sync();
    values[i] = opposite + i;
    grid.sync();
  }
}

int main() {
  const Managed<Tallies> tallies(2, {.all = ~0U});
  use_atomics<<<kBlocks, kThreads>>>(tallies, tallies + 1);
  check_tallies(tallies[0], kAll);
  check_tallies(tallies[1], kThreads);

  use_warp_intrinsics<<<kBlocks, kThreads>>>();
  EXPECT_NO_ERROR();

  const Managed<float> sums(kThreads);
  use_three_of_four<<<1, kThreads>>>(sums);
  EXPECT(sums.values() == std::vector<float>(kThreads, 6321));

  const Managed<int> lock(1), guarded(1), order(1);
  use_lock<<<kBlocks, kThreads>>>(lock, guarded);
  EXPECT(*guarded == kAll);

  const Managed<float> total(1);
  use_standard_library<<<kBlocks, kThreads>>>(guarded, order, total);
  EXPECT(*guarded == 2 * kAll && *order == 210 && *total == kAll);

  const Managed<int> values(kAll);
  int* pointer = values;
  void* arguments[] = {&pointer};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(use_groups), kBlocks, kThreads, arguments);
  for (int i = 0; i < kAll; ++i) EXPECT(values[i] == kAll - 1 + i);
  std::puts("ok");
}
