// Races between the threads of one launch. See scenarios.cuh.
#include <cuda/atomic>

#include "scenarios.cuh"

constexpr int kThreads = 128;
constexpr int kBlocks = 12;

__global__ void sum_tree(int* y, bool syncs) {
  __shared__ int sums[kThreads];
  const int t = threadIdx.x;
  sums[t] = 1;
  __syncthreads();
  for (int half = kThreads / 2; half >= 32; half /= 2) {
    if (t < half) sums[t] += sums[t + half];  // tree-without-barrier
    if (syncs) __syncthreads();
  }
  __syncthreads();
  if (t == 0) *y = sums[0];
}
void tree_without_barrier(bool faulty) {
  const Buffer<int> y(1);
  sum_tree<<<1, kThreads>>>(y, !faulty);
  EXPECT(faulty || y.last() == 4);
}

__global__ void sum_in_warp(int* y, bool syncs) {
  __shared__ int sums[32];
  const int t = threadIdx.x;
  sums[t] = 1;
  __syncwarp();
  for (int half = 16; half > 0; half /= 2) {
    if (t < half) sums[t] += sums[t + half];  // trusts-lockstep
    if (syncs) __syncwarp();
  }
  if (t == 0) *y = sums[0];
}
void trusts_lockstep(bool faulty) {
  const Buffer<int> y(1);
  sum_in_warp<<<1, 32>>>(y, !faulty);
  EXPECT(faulty || y.last() == 32);
}

__global__ void scan_in_place(int* y, bool waits_for_reads) {
  __shared__ int sums[kThreads];
  const int t = threadIdx.x;
  sums[t] = 1;
  for (int step = 1; step < kThreads; step *= 2) {
    __syncthreads();
    const int left = t >= step ? sums[t - step] : 0;  // scan-one-barrier, other
    if (waits_for_reads) __syncthreads();
    sums[t] += left;  // scan-one-barrier
  }
  y[t] = sums[t];
}
void scan_one_barrier(bool faulty) {
  const Buffer<int> y(kThreads);
  scan_in_place<<<1, kThreads>>>(y, !faulty);
  EXPECT(faulty || y.last() == kThreads);
}

__global__ void sum_tiles(int* y, bool waits_for_reads) {
  __shared__ int tile[kThreads];
  int sum = 0;
  for (int round = 0; round < 3; ++round) {
    tile[threadIdx.x] = round;  // tile-reused
    __syncthreads();
    sum += tile[(threadIdx.x + 32) % kThreads];  // tile-reused, other
    if (waits_for_reads) __syncthreads();
  }
  y[threadIdx.x] = sum;
}
void tile_reused(bool faulty) {
  const Buffer<int> y(kThreads);
  sum_tiles<<<1, kThreads>>>(y, !faulty);
  EXPECT(faulty || y.last() == 3);
}

// Warps run in ascending order on warpsim, so this one's output is right.
__global__ void broadcast(int* y, bool whole_block) {
  __shared__ int value;
  if (threadIdx.x == 0) value = *y;  // syncwarp-for-block, other
  whole_block ? __syncthreads() : __syncwarp();
  y[1 + threadIdx.x] = value;  // syncwarp-for-block
}
void syncwarp_for_block(bool faulty) {
  const Buffer<int> y(1 + kThreads, 7);
  broadcast<<<1, kThreads>>>(y, !faulty);
  EXPECT(faulty || y.last() == 7);
}

// The load is speculative, as in sound.cu's guarded-reads, but here some lanes do need it.
__global__ void test_flag(int* y, int first, bool syncs) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = *y;  // flag-in-condition, other
  if (syncs) __syncthreads();
  if (threadIdx.x >= first && flag > 0) y[threadIdx.x] = 2;  // flag-in-condition
}
void flag_in_condition(bool faulty) {
  const Buffer<int> y(kThreads, 1);
  test_flag<<<1, kThreads>>>(y, 100, !faulty);
  EXPECT(faulty || y.last() == 2);
}

template <bool kAtomic>
__global__ void histogram(int* y) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  kAtomic ? atomicAdd(&bins[threadIdx.x % 4], 1) : ++bins[threadIdx.x % 4];  // plain-histogram
  __syncthreads();
  if (threadIdx.x < 4) y[threadIdx.x] = bins[threadIdx.x];
}
void plain_histogram(bool faulty) {
  const Buffer<int> y(4);
  (faulty ? histogram<false> : histogram<true>)<<<1, kThreads>>>(y);
  EXPECT(faulty || y.last() == kThreads / 4);
}

template <bool kAtomic>
__global__ void add_per_block(int* total) {
  if (threadIdx.x == 0) kAtomic ? atomicAdd(total, 2) : * total += 2;  // blocks-add-plainly
}
void blocks_add_plainly(bool faulty) {
  const Buffer<int> total(1, 0);
  (faulty ? add_per_block<false> : add_per_block<true>)<<<kBlocks, kThreads>>>(total);
  EXPECT(faulty || total.last() == 2 * kBlocks);
}

