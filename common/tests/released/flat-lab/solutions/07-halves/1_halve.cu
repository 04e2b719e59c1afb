#include "../04-bitmap/warp.cuh"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "halves.hpp"

constexpr unsigned kThreads = 8 * wah::kWarpSize;

__global__ void halve_in_place(float* values, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= 0.5F;
}

void halve(float* out, const uint8_t* codes, size_t n, cudaStream_t stream) {
  // BEGIN SOLUTION
  //> warpbook::todo();
  if (n == 0) return;
  cnat_decode(out, codes, n, stream);
  halve_in_place<<<warpbook::ceil_div(n, kThreads), kThreads, 0, stream>>>(out, n);
  // END SOLUTION
}
