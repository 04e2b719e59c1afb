#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>

#include "device/buffer.hpp"
#include "reductions.hpp"
#include "worker/export.hpp"

decltype(dot_fast) dot_cub;
WARPBOOK_EXPORT(dot_cub)

namespace {

struct Product {
  const float* x;
  const float* y;
  __device__ float operator()(size_t i) const { return x[i] * y[i]; }
};

}  // namespace

void dot_cub(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  size_t bytes = 0;
  const auto reduce = [&](void* scratch) {
    CUDA_CHECK(cub::DeviceReduce::TransformReduce(
        scratch, bytes, thrust::counting_iterator<size_t>(0), result, n, cuda::std::plus<float>{},
        Product{x, y}, 0.0F, stream));
  };
  reduce(nullptr);  // only asks how much scratch it needs
  reduce(warpbook::DeviceBuffer<char>(bytes, stream).data());
}
