#include <cublas_v2.h>

#include <cstdint>
#include <stdexcept>

#include "reductions.hpp"
#include "worker/export.hpp"

decltype(dot_fast) dot_cublas;
WARPBOOK_EXPORT(dot_cublas)

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

cublasHandle_t create_handle(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, stream));
  check(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  return handle;
}

}  // namespace

void dot_cublas(float* result, const float* x, const float* y, size_t n, cudaStream_t stream) {
  // Made during the warm-up, so that it is not timed. A worker has only the one stream.
  static cublasHandle_t handle = create_handle(stream);
  check(cublasSdot_64(handle, static_cast<int64_t>(n), x, 1, y, 1, result));
}
