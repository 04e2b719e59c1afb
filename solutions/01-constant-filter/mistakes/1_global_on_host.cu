// A mistake: the values go to the host, which does the work, and come back.

#include <vector>

#include "device/check.hpp"
#include "filter.hpp"

void filter_global(float* y, size_t n, const float* k, cudaStream_t stream) {
  if (n == 0) return;
  std::vector<float> h_y(n);
  std::vector<float> h_k(kPeriod);
  CUDA_CHECK(cudaStreamSynchronize(stream));
  CUDA_CHECK(cudaMemcpy(h_y.data(), y, n * sizeof(float), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemcpy(h_k.data(), k, kPeriod * sizeof(float), cudaMemcpyDeviceToHost));
  for (size_t i = 0; i < n; ++i) h_y[i] -= h_k[i % kPeriod];
  CUDA_CHECK(cudaMemcpyAsync(y, h_y.data(), n * sizeof(float), cudaMemcpyHostToDevice, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
}
