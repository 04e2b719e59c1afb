// Small kernels whose counts can be worked out by hand. argv[1] chooses one.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cub/warp/warp_reduce.cuh>
#include <string>

constexpr int kTile = 32;
constexpr int kSide = 64;
constexpr int kValues = kSide * kSide;

__constant__ float table[kTile];

__global__ void transpose_naive(float* out, const float* in) {
  const int x = blockIdx.x * kTile + threadIdx.x;
  const int y = blockIdx.y * kTile + threadIdx.y;
  const float value = in[y * kSide + x];  // row load
  out[x * kSide + y] = value;             // column store
}

template <int kPadding>
__global__ void transpose_tiled(float* out, const float* in) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * kTile + y) * kSide + blockIdx.x * kTile + x];
  __syncthreads();                 // barrier
  const float value = tile[x][y];  // column of the tile
  out[(blockIdx.x * kTile + y) * kSide + blockIdx.y * kTile + x] = value;
}

__global__ void look_up(float* out, int shift) {
  const float same = table[shift];                // one address
  const float own = table[threadIdx.x >> shift];  // several addresses
  out[threadIdx.x] = same * own;
}

__global__ void cooperate(unsigned* total, unsigned divisor) {
  __shared__ unsigned counts[kTile];
  counts[threadIdx.x % kTile] = 0;
  __syncthreads();
  const unsigned share = threadIdx.x / divisor;
  const unsigned next = __shfl_down_sync(~0U, share, 1);
  const unsigned odd = __ballot_sync(~0U, next % 2);
  atomicAdd(&counts[threadIdx.x % kTile], odd);  // shared atomic
  __syncthreads();
  if (threadIdx.x < 5) atomicAdd(total, counts[threadIdx.x]);  // five lanes
}

__global__ void sum_alone(float* out, const float* in, int n) {
  if (blockIdx.x != 1 || threadIdx.x != 3) return;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i % 100];
  atomicAdd(out, sum);
}

__global__ void index_an_array(float* out, unsigned place) {
  volatile float own[kTile];
  own[place] = 1;
  out[threadIdx.x] = own[place];
}

__global__ void divide(float* out, float a, float b) {
  out[0] = a / b;                                      // exact division
  out[1] = __fdividef(a, b);                           // fast division
  out[2] = __frcp_rn(b);                               // reciprocal
  out[3] = static_cast<float>(double{a} / (b + 0.1));  // double division
  out[4] = __half2float(hrcp(__float2half(a)));        // half reciprocal
  out[5] = sqrtf(a) * b;                               // no division
}

// The namespace does not make it a library's kernel.
namespace thrust {
__global__ void shuffle_four_ways(float* out) {
  namespace cg = cooperative_groups;
  __shared__ cub::WarpReduce<float>::TempStorage storage;
  const auto tile = cg::tiled_partition<kTile>(cg::this_thread_block());
  float value = out[threadIdx.x];
  value += __shfl_down_sync(~0U, value, 1);            // intrinsic
  value += tile.shfl_down(value, 2);                   // tile's shuffle
  value = cg::reduce(tile, value, cg::plus<float>());  // group's reduction
  value = cub::WarpReduce<float>(storage).Sum(value);  // CUB's reduction
  out[threadIdx.x] = value;
}
}  // namespace thrust

constexpr int kSlots = 256;

// In each round, one thread adds up `radix` slots. Blocks after the second return at once.
__global__ void add_slots(float* out, const float* in, int radix) {
  __shared__ float slots[kSlots];
  if (blockIdx.x >= 2) return;
  slots[threadIdx.x] = in[blockIdx.x * kSlots + threadIdx.x];
  for (int width = kSlots / radix; width > 0; width /= radix) {
    __syncthreads();
    if (threadIdx.x >= width) continue;
    for (int i = 1; i < radix; ++i) slots[threadIdx.x] += slots[threadIdx.x + i * width];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = slots[0];
}

__global__ void copy_pairs(float2* out, const float2* in, const float* narrow) {
  const float2 pair = in[threadIdx.x];
  out[threadIdx.x] = {pair.x + narrow[threadIdx.x], pair.y};
}

// A download that waits for an upload. A kernel of 256 bytes and an upload of 1,024 run beside
// both.
void overlap(float* out, float* in, float* pinned, cudaStream_t stream) {
  cudaStream_t other = nullptr;
  cudaStreamCreate(&other);
  cudaMemcpyAsync(in + 1024, pinned + 1024, 4096, cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(pinned + 1024, in + 1024, 4096, cudaMemcpyDeviceToHost, stream);
  cudaMemcpyAsync(in, pinned, 1024, cudaMemcpyHostToDevice, other);
  copy_pairs<<<1, kTile, 0, other>>>(reinterpret_cast<float2*>(out), reinterpret_cast<float2*>(in),
                                     in + 64);
  cudaStreamDestroy(other);
}

__global__ void draw_tiles(float* out, unsigned* counter, unsigned tiles) {
  __shared__ unsigned tile;
  for (;;) {
    __syncthreads();
    if (threadIdx.x == 0) tile = atomicAdd(counter, 1);
    __syncthreads();
    if (tile >= tiles) return;
    out[tile * blockDim.x + threadIdx.x] = 1;
  }
}

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  float* in = nullptr;
  float* out = nullptr;
  float* pinned = nullptr;
  cudaStream_t stream = nullptr;
  cudaMalloc(&in, kValues * sizeof(float));
  cudaMalloc(&out, kValues * sizeof(float));
  cudaMallocHost(&pinned, kValues * sizeof(float));
  cudaStreamCreate(&stream);
  cudaMemset(in, 0, kValues * sizeof(float));
  cudaMemset(out, 0, kValues * sizeof(float));
  const dim3 grid(kSide / kTile, kSide / kTile);
  const dim3 block(kTile, kTile);
  if (scenario == "transpose") {
    transpose_naive<<<grid, block>>>(out, in);
    transpose_tiled<0><<<grid, block>>>(out, in);
  } else if (scenario == "padded") {
    transpose_tiled<1><<<grid, block, 0, stream>>>(pinned, in);
  } else if (scenario == "constant") {
    look_up<<<1, kTile>>>(out, 2);
  } else if (scenario == "cooperate") {
    cooperate<<<3, 2 * kTile>>>(reinterpret_cast<unsigned*>(out), 3);
  } else if (scenario == "alone") {
    sum_alone<<<2, 40>>>(out, in, 1000);
  } else if (scenario == "local") {
    index_an_array<<<1, kTile>>>(out, 7);
  } else if (scenario == "overlap") {
    std::fill_n(pinned, kValues, 0.0F);
    overlap(out, in, pinned, stream);
  } else if (scenario == "divide") {
    divide<<<1, 1>>>(out, 3, 7);
  } else if (scenario == "libraries") {
    thrust::shuffle_four_ways<<<1, kTile>>>(out);
  } else if (scenario == "draw") {
    draw_tiles<<<12, 2 * kTile>>>(out, reinterpret_cast<unsigned*>(in), kValues / (2 * kTile));
  } else if (scenario == "trees") {
    for (const int radix : {2, 16, kSlots}) add_slots<<<5, kSlots>>>(out, in, radix);
  }
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream);
  cudaFreeHost(pinned);
  cudaFree(out);
  cudaFree(in);
}
