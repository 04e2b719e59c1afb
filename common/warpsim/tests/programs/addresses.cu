// Accesses to the wrong place, or to bytes that hold nothing yet. See scenarios.cuh.
#include "scenarios.cuh"

constexpr int kCount = 1000;
constexpr int kThreads = 256;
constexpr int kBlocks = 4;

__global__ void double_all(float* y, int n, bool guarded) {
  const int i = global_index();
  if (i < n || !guarded) y[i] *= 2;  // no-guard
}
void no_guard(bool faulty) {
  const Buffer<float> y(kCount, 1);
  double_all<<<kBlocks, kThreads>>>(y, kCount, !faulty);
  EXPECT(y.last() == 2);
}

__global__ void terminate_text(char* text, int length) {
  text[length] = 0;  // one-byte-over
}
void one_byte_over(bool faulty) {
  const Buffer<char> text(faulty ? 13 : 14, 'a');
  terminate_text<<<1, 1>>>(text, 13);
  EXPECT(faulty || text.last() == 0);
}

__global__ void shift_right(const int* x, int* y, int first) {
  const int i = global_index();
  if (i >= first) y[i] = x[i - 1];  // left-neighbour
}
void left_neighbour(bool faulty) {
  const Buffer<int> x(64, 7);
  const Buffer<int> y(64, 0);
  shift_right<<<1, 64>>>(x, y, faulty ? 0 : 1);
  EXPECT(y.last() == 7);
}

__global__ void shift_right_unsigned(const int* x, int* y, unsigned first) {
  if (threadIdx.x >= first) y[threadIdx.x] = x[threadIdx.x - 1];  // unsigned-wrap
}
void unsigned_wrap(bool faulty) {
  const Buffer<int> x(64, 7);
  const Buffer<int> y(64, 0);
  shift_right_unsigned<<<1, 64>>>(x, y, faulty ? 0 : 1);
  EXPECT(y.last() == 7);
}

// The row past the end would be the next allocation, were there no gaps between them.
__global__ void clear_row(int* matrix, int row) {
  matrix[row * blockDim.x + threadIdx.x] = 0;  // into-next-buffer
}
void into_next_buffer(bool faulty) {
  const Buffer<int> matrix(4 * 128, 1);
  const Buffer<int> next(4 * 128, 1);
  clear_row<<<1, 128>>>(matrix, faulty ? 4 : 3);
  EXPECT(faulty || matrix.last() == 0);
}

__global__ void add_neighbour(int* y, int last) {
  __shared__ int tile[64];
  __shared__ int weights[64];
  const int t = threadIdx.x;
  tile[t] = y[t];
  weights[t] = t;
  __syncthreads();
  if (t <= last) y[t] = tile[t + 1] + weights[63 - t];  // shared-overrun
}
void shared_overrun(bool faulty) {
  const Buffer<int> y(64, 7);
  add_neighbour<<<1, 64>>>(y, faulty ? 63 : 62);
  EXPECT(y.at(62) == 8);
}

