// Right programs that look wrong, and so could raise a false alarm. See scenarios.cuh; these have
// only a clean form.
#include <curand.h>

#include "scenarios.cuh"

constexpr int kThreads = 128;
constexpr int kBlocks = 12;
constexpr unsigned kWholeWarp = 0xFFFF'FFFF;

// Copying a struct copies its padding, which nothing has written.
struct Best {
  double value;
  int index;
};
struct Tagged {
  char tag;
  int value;
};

__global__ void arg_max(Best* result) {
  __shared__ Best best[kThreads];
  const int t = threadIdx.x;
  best[t].value = t * 37 % kThreads;
  best[t].index = t;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half && best[t + half].value > best[t].value) best[t] = best[t + half];
  }
  if (t == 0) *result = best[0];
}
__global__ void tag_all(Tagged* items) {
  items[threadIdx.x].tag = 'a';
  items[threadIdx.x].value = threadIdx.x;
}
__global__ void reverse_items(const Tagged* from, Tagged* to) {
  to[threadIdx.x] = from[blockDim.x - 1 - threadIdx.x];
}
void struct_padding(bool) {
  const Buffer<Best> best(1);
  arg_max<<<1, kThreads>>>(best);
  EXPECT(best.last().value == kThreads - 1);
  const Buffer<Tagged> from(kThreads);
  const Buffer<Tagged> to(kThreads);
  tag_all<<<1, kThreads>>>(from);
  reverse_items<<<1, kThreads>>>(from, to);
  EXPECT(to.last().value == 0 && from.last().tag == 'a');
}

// nvcc loads `most` and all of `sums` in every lane, and only then looks at the conditions.
__global__ void guard_reads(int* y, int warps, int offered) {
  __shared__ int most;
  __shared__ int sums[8];
  if (threadIdx.x == 0) most = *y;
  if (threadIdx.x < warps) sums[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0 && most < offered) most += offered;
  __syncthreads();
  int total = most;
#pragma unroll
  for (int warp = 0; warp < 8; ++warp) total += warp < warps ? sums[warp] : 0;
  y[threadIdx.x] = total;
}
void guarded_reads(bool) {
  const Buffer<int> y(kThreads, 1);
  guard_reads<<<1, kThreads>>>(y, 3, 10);
  EXPECT(y.last() == 14);
}

// The plain reads are guesses, which the atomics check.
__global__ void update_extremes(float* largest, int* smallest) {
  int* const bits = reinterpret_cast<int*>(largest);
  int seen = *bits;
  for (int assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(__int_as_float(assumed), global_index())));
  }
  int* const own = &smallest[threadIdx.x % 5];
  if (global_index() % 7 + 1 < *own) atomicMin(own, global_index() % 7 + 1);
}
void guesses_before_atomics(bool) {
  const Buffer<float> largest(1, 0);
  const Buffer<int> smallest(5, 100);
  update_extremes<<<kBlocks, kThreads>>>(largest, smallest);
  EXPECT(largest.last() == kBlocks * kThreads - 1 && smallest.last() == 1);
}

__global__ void publish_by_exchange(int* fresh, unsigned* tickets, int* total) {
  atomicExch(&fresh[blockIdx.x], 1);
  __threadfence();
  if (atomicInc(tickets, gridDim.x - 1) != gridDim.x - 1) return;
  for (int block = 0; block < gridDim.x; ++block) *total += fresh[block];
}
void exchange_into_fresh_memory(bool) {
  const Buffer<int> fresh(kBlocks);
  const Buffer<unsigned> tickets(1, 0);
  const Buffer<int> total(1, 0);
  publish_by_exchange<<<kBlocks, 1>>>(fresh, tickets, total);
  EXPECT(total.last() == kBlocks);
}

// Only some of `sums` is written, and only that part is read. The block ends in half a warp.
__global__ void sum_by_warps(int* total) {
  __shared__ int sums[32];
  const int lane = threadIdx.x % 32;
  const int warps = (blockDim.x + 31) / 32;
  const int count = __popc(__ballot_sync(kWholeWarp, true));
  if (lane == 0) sums[threadIdx.x / 32] = count;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  int sum = lane < warps ? sums[lane] : 0;
  for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(kWholeWarp, sum, half);
  if (lane == 0) *total = sum;
}
void partly_used_shared(bool) {
  const Buffer<int> total(1);
  sum_by_warps<<<1, 80>>>(total);
  EXPECT(total.last() == 80);
}

__global__ void swap_in_halves(int* y) {
  __shared__ int slots[32];
  const int lane = threadIdx.x;
  slots[lane] = lane;
  __syncwarp(lane < 16 ? 0x0000'FFFF : 0xFFFF'0000);
  y[lane] = slots[lane ^ 5];
}
void half_warps_sync_apart(bool) {
  const Buffer<int> y(32);
  swap_in_halves<<<1, 32>>>(y);
  EXPECT(y.last() == (31 ^ 5));
}

