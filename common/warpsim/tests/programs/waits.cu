// Barriers that not all threads reach, wrong masks, and kernels that never end. See scenarios.cuh.
#include <cassert>

#include "scenarios.cuh"

constexpr unsigned kWholeWarp = 0xFFFF'FFFF;

__global__ void rotate(int* y, int n, bool returns_early) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (returns_early && t >= n) return;
  if (t < n) tile[t] = t;
  __syncthreads();  // return-before-barrier
  if (t < n) y[t] = tile[(t + 1) % n];
}
void return_before_barrier(bool faulty) {
  const Buffer<int> y(50);
  rotate<<<1, 64>>>(y, 50, faulty);
  EXPECT(y.at(0) == 1);
}

__global__ void two_paths(int* y, int split) {
  if (threadIdx.x < split) {
    y[threadIdx.x] = 1;
    __syncthreads();  // barrier-in-branch, other
    y[threadIdx.x] += y[64];
  } else {
    atomicAdd(&y[threadIdx.x], 1);
    __syncthreads();  // barrier-in-branch
    atomicAdd(&y[threadIdx.x], 2);
  }
}
void barrier_in_branch(bool faulty) {
  const Buffer<int> y(65, 1);
  two_paths<<<1, 64>>>(y, faulty ? 16 : 64);
  EXPECT(faulty || y.at(63) == 2);
}

__global__ void stride_with_barrier(int* y, int n) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    y[i] = 1;
    __syncthreads();  // barrier-in-uneven-loop
  }
}
void barrier_in_uneven_loop(bool faulty) {
  const Buffer<int> y(128, 0);
  stride_with_barrier<<<1, 64>>>(y, faulty ? 100 : 128);
  EXPECT(y.at(99) == 1);
}

__global__ void skip_and_go_on(int* y, int waiting) {
  if (threadIdx.x < waiting) {
    atomicAdd(&y[64], 1);
    __syncthreads();  // barrier-skipped
  }
  y[threadIdx.x] = 1;  // barrier-skipped, other
}
void barrier_skipped(bool faulty) {
  const Buffer<int> y(65, 0);
  skip_and_go_on<<<1, 64>>>(y, faulty ? 32 : 64);
  EXPECT(faulty || y.last() == 64);
}

// Whole warps meet at different barriers, but only because one of them has one barrier more.
__global__ void fall_out_of_step(int* y, int waiting) {
  if (threadIdx.x < waiting) {
    atomicAdd(y, 1);
    __syncthreads();  // barrier-out-of-step, other
  }
  atomicAdd(y, 1);
  __syncthreads();  // barrier-out-of-step
}
void barrier_out_of_step(bool faulty) {
  const Buffer<int> y(1, 0);
  fall_out_of_step<<<1, 64>>>(y, faulty ? 32 : 64);
  EXPECT(faulty || y.last() == 128);
}

__global__ void produce_and_consume(int* y, int producers) {
  if (threadIdx.x < producers) {
    y[threadIdx.x] = 1;
    __syncthreads();  // barrier-per-role, other
    atomicAdd(&y[64], 1);
  } else {
    __syncthreads();  // barrier-per-role
    y[threadIdx.x] = y[threadIdx.x - producers];
  }
}
void barrier_per_role(bool faulty) {
  const Buffer<int> y(65, 0);
  produce_and_consume<<<1, 64>>>(y, faulty ? 32 : 64);
  EXPECT(y.at(63) == 1);
}

// Returning early is only a warning, but what it leaves undone is not.
__global__ void add_pairs(int* y, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t >= n) return;
  tile[t] = y[t];
  __syncthreads();
  y[t] += tile[t ^ 1];  // return-leaves-slot
}
void return_leaves_slot(bool faulty) {
  const Buffer<int> y(64, 1);
  add_pairs<<<1, 64>>>(y, faulty ? 51 : 64);
  EXPECT(y.at(0) == 2);
}

__global__ void vote(int* y, unsigned mask) {
  y[threadIdx.x] = __ballot_sync(mask, threadIdx.x < 2);  // lane-not-in-mask
}
void lane_not_in_mask(bool faulty) {
  const Buffer<int> y(32);
  vote<<<1, 32>>>(y, faulty ? 0xFFFF : kWholeWarp);
  EXPECT(faulty || y.last() == 3);
}

__global__ void half_shuffles(int* y, unsigned mask) {
  int value = threadIdx.x;
  if (threadIdx.x < 16) value = __shfl_sync(mask, value, 3);  // mask-names-absent-lane
  __syncthreads();
  y[threadIdx.x] = value;
}
void mask_names_absent_lane(bool faulty) {
  const Buffer<int> y(32);
  half_shuffles<<<1, 32>>>(y, faulty ? kWholeWarp : 0xFFFF);
  EXPECT(faulty || y.at(0) == 3);
}

__global__ void sum_by_shuffles(int* y, int n, bool returns_early) {
  if (returns_early && threadIdx.x >= n) return;
  int sum = threadIdx.x < n ? 1 : 0;
  for (int half = 16; half > 0; half /= 2) {
    sum += __shfl_down_sync(kWholeWarp, sum, half);  // return-before-shuffle
  }
  if (threadIdx.x == 0) *y = sum;  // return-before-shuffle, other
}
void return_before_shuffle(bool faulty) {
  const Buffer<int> y(1);
  sum_by_shuffles<<<1, 32>>>(y, 20, faulty);
  EXPECT(faulty || y.last() == 20);
}

__global__ void count_steps(int* y, int n, int stride) {
  for (int i = 0; i < n; i += stride) atomicAdd(y, 1);  // loop-never-ends
}
void loop_never_ends(bool faulty) {
  const Buffer<int> y(1, 0);
  count_steps<<<1, 1>>>(y, 10, faulty ? 0 : 1);
  EXPECT(faulty || y.last() == 10);
}

// A barrier across the grid works only if all of its blocks are on the GPU at once.
__global__ void meet_in_grid(unsigned* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) continue;  // grid-too-large-to-meet
}
void grid_too_large_to_meet(bool faulty) {
  const Buffer<unsigned> arrived(1, 0);
  meet_in_grid<<<faulty ? 100'000 : 8, 1>>>(arrived);
  EXPECT(faulty || arrived.last() == 8);
}

__global__ void require_even(int n) {
  assert(n % 2 == 0);  // failed-assert
}
void failed_assert(bool faulty) {
  require_even<<<1, 32>>>(faulty ? 3 : 4);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"return-before-barrier", return_before_barrier},
                       {"barrier-in-branch", barrier_in_branch},
                       {"barrier-in-uneven-loop", barrier_in_uneven_loop},
                       {"barrier-skipped", barrier_skipped},
                       {"barrier-out-of-step", barrier_out_of_step},
                       {"barrier-per-role", barrier_per_role},
                       {"return-leaves-slot", return_leaves_slot},
                       {"lane-not-in-mask", lane_not_in_mask},
                       {"mask-names-absent-lane", mask_names_absent_lane},
                       {"return-before-shuffle", return_before_shuffle},
                       {"loop-never-ends", loop_never_ends},
                       {"grid-too-large-to-meet", grid_too_large_to_meet},
                       {"failed-assert", failed_assert}});
}