__global__ void reverse(int* y) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = y[threadIdx.x];  // dynamic-shared-short
  __syncthreads();
  y[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
void dynamic_shared_short(bool faulty) {
  const Buffer<int> y(64, 7);
  reverse<<<1, 64, faulty ? 64 : 64 * sizeof(int)>>>(y);
  EXPECT(faulty || y.last() == 7);
}

__constant__ int taps[5] = {1, 2, 3, 4, 5};
__global__ void read_taps(int* y, int period) {
  y[threadIdx.x] = taps[threadIdx.x % period];  // constant-overrun
}
void constant_overrun(bool faulty) {
  const Buffer<int> y(32);
  read_taps<<<1, 32>>>(y, faulty ? 6 : 5);
  EXPECT(y.at(4) == 5);
}

__global__ void count_digits(const int* digits, int* y) {
  int counts[8] = {};
  for (int i = 0; i < 4; ++i) ++counts[digits[i]];  // local-overrun
  *y = counts[digits[4]];
}
void local_overrun(bool faulty) {
  const Buffer<int> digits(5, faulty ? 8 : 7);
  const Buffer<int> y(1);
  count_digits<<<1, 1>>>(digits, y);
  EXPECT(faulty || y.last() == 4);
}

__global__ void sum_four(const float* x, float* y) {
  const float4 four = *reinterpret_cast<const float4*>(x);  // misaligned-vector
  *y = four.x + four.y + four.z + four.w;
}
void misaligned_vector(bool faulty) {
  const Buffer<float> x(8, 1);
  const Buffer<float> y(1);
  sum_four<<<1, 1>>>(x + (faulty ? 1 : 4), y);
  EXPECT(faulty || y.last() == 4);
}

__global__ void carve_shared(double* y, int flags) {
  extern __shared__ __align__(8) char arena[];
  double* values = reinterpret_cast<double*>(arena + flags);
  values[threadIdx.x] = 1;  // misaligned-shared
  __syncthreads();
  *y = values[0];
}
void misaligned_shared(bool faulty) {
  const Buffer<double> y(1);
  carve_shared<<<1, 32, 512>>>(y, faulty ? 12 : 16);
  EXPECT(faulty || y.last() == 1);
}

__global__ void set_one(int* y) {
  y[threadIdx.x] = 1;  // use-after-free
}
void use_after_free(bool faulty) {
  int* scratch = nullptr;
  cudaMallocAsync(&scratch, 32 * sizeof(int), nullptr);
  if (faulty) cudaFreeAsync(scratch, nullptr);  // use-after-free, other
  set_one<<<1, 32>>>(scratch);
  if (!faulty) cudaFreeAsync(scratch, nullptr);
}

__global__ void copy_all(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // short-memset
}
void short_memset(bool faulty) {
  const Buffer<int> x(64);
  const Buffer<int> y(64);
  cudaMemset(x, 0, faulty ? 64 : 64 * sizeof(int));
  copy_all<<<1, 64>>>(x, y);
  EXPECT(y.at(0) == 0);
}

__global__ void add_last(const int* x, int* y) {
  *y += x[63];  // unset-through-copy
}
void unset_through_copy(bool faulty) {
  const Buffer<int> first(64);
  const Buffer<int> second(64, 1);
  const Buffer<int> y(1, 1);
  cudaMemset(first, 0, (faulty ? 63 : 64) * sizeof(int));
  cudaMemcpy(second, first, 64 * sizeof(int), cudaMemcpyDeviceToDevice);
  add_last<<<1, 1>>>(second, y);
  EXPECT(faulty || y.last() == 1);
}

__global__ void count_threads(int* total) {
  atomicAdd(total, 1);  // uncleared-sum
}
void uncleared_sum(bool faulty) {
  const Buffer<int> total(1);
  if (!faulty) cudaMemset(total, 0, sizeof(int));
  count_threads<<<2, 32>>>(total);
  EXPECT(faulty || total.last() == 64);
}

__global__ void add_into(int* totals) {
  totals[threadIdx.x] += 1;  // unset-managed
}
void unset_managed(bool faulty) {
  int* totals = nullptr;
  cudaMallocManaged(&totals, 32 * sizeof(int));
  for (int i = 0; i < (faulty ? 31 : 32); ++i) totals[i] = 0;
  add_into<<<1, 32>>>(totals);
  cudaDeviceSynchronize();
  EXPECT(totals[0] == 1);
  cudaFree(totals);
}

__global__ void add_halves(const int* x, int* y, int n, bool pads) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < n || pads) tile[t] = t < n ? x[t] : 0;
  __syncthreads();
  if (t < 32) y[t] = tile[t] + tile[t + 32];  // unset-shared
}
void unset_shared(bool faulty) {
  const Buffer<int> x(50, 1);
  const Buffer<int> y(32);
  add_halves<<<1, 64>>>(x, y, 50, !faulty);
  EXPECT(y.at(0) == 2);
}