__global__ void scan_with_two_buffers(int* y, int active_blocks) {
  __shared__ int sums[2][kThreads];
  if (blockIdx.x >= active_blocks) return;  // The whole block leaves.
  const int t = threadIdx.x;
  int side = 0;
  sums[side][t] = 1;
  for (int step = 1; step < kThreads; step *= 2, side ^= 1) {
    __syncthreads();
    sums[side ^ 1][t] = sums[side][t] + (t >= step ? sums[side][t - step] : 0);
  }
  y[global_index()] = sums[side][t];
}
void one_barrier_two_buffers(bool) {
  const Buffer<int> y(2 * kThreads);
  scan_with_two_buffers<<<3, kThreads>>>(y, 2);
  EXPECT(y.last() == kThreads);
}

// The leader's atomic reserves room, and a shuffle tells the other lanes where it is.
__global__ void compact(int* kept, int* count) {
  if (global_index() % 3 != 0) return;
  const unsigned keepers = __activemask();
  const int lane = threadIdx.x % 32;
  const int leader = __ffs(keepers) - 1;
  int start = 0;
  if (lane == leader) start = atomicAdd(count, __popc(keepers));
  kept[__shfl_sync(keepers, start, leader) + __popc(keepers & ((1U << lane) - 1))] = 1;
}
void aggregated_atomics(bool) {
  const Buffer<int> kept(kBlocks * kThreads / 3);
  const Buffer<int> count(1, 0);
  compact<<<kBlocks, kThreads>>>(kept, count);
  EXPECT(count.last() == kBlocks * kThreads / 3 && kept.last() == 1);
}

// Every thread sets the same flag, and a barrier on each side keeps the rounds apart.
__global__ void relax_until_still(int* y) {
  __shared__ bool changed;
  do {
    __syncthreads();
    changed = false;
    __syncthreads();
    if (y[threadIdx.x] < threadIdx.x % 4) {
      ++y[threadIdx.x];
      changed = true;
    }
    __syncthreads();
  } while (changed);
}
void shared_flag(bool) {
  const Buffer<int> y(kThreads, 0);
  relax_until_still<<<1, kThreads>>>(y);
  EXPECT(y.last() == 3);
}

// The first thread of each block waits for the block before, on behalf of the others.
__global__ void pass_along(int* rows, int* done) {
  if (threadIdx.x == 0 && blockIdx.x > 0) {
    while (atomicAdd(&done[blockIdx.x - 1], 0) == 0) continue;
    __threadfence();
  }
  __syncthreads();
  const int from = (blockIdx.x - 1) * blockDim.x + (threadIdx.x + 40) % blockDim.x;
  rows[global_index()] = blockIdx.x == 0 ? 1 : rows[from] + 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(&done[blockIdx.x], 1);
}
void chained_blocks(bool) {
  const Buffer<int> rows(kBlocks * kThreads);
  const Buffer<int> done(kBlocks, 0);
  pass_along<<<kBlocks, kThreads>>>(rows, done);
  EXPECT(rows.last() == kBlocks);
}

// A volatile flag ends a search early. It is polled by each thread, or by one for its block.
template <bool kThroughShared>
__global__ void search(volatile int* found, int wanted) {
  __shared__ int stop;
  if (kThroughShared) {
    if (threadIdx.x == 0) stop = found[0] | found[1];
    __syncthreads();
    if (stop != 0) return;
  }
  for (int i = global_index(); i < 4000 && (kThroughShared || *found == 0);
       i += kBlocks * kThreads) {
    if (i % 1000 == wanted) *found = i;
  }
}
void volatile_found_flag(bool) {
  for (const auto kernel : {search<false>, search<true>}) {
    const Buffer<int> found(2, 0);
    kernel<<<kBlocks, kThreads>>>(found, 7);
    EXPECT(found.at(0) % 1000 == 7);
  }
}

// A status word holds its state and its value. A warp looks once at those of all earlier blocks.
__global__ void count_ready(volatile unsigned* statuses, int* y) {
  constexpr unsigned kReady = 1U << 31;
  const unsigned status = threadIdx.x < blockIdx.x ? statuses[threadIdx.x] : 0;
  const unsigned ready = __ballot_sync(kWholeWarp, (status & kReady) != 0);
  if (threadIdx.x == 0) statuses[blockIdx.x] = kReady | 1;
  y[global_index()] = (ready >> threadIdx.x & 1) != 0 ? status & ~kReady : 1;
}
void volatile_status_words(bool) {
  const Buffer<unsigned> statuses(kBlocks, 0);
  const Buffer<int> y(kBlocks * 32);
  count_ready<<<kBlocks, 32>>>(statuses, y);
  EXPECT(y.at(32) == 1);
}

