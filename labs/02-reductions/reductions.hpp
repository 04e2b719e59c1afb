// The functions of lab 2, and what each must do.
//
// For all of them: pointers are device pointers, aligned only as a float is. Any n from 0 up must
// work, past 2^32 too. Outputs are uninitialized on entry. Work is queued on `stream`, and scratch
// memory comes from cudaMallocAsync, for which warpbook::DeviceBuffer is a shorthand.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

// 1_vector.cu. `out` may be the very same array as an input.

// out[i] = x[i] + y[i]
void vector_add(float* out, const float* x, const float* y, size_t n, cudaStream_t stream);

// out[i] = x[i] - y[i]
void vector_subtract(float* out, const float* x, const float* y, size_t n, cudaStream_t stream);

// out[i] = factor * x[i]
void vector_scale(float* out, const float* x, float factor, size_t n, cudaStream_t stream);

// out[i] = *factor * x[i]. The factor is on the device, where an earlier kernel on `stream` may
// still be computing it, so do not wait for it on the host.
void vector_scale_indirect(float* out, const float* x, const float* factor, size_t n,
                           cudaStream_t stream);

// 2_padded.cu

// Allocates a vector v of n floats with `pad` zeros on each side, so that v[-pad] to v[n + pad - 1]
// can all be read. Returns v. The n values themselves may hold anything. pad is at least 1.
float* padded_create(size_t n, size_t pad, cudaStream_t stream);

// Frees a vector that padded_create returned for this `pad`.
void padded_destroy(float* v, size_t pad, cudaStream_t stream);

// A moving sum: out[i] = v[i - radius] + ... + v[i + radius]. v has at least `radius` zeros of
// padding on each side, and `out` is another array, with none. radius is from 0 to 64.
void padded_window_sum(float* out, const float* v, size_t n, int radius, cudaStream_t stream);

// 3_tree.cu, 4_warp.cu and 6_fast.cu.
// *result = x[0] * y[0] + ... + x[n - 1] * y[n - 1], added in any order. It is 0 if n is.

// Each block adds up its threads' sums with a tree in shared memory.
void dot_tree(float* result, const float* x, const float* y, size_t n, cudaStream_t stream);

// Each warp adds up its lanes' sums with shuffles.
void dot_warp(float* result, const float* x, const float* y, size_t n, cudaStream_t stream);

// One kernel launch (a memset is none), and the same bits every time that it is called with the
// same arguments on the same GPU.
void dot_fast(float* result, const float* x, const float* y, size_t n, cudaStream_t stream);

// 5_thrust.cu. These two wait for `stream`, and return the result to the host.

float dot_thrust(const float* x, const float* y, size_t n, cudaStream_t stream);

// The Euclidean norm: the square root of the sum of the squares.
float norm_thrust(const float* x, size_t n, cudaStream_t stream);