__global__ void clear_and_add(int* total, bool clears) {
  if (clears && global_index() == 0) *total = 0;  // cleared-in-kernel, other
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, 1);  // cleared-in-kernel
}
void cleared_in_kernel(bool faulty) {
  const Buffer<int> total(1, 0);
  clear_and_add<<<kBlocks, kThreads>>>(total, faulty);
  EXPECT(faulty || total.last() == kBlocks);
}

template <bool kWholeDevice>
__global__ void count_blocks(int* total) {
  kWholeDevice ? atomicAdd(total, 1) : atomicAdd_block(total, 1);  // atomic-too-narrow
}
void atomic_too_narrow(bool faulty) {
  const Buffer<int> total(1, 0);
  (faulty ? count_blocks<false> : count_blocks<true>)<<<kBlocks, 1>>>(total);
  EXPECT(faulty || total.last() == kBlocks);
}

__global__ void smooth(const int* x, int* y, int n) {
  const int i = global_index();
  const int right = i + 1 < n ? x[i + 1] : 0;  // stencil-in-place, other
  __syncthreads();
  y[i] = right + 1;  // stencil-in-place
}
void stencil_in_place(bool faulty) {
  const Buffer<int> x(2 * kThreads, 1);
  const Buffer<int> y(2 * kThreads, 1);
  smooth<<<2, kThreads>>>(x, faulty ? x : y, 2 * kThreads);
  EXPECT(faulty || y.at(kThreads - 1) == 2);
}

// Clean form: neighbours write adjacent bytes of one word.
__global__ void write_bytes(unsigned char* y, int bytes_each) {
  for (int i = 0; i < bytes_each; ++i) y[threadIdx.x + i] = threadIdx.x;  // bytes-overlap
}
void bytes_overlap(bool faulty) {
  const Buffer<unsigned char> y(kThreads + 1);
  write_bytes<<<1, kThreads>>>(y, faulty ? 2 : 1);
  EXPECT(faulty || y.at(9) == 9);
}

// Clean form: every thread writes the same value.
__global__ void note_found(int* found, int per_thread) {
  *found = 1 + per_thread * global_index();  // writers-disagree
}
void writers_disagree(bool faulty) {
  const Buffer<int> found(1, 0);
  note_found<<<kBlocks, kThreads>>>(found, faulty ? 1 : 0);
  EXPECT(faulty || found.last() == 1);
}

enum class Fence { kNone, kBlock, kDevice };

__device__ void fence(Fence kind) {
  if (kind == Fence::kBlock) __threadfence_block();
  if (kind == Fence::kDevice) __threadfence();
}

__global__ void sum_by_last_block(int* partials, unsigned* tickets, int* total, Fence kind) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = 1;  // ticket, other
    fence(kind);
    is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x >= gridDim.x) return;
  atomicAdd(total, partials[threadIdx.x]);  // ticket
  if (kind == Fence::kDevice && threadIdx.x == 0) *tickets = 0;
}
template <Fence kFaulty>
void ticket(bool faulty) {
  const Buffer<int> partials(kBlocks);
  const Buffer<unsigned> tickets(1, 0);
  const Buffer<int> total(1, 0);
  for (int round = 0; round < (faulty ? 1 : 2); ++round) {
    sum_by_last_block<<<kBlocks, kThreads>>>(partials, tickets, total,
                                             faulty ? kFaulty : Fence::kDevice);
  }
  EXPECT(faulty || total.last() == 2 * kBlocks);
}

// Thread 0 takes the ticket for the whole block, so the others' writes must come before its fence.
__global__ void gather_by_last_block(int* values, unsigned* tickets, int* total, bool syncs) {
  __shared__ bool is_last;
  values[global_index()] = 1;  // ticket-too-early, other
  if (syncs) __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(tickets, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last) atomicAdd(total, values[threadIdx.x]);  // ticket-too-early
}
void ticket_too_early(bool faulty) {
  const Buffer<int> values(kBlocks * kThreads, 0);
  const Buffer<unsigned> tickets(1, 0);
  const Buffer<int> total(1, 0);
  gather_by_last_block<<<kBlocks, kThreads>>>(values, tickets, total, !faulty);
  EXPECT(faulty || total.last() == kThreads);
}