// Volatile data behind a fence and a ticket, and behind a lock that compares two volatile words.
__global__ void publish_volatile(volatile int* parts, int* counters, int* total) {
  parts[blockIdx.x] = 1;
  __threadfence();
  if (atomicAdd(&counters[0], 1) == gridDim.x - 1) {
    for (int block = 0; block < gridDim.x; ++block) *total += parts[block];
  }
  volatile int* const serving = &counters[2];
  parts[kBlocks + 1 + blockIdx.x] = atomicAdd(&counters[1], 1);
  while (*serving != parts[kBlocks + 1 + blockIdx.x]) continue;
  __threadfence();
  parts[kBlocks] = parts[kBlocks] + 1;
  __threadfence();
  atomicAdd(&counters[2], 1);
}
void volatile_behind_fences(bool) {
  const Buffer<int> parts(2 * kBlocks + 1, 0);
  const Buffer<int> counters(3, 0);
  const Buffer<int> total(1, 0);
  publish_volatile<<<kBlocks, 1>>>(parts, counters, total);
  EXPECT(total.last() == kBlocks && parts.at(kBlocks) == kBlocks);
}

// Structs with padding pass through registers and a local array, and bytes are set one by one.
__global__ void fill_piecewise(const Best* from, Best* to, uchar4* packed, int n) {
  Best best;
  best.value = -1;
  best.index = -1;
  Best kept[8];
  for (int i = 0; i < n; ++i) {
    if (from[i].value > best.value) best = from[i];
    kept[i].value = i;
    kept[i].index = i;
  }
  to[0] = best;
  to[1] = kept[n - 1];
  unsigned word;
#pragma unroll 1
  for (int i = 0; i < n; ++i) word = (word & ~(0xFFU << 8 * i)) | 3U << 8 * i;
  *packed = make_uchar4(word, word >> 8, word >> 16, word >> 24);
}
void variables_filled_piecewise(bool) {
  const Buffer<Best> from(4, {-2, 0});
  const Buffer<Best> to(2);
  const Buffer<uchar4> packed(1);
  fill_piecewise<<<1, 1>>>(from, to, packed, 4);
  EXPECT(to.at(0).index == -1 && to.last().index == 3 && packed.last().w == 3);
}

// Two streams share one pinned buffer, and the host fills a chunk while earlier ones are in flight.
__global__ void add_one(int* y) {
  ++y[global_index()];
}
void pipelined_chunks(bool) {
  constexpr int kChunks = 6;
  constexpr int kChunk = 11 * kThreads;  // Not a whole number of pages.
  const Buffer<int> slots(2 * kChunk);
  int* values = nullptr;
  cudaMallocHost(&values, kChunks * kChunk * sizeof(int));
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    int* const part = values + chunk * kChunk;
    int* const slot = slots + chunk % 2 * kChunk;
    const cudaStream_t stream = streams[chunk % 2];
    for (int i = 0; i < kChunk; ++i) part[i] = chunk;
    cudaMemcpyAsync(slot, part, kChunk * sizeof(int), cudaMemcpyHostToDevice, stream);
    add_one<<<kChunk / kThreads, kThreads, 0, stream>>>(slot);
    cudaMemcpyAsync(part, slot, kChunk * sizeof(int), cudaMemcpyDeviceToHost, stream);
  }
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamSynchronize(nullptr);  // The default stream waits for both.
  EXPECT(values[0] == 1 && values[kChunks * kChunk - 1] == kChunks);
  cudaFreeHost(values);
}

void random_numbers_on_a_stream(bool) {
  const Buffer<int> y(kThreads);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  curandGenerator_t generator = nullptr;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  curandSetPseudoRandomGeneratorSeed(generator, 0);
  curandSetStream(generator, stream);
  curandGenerate(generator, reinterpret_cast<unsigned*>(static_cast<int*>(y)), kThreads);
  add_one<<<1, kThreads, 0, stream>>>(y);
  EXPECT(y.at(0) == 0x6627'E8D5 + 1);  // Philox's published answer for a zero key and counter.
  curandDestroyGenerator(generator);
  cudaStreamDestroy(stream);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"struct-padding", struct_padding},
                       {"guarded-reads", guarded_reads},
                       {"guesses-before-atomics", guesses_before_atomics},
                       {"exchange-into-fresh-memory", exchange_into_fresh_memory},
                       {"partly-used-shared", partly_used_shared},
                       {"half-warps-sync-apart", half_warps_sync_apart},
                       {"one-barrier-two-buffers", one_barrier_two_buffers},
                       {"aggregated-atomics", aggregated_atomics},
                       {"shared-flag", shared_flag},
                       {"chained-blocks", chained_blocks},
                       {"volatile-found-flag", volatile_found_flag},
                       {"volatile-status-words", volatile_status_words},
                       {"volatile-behind-fences", volatile_behind_fences},
                       {"variables-filled-piecewise", variables_filled_piecewise},
                       {"pipelined-chunks", pipelined_chunks},
                       {"random-numbers-on-a-stream", random_numbers_on_a_stream}});
}
