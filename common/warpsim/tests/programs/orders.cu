// Kernels that rely on the order of blocks or warps, and valid ones that only seem to. For each, it
// prints in how many of 20 launches the assumption failed. The argument is the number of blocks.
#include <cooperative_groups.h>

#include <set>

#include "self_check.cuh"

constexpr int kLaunches = 20;
constexpr int kThreads = 128;

struct Board {
  unsigned tickets, finished, broken, longest_walk, lock, guarded;
  float sum;
  unsigned status[256];
};

__global__ void first_block_starts_first(Board* b) {
  if (threadIdx.x == 0 && atomicAdd(&b->tickets, 1) == 0 && blockIdx.x != 0) b->broken = 1;
}

__global__ void last_block_ends_last(Board* b) {
  if (threadIdx.x != 0) return;
  if (atomicAdd(&b->finished, 1) == gridDim.x - 1 && blockIdx.x != gridDim.x - 1) b->broken = 1;
}

__global__ void warps_come_in_order(Board* b) {
  __shared__ unsigned slots;
  if (threadIdx.x == 0) slots = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0 && atomicAdd(&slots, 1) != threadIdx.x / 32) atomicOr(&b->broken, 1);
}

__global__ void flag_before_data(Board* b) {
  if (threadIdx.x != 0) return;
  volatile unsigned* flags = b->status;
  volatile unsigned* data = b->status + gridDim.x;
  const unsigned tile = atomicAdd(&b->tickets, 1);
  flags[tile] = 1;
  data[tile] = 1;
  if (tile == 0) return;
  while (flags[tile - 1] == 0) continue;
  if (data[tile - 1] == 0) atomicOr(&b->broken, 1);
}

enum class Walk { kNeverWaits, kTrustsNeighbour, kByTicket, kByIndex };
constexpr unsigned kAggregate = 1U << 30;
constexpr unsigned kPrefix = 1U << 31;

// Each tile counts 1, so its prefix must equal its number.
template <Walk kWalk>
__global__ void look_back(Board* b) {
  if (threadIdx.x != 0) return;
  volatile unsigned* status = b->status;
  const int tile = kWalk == Walk::kByIndex ? blockIdx.x : atomicAdd(&b->tickets, 1);
  status[tile] = kAggregate | 1;
  unsigned before = 0;
  unsigned walked = 0;
  for (int other = tile - 1; other >= 0; --other, ++walked) {
    unsigned seen = status[other];
    while (kWalk != Walk::kNeverWaits && seen == 0) seen = status[other];
    before += seen % kAggregate;
    if (seen >= kPrefix || kWalk == Walk::kTrustsNeighbour) break;
  }
  status[tile] = kPrefix | (before + 1);
  if (before != tile) atomicOr(&b->broken, 1);
  atomicMax(&b->longest_walk, walked);
}

// The plain read is a guess, which is no race even if other blocks run before the CAS.
__global__ void add_by_cas(Board* b) {
  if (threadIdx.x != 0) return;
  int* const bits = reinterpret_cast<int*>(&b->sum);
  const float value = (blockIdx.x % 2 == 0 ? 1.0F : -1.1F) / (blockIdx.x + 3);
  int seen = *bits;
  for (int guess = ~seen; guess != seen;) {
    guess = seen;
    seen = atomicCAS(bits, guess, __float_as_int(__int_as_float(guess) + value));
  }
}

__global__ void add_among_warps(Board* b) {
  __shared__ float sum;
  const int warp = threadIdx.x / 32;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) atomicAdd(&sum, (warp % 2 == 0 ? 1.0F : -1.1F) / (warp + 3));
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.x == 0) b->sum = sum;
}

__global__ void count_under_lock(Board* b) {
  if (threadIdx.x % 64 != 0) return;
  while (atomicCAS(&b->lock, 0, 1) != 0) continue;
  __threadfence();
  const unsigned count = ++b->guarded;
  __threadfence();
  atomicExch(&b->lock, 0);
  if (count == 2 * gridDim.x) b->finished = 1;
}

__global__ void meet_in_grid(Board* b) {
  if (threadIdx.x == 0) b->status[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  if (b->status[gridDim.x - 1 - blockIdx.x] != 1) b->broken = 1;
}

int main(int, char** argv) {
  const int blocks = std::atoi(argv[1]);
  const Managed<Board> board(1);
  const auto launch_often = [&](void (*kernel)(Board*), int threads = kThreads) {
    std::vector<Board> boards;
    for (int launch = 0; launch < kLaunches; ++launch) {
      Board* pointer = board;
      *pointer = {};
      void* arguments[] = {&pointer};
      cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, threads, arguments);
      EXPECT_NO_ERROR();
      boards.push_back(*pointer);
    }
    return boards;
  };
  const auto count = [](const char* name, const std::vector<Board>& boards, const auto& test) {
    std::printf("%s %td\n", name, std::count_if(boards.begin(), boards.end(), test));
  };
  const auto count_sums = [](const char* name, const std::vector<Board>& boards) {
    std::set<float> sums;
    for (const Board& b : boards) sums.insert(b.sum);
    std::printf("%s %zu\n", name, sums.size());
  };
  const auto broken = [](const Board& b) { return b.broken != 0; };

  count("first-block", launch_often(first_block_starts_first, 1), broken);
  count("last-block", launch_often(last_block_ends_last, 1), broken);
  count("warp-order", launch_often(warps_come_in_order), broken);
  count("flag-before-data", launch_often(flag_before_data, 1), broken);
  count("never-waits", launch_often(look_back<Walk::kNeverWaits>, 1), broken);
  count("trusts-neighbour", launch_often(look_back<Walk::kTrustsNeighbour>, 1), broken);
  count_sums("block-sums", launch_often(add_by_cas, 1));
  count_sums("warp-sums", launch_often(add_among_warps));

  const std::vector<Board> by_ticket = launch_often(look_back<Walk::kByTicket>, 1);
  count("long-walks", by_ticket, [](const Board& b) { return b.longest_walk > 32; });
  count("valid-by-ticket", by_ticket, broken);
  count("valid-by-index", launch_often(look_back<Walk::kByIndex>, 1), broken);
  count("valid-lock", launch_often(count_under_lock), [](const Board& b) { return !b.finished; });
  count("valid-grid-sync", launch_often(meet_in_grid, 1), broken);
}
