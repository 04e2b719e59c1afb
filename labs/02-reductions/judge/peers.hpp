// The vendor's dot products, with the result left on the device as the exercises leave theirs.
#pragma once

#include "reductions.hpp"

void dot_cublas(float* result, const float* x, const float* y, size_t n, cudaStream_t stream);
void dot_cub(float* result, const float* x, const float* y, size_t n, cudaStream_t stream);