// A scan of all 32 slots, of which four are written. Clean form: only their sums are stored.
__global__ void scan_slots(int* y, int last) {
  __shared__ int slots[32];
  if (threadIdx.x < 4) slots[threadIdx.x] = 1;
  __syncwarp();
  int sum = slots[threadIdx.x];  // unset-lane-matters
  for (int step = 1; step < 32; step *= 2) {
    const int left = __shfl_up_sync(0xFFFF'FFFF, sum, step);
    if (threadIdx.x >= step) sum += left;
  }
  if (threadIdx.x == last) *y = sum;  // unset-lane-matters, other
}
void unset_lane_matters(bool faulty) {
  const Buffer<int> y(1);
  scan_slots<<<1, 32>>>(y, faulty ? 4 : 3);
  EXPECT(faulty || y.last() == 4);
}

template <bool kShares>
__global__ void add_opposite(int* y) {
  __shared__ int in_block[64];
  int in_thread[64];
  int* const values = kShares ? in_block : in_thread;
  values[threadIdx.x] = y[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] += values[63 - threadIdx.x];  // lacks-shared
}
void lacks_shared(bool faulty) {
  const Buffer<int> y(64, 1);
  (faulty ? add_opposite<false> : add_opposite<true>)<<<1, 64>>>(y);
  EXPECT(faulty || y.last() == 2);
}

// Other threads do write the element that one lacks, but this array is not meant to be shared.
__global__ void read_own_list(int* y, int beyond) {
  int list[40];
  for (int i = 0; i <= threadIdx.x; ++i) list[i] = y[i];
  __syncthreads();
  y[threadIdx.x] += list[threadIdx.x + beyond];  // unset-local-array
}
void unset_local_array(bool faulty) {
  const Buffer<int> y(32, 1);
  read_own_list<<<1, 32>>>(y, faulty ? 1 : 0);
  EXPECT(faulty || y.last() == 2);
}

// With a known length, nvcc unrolls the loop and puts a NaN for the missing value.
template <bool kClears, int kKnownLength>
__global__ void sum_row(const float* x, float* y, int n) {
  float sum;
  if constexpr (kClears) sum = 0;
  for (int i = 0; i < (kKnownLength > 0 ? kKnownLength : n); ++i) sum += x[i];  // unset-sum
  *y = sum;                                                                     // unset-sum, other
}
template <int kKnownLength>
void unset_sum(bool faulty) {
  const Buffer<float> x(8, 1);
  const Buffer<float> y(1);
  (faulty ? sum_row<false, kKnownLength> : sum_row<true, kKnownLength>)<<<1, 1>>>(x, y, 8);
  EXPECT(faulty || y.last() == 8);
}

// Only lane 0 gives `start` a value. Clean form: that is the lane that the others ask.
__global__ void ask_leader(int* y, int leader) {
  int start;
  if (threadIdx.x == 0) start = atomicAdd(y, 32);
  start = __shfl_sync(0xFFFF'FFFF, start, leader);  // unset-in-branch
  y[start % 2 + threadIdx.x + 1] = 1;               // unset-in-branch, other
}
void unset_in_branch(bool faulty) {
  const Buffer<int> y(34, 0);
  ask_leader<<<1, 32>>>(y, faulty ? 1 : 0);
  EXPECT(faulty || y.at(32) == 1);
}

struct Range {
  int low;
  int high;
};
__device__ __noinline__ int width_of(Range range, bool is_closed) {
  if (!is_closed) return range.low;
  return range.high - range.low;  // unset-field
}
__global__ void measure(int* y, bool has_high, bool is_closed) {
  Range range;
  range.low = y[0];
  if (has_high) range.high = y[1];
  y[2] = width_of(range, is_closed) + 1;
}
void unset_field(bool faulty) {
  const Buffer<int> y(3, 5);
  measure<<<1, 1>>>(y, false, faulty);
  EXPECT(faulty || y.last() == 6);
}

__global__ void copy_range(const int* x, Range* y, bool has_high) {
  Range range;
  range.low = threadIdx.x;
  if (has_high) range.high = x[1];
  *y = range;  // unset-field-stored
}
void unset_field_stored(bool faulty) {
  const Buffer<int> x(2, 5);
  const Buffer<Range> y(1);
  copy_range<<<1, 1>>>(x, y, !faulty);
  EXPECT(faulty || y.last().high == 5);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"no-guard", no_guard},
                       {"one-byte-over", one_byte_over},
                       {"left-neighbour", left_neighbour},
                       {"unsigned-wrap", unsigned_wrap},
                       {"into-next-buffer", into_next_buffer},
                       {"shared-overrun", shared_overrun},
                       {"dynamic-shared-short", dynamic_shared_short},
                       {"constant-overrun", constant_overrun},
                       {"local-overrun", local_overrun},
                       {"misaligned-vector", misaligned_vector},
                       {"misaligned-shared", misaligned_shared},
                       {"use-after-free", use_after_free},
                       {"short-memset", short_memset},
                       {"unset-through-copy", unset_through_copy},
                       {"uncleared-sum", uncleared_sum},
                       {"unset-managed", unset_managed},
                       {"unset-shared", unset_shared},
                       {"unset-lane-matters", unset_lane_matters},
                       {"lacks-shared", lacks_shared},
                       {"unset-local-array", unset_local_array},
                       {"unset-sum", unset_sum<0>},
                       {"unset-sum-unrolled", unset_sum<8>},
                       {"unset-in-branch", unset_in_branch},
                       {"unset-field", unset_field},
                       {"unset-field-stored", unset_field_stored}});
}
