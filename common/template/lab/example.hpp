#pragma once

#include <cuda_runtime_api.h>

// out[r][c] = in[r][c] + bias[c], queued on `stream`. The arrays are row-major, on the device.
void add_bias(float* out, const float* in, const float* bias, int rows, int columns,
              cudaStream_t stream);