// A scan with decoupled look-back, whose values are plain and whose flags are volatile.
constexpr int kHasOwnSum = 1;
constexpr int kHasPrefix = 2;
__global__ void look_back(int* own_sums, int* prefixes, volatile int* flags, Fence kind) {
  const int tile = blockIdx.x;
  own_sums[tile] = 1;
  fence(kind);
  flags[tile] = kHasOwnSum;
  int before = 0;
  for (int earlier = tile - 1, flag = 0; earlier >= 0 && flag != kHasPrefix; --earlier) {
    do flag = flags[earlier];
    while (flag == 0);
    fence(kind);
    before += (flag == kHasPrefix ? prefixes : own_sums)[earlier];  // look-back-unfenced
  }
  prefixes[tile] = before + 1;  // look-back-unfenced, other
  fence(kind);
  flags[tile] = kHasPrefix;
}
void look_back_unfenced(bool faulty) {
  const Buffer<int> own_sums(kBlocks);
  const Buffer<int> prefixes(kBlocks);
  const Buffer<int> flags(kBlocks, 0);
  look_back<<<kBlocks, 1>>>(own_sums, prefixes, flags, faulty ? Fence::kNone : Fence::kDevice);
  EXPECT(faulty || prefixes.last() == kBlocks);
}

__global__ void add_under_lock(int* lock, int* total, Fence kind) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  fence(kind);
  *total += 1;  // lock-unfenced
  fence(kind);
  atomicExch(lock, 0);
}
void lock_unfenced(bool faulty) {
  const Buffer<int> lock(1, 0);
  const Buffer<int> total(1, 0);
  add_under_lock<<<3, 40>>>(lock, total, faulty ? Fence::kNone : Fence::kDevice);
  EXPECT(faulty || total.last() == 120);
}

template <bool kUsesResult>
__global__ void append(int* list, int* length) {
  const int seen = kUsesResult ? 0 : *length;  // append-reads-length, other
  const int taken = atomicAdd(length, 1);      // append-reads-length
  list[kUsesResult ? taken : seen] = 1;
}
void append_reads_length(bool faulty) {
  const Buffer<int> list(kBlocks, 0);
  const Buffer<int> length(1, 0);
  (faulty ? append<false> : append<true>)<<<kBlocks, 1>>>(list, length);
  EXPECT(faulty || list.last() == 1);
}

// The textbook's last warp, which needs a __syncwarp() on both sides of each write.
template <bool kSyncs>
__global__ void sum_last_warp(int* y) {
  __shared__ volatile int sums[64];
  const int t = threadIdx.x;
  sums[t] = 1;
  __syncthreads();
  if (t >= 32) return;
  int sum = sums[t];
#pragma unroll
  for (int half = 32; half > 0; half /= 2) {
    sum += sums[t + half];  // volatile-last-warp, other
    if (kSyncs) __syncwarp();
    sums[t] = sum;  // volatile-last-warp
    if (kSyncs) __syncwarp();
  }
  if (t == 0 && sum != 0) *y = sum;
}
void volatile_last_warp(bool faulty) {
  const Buffer<int> y(1);
  (faulty ? sum_last_warp<false> : sum_last_warp<true>)<<<1, 64>>>(y);
  EXPECT(faulty || y.last() == 64);
}

// The values are compared, but with each other, so they are not flags.
__global__ void find_largest(volatile int* x, bool syncs) {
  const int t = threadIdx.x;
  x[t] = t;
  __syncwarp();
  for (int half = 16; half > 0; half /= 2) {
    if (t < half && x[t + half] > x[t]) x[t] = x[t + half];  // volatile-maximum
    if (syncs) __syncwarp();
  }
}
void volatile_maximum(bool faulty) {
  const Buffer<int> x(32);
  find_largest<<<1, 32>>>(x, !faulty);
  EXPECT(faulty || x.at(0) == 31);
}

// The value is compared, but only as part of a sum.
__global__ void share_start(int* y, int n, bool syncs) {
  __shared__ volatile int start;
  if (threadIdx.x == 0) start = y[n];  // volatile-between-warps, other
  if (syncs) __syncthreads();
  const int i = start + threadIdx.x;  // volatile-between-warps
  if (i < n) y[i] = 1;
}
void volatile_between_warps(bool faulty) {
  const Buffer<int> y(kThreads + 1, 0);
  share_start<<<1, kThreads>>>(y, kThreads, !faulty);
  EXPECT(faulty || y.at(kThreads - 1) == 1);
}

// Thread 0 races with its own warp first, but __syncwarp() would not be enough.
__global__ void sum_by_first_thread(int* y, bool syncs) {
  __shared__ int parts[kThreads];
  parts[threadIdx.x] = 0;
  __syncthreads();
  parts[threadIdx.x] = y[threadIdx.x];  // widest-scope, other
  if (syncs) __syncthreads();
  if (threadIdx.x != 0) return;
  for (int i = 1; i < blockDim.x; ++i) *y += parts[i];  // widest-scope
}
void widest_scope(bool faulty) {
  const Buffer<int> y(kThreads, 1);
  sum_by_first_thread<<<1, kThreads>>>(y, !faulty);
  EXPECT(faulty || y.at(0) == kThreads);
}

