// Exercise 5, tuned for speed. Read the plain answer, ../5_softmax.cu, first.
//
// A block keeps its row in registers, so the row is read once, and each value needs one exp. Only
// what does not fit is read twice, with a running maximum. A multiprocessor has registers for a
// row of about 45,000 values.
#include <algorithm>
#include <array>
#include <cfloat>

#include "device/check.hpp"
#include "device/launch.hpp"
#include "images.hpp"

namespace {

constexpr unsigned kLanes = 32;

// Gives every thread the combination of all threads' values. `of_warp` is used only once.
template <unsigned kThreads, typename Combine>
__device__ float combine_in_block(float own, float* of_warp, Combine combine) {
  const auto combine_lanes = [&](unsigned lanes) {
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
      own = combine(own, __shfl_xor_sync(~0U, own, distance));
    }
  };
  combine_lanes(kLanes);
  if constexpr (kThreads > kLanes) {
    if (threadIdx.x % kLanes == 0) of_warp[threadIdx.x / kLanes] = own;
    __syncthreads();
    own = of_warp[threadIdx.x % (kThreads / kLanes)];
    combine_lanes(kThreads / kLanes);
  }
  return own;
}

// kCount of a thread's values, which lie kThreads apart. An array stays in registers only if every
// index is a constant, so the loops are unrolled. `left` counts the columns from the first value
// on.
template <int kThreads, int kCount>
struct Values {
  float at[kCount];

  // All loads start before any is waited for.
  __device__ Values(const float* first, int left) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at[i] = i * kThreads < left ? first[i * kThreads] : -INFINITY;
  }

  __device__ float maximum(float at_least) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) at_least = fmaxf(at_least, at[i]);
    return at_least;
  }

  // Replaces each x with exp(x - maximum), and returns their sum.
  __device__ float exponentiate(float maximum) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum += at[i] = __expf(at[i] - maximum);
    return sum;
  }

  __device__ void store(float* first, int left, float scale) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (i * kThreads < left) __stcs(first + i * kThreads, at[i] * scale);
    }
  }
};

template <int kThreads, int kKept>
__global__ void __launch_bounds__(kThreads, 1)
    softmax_rows(float* out, const float* in, int columns) {
  constexpr int kBatch = 8;
  const size_t start = size_t{blockIdx.x} * columns + threadIdx.x;
  const int left = columns - static_cast<int>(threadIdx.x);
  in += start;
  out += start;

  float rest_maximum = -FLT_MAX;
  float rest_sum = 0;
#pragma unroll 1
  for (int i = kKept * kThreads; i < left; i += kBatch * kThreads) {
    Values<kThreads, kBatch> batch(in + i, left - i);
    const float maximum = batch.maximum(rest_maximum);
    rest_sum = rest_sum * __expf(rest_maximum - maximum) + batch.exponentiate(maximum);
    rest_maximum = maximum;
  }

  __shared__ float maxima[kLanes];
  __shared__ float sums[kLanes];
  Values<kThreads, kKept> kept(in, left);
  const float maximum = combine_in_block<kThreads>(kept.maximum(rest_maximum), maxima,
                                                   [](float a, float b) { return fmaxf(a, b); });
  const float own_sum = rest_sum * __expf(rest_maximum - maximum) + kept.exponentiate(maximum);
  const float scale =
      1 / combine_in_block<kThreads>(own_sum, sums, [](float a, float b) { return a + b; });
  kept.store(out, left, scale);

#pragma unroll 1
  for (int i = kKept * kThreads; i < left; i += kBatch * kThreads) {
    Values<kThreads, kBatch> batch(in + i, left - i);
    batch.exponentiate(maximum);
    batch.store(out + i, left - i, scale);
  }
}

struct Version {
  void (*kernel)(float*, const float*, int);
  unsigned threads;
  unsigned columns;  // that it keeps in registers
};

template <int kThreads, int kKept>
Version version() {
  return {softmax_rows<kThreads, kKept>, kThreads, kThreads * kKept};
}

}  // namespace

void softmax(float* out, const float* in, size_t rows, size_t columns, cudaStream_t stream) {
  if (rows == 0 || columns == 0) return;
  const std::array versions{version<32, 8>(),   version<64, 16>(),  version<128, 16>(),
                            version<512, 8>(),  version<512, 16>(), version<512, 40>(),
                            version<1024, 44>()};
  // The smallest that holds a row, or else the last.
  const Version chosen =
      *std::find_if(versions.begin(), versions.end() - 1,
                    [&](const Version& each) { return each.columns >= columns; });
  chosen.kernel<<<rows, chosen.threads, 0, stream>>>(out, in, static_cast<int>(columns));
  CUDA_CHECK(cudaGetLastError());
}
