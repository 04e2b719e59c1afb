#include "device/check.hpp"
#include "queued.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(allocate_host)
WARPBOOK_EXPORT(free_host)
WARPBOOK_EXPORT(filter_overlap)
WARPBOOK_EXPORT(download_then_filter)

void download_then_filter(float* h_y, const float* y, size_t n, const float* h_k, size_t chunk,
                          cudaStream_t stream) {
  CUDA_CHECK(cudaMemcpyAsync(h_y, y, n * sizeof(float), cudaMemcpyDeviceToHost, stream));
  filter_overlap(h_y, n, h_k, chunk, stream);
}