__global__ void fill_slots(float* y, int lanes_per_slot) {
  y[3 + threadIdx.x / lanes_per_slot] = threadIdx.x + 0.5F;  // lanes-share-index
}
void lanes_share_index(bool faulty) {
  const Buffer<float> y(35);
  fill_slots<<<1, 32>>>(y, faulty ? 2 : 1);
  EXPECT(faulty || y.last() == 31.5F);
}

__global__ void fill_rows(int* y, int columns, bool is_bounded) {
  if (is_bounded && threadIdx.x >= columns) return;
  y[blockIdx.x * columns + threadIdx.x] = 10 + blockIdx.x;  // no-column-bound
}
void no_column_bound(bool faulty) {
  const Buffer<int> y(64);
  fill_rows<<<2, 32>>>(y, 20, !faulty);
  EXPECT(faulty || y.at(20) == 11);
}

// Clean form: each thread reads its element through the cache before it overwrites it.
template <bool kReadsFirst>
__global__ void rewrite(int* y) {
  const int t = threadIdx.x;
  int value = kReadsFirst ? __ldg(&y[t]) : 0;
  y[t] = value + 1;  // stale-read-only-cache, other
  __syncthreads();
  if (!kReadsFirst) value = __ldg(&y[t ^ 32]);  // stale-read-only-cache
  y[kThreads + t] = value;
}
void stale_read_only_cache(bool faulty) {
  const Buffer<int> y(2 * kThreads, 4);
  (faulty ? rewrite<false> : rewrite<true>)<<<1, kThreads>>>(y);
  EXPECT(faulty || (y.at(0) == 5 && y.last() == 4));
}

template <cuda::memory_order kOrder>
__global__ void hand_over(int* y) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> ready(y[0]);
  if (blockIdx.x == 0) {
    y[1] = 7;  // flag-without-acquire, other
    ready.store(1, cuda::memory_order_release);
  } else {
    while (ready.load(kOrder) == 0) continue;
    y[2] = y[1];  // flag-without-acquire
  }
}
void flag_without_acquire(bool faulty) {
  const Buffer<int> y(3, 0);
  (faulty ? hand_over<cuda::memory_order_relaxed>
          : hand_over<cuda::memory_order_acquire>)<<<2, 1>>>(y);
  EXPECT(faulty || y.last() == 7);
}

// Both guesses are read before either is checked. Faulty form: one is also stored as a result.
template <bool kKeepsGuess>
__global__ void add_to_both(int* y) {
  int first = y[0];  // guess-is-kept, other
  int second = y[1];
  if (kKeepsGuess) y[2 + blockIdx.x] = first;
  for (int seen; (seen = atomicCAS(&y[0], first, first + 1)) != first;) {  // guess-is-kept
    first = seen;
  }
  for (int seen; (seen = atomicCAS(&y[1], second, second + 2)) != second;) second = seen;
}
void guess_is_kept(bool faulty) {
  const Buffer<int> y(2 + kBlocks, 0);
  (faulty ? add_to_both<true> : add_to_both<false>)<<<kBlocks, 1>>>(y);
  EXPECT(y.at(0) == kBlocks && y.at(1) == 2 * kBlocks);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"tree-without-barrier", tree_without_barrier},
                       {"trusts-lockstep", trusts_lockstep},
                       {"scan-one-barrier", scan_one_barrier},
                       {"tile-reused", tile_reused},
                       {"syncwarp-for-block", syncwarp_for_block},
                       {"flag-in-condition", flag_in_condition},
                       {"plain-histogram", plain_histogram},
                       {"blocks-add-plainly", blocks_add_plainly},
                       {"cleared-in-kernel", cleared_in_kernel},
                       {"atomic-too-narrow", atomic_too_narrow},
                       {"stencil-in-place", stencil_in_place},
                       {"bytes-overlap", bytes_overlap},
                       {"writers-disagree", writers_disagree},
                       {"ticket-unfenced", ticket<Fence::kNone>},
                       {"ticket-block-fence", ticket<Fence::kBlock>},
                       {"ticket-too-early", ticket_too_early},
                       {"look-back-unfenced", look_back_unfenced},
                       {"lock-unfenced", lock_unfenced},
                       {"append-reads-length", append_reads_length},
                       {"volatile-last-warp", volatile_last_warp},
                       {"volatile-maximum", volatile_maximum},
                       {"volatile-between-warps", volatile_between_warps},
                       {"widest-scope", widest_scope},
                       {"lanes-share-index", lanes_share_index},
                       {"no-column-bound", no_column_bound},
                       {"stale-read-only-cache", stale_read_only_cache},
                       {"flag-without-acquire", flag_without_acquire},
                       {"guess-is-kept", guess_is_kept}});
}
