// Lab 1: what each exercise must do.
//
// Pointers are device pointers unless their name starts with h_. A function queues its work on
// `stream` and may return before that work is done. Every n from 0 up must work, also past 2^32.
// The table may differ from one call to the next. Calls never run at the same time.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

/// The number of values in the periodic table k. It is no multiple of 32, or even of 4.
inline constexpr unsigned kPeriod = 4098;

/// The number of weights in the FIR filter.
inline constexpr unsigned kTaps = 16;

/// Exercise 1. y[i] -= k[i % kPeriod] for every i < n.
void filter_global(float* y, size_t n, const float* k, cudaStream_t stream);

/// Exercise 2. The same, with the kernel reading the table from __constant__ memory.
void filter_constant(float* y, size_t n, const float* k, cudaStream_t stream);

/// Exercise 3. out[i] = taps[0] * x[i] + ... + taps[kTaps - 1] * x[i + kTaps - 1] for every i < n,
/// summed in any order, with the kernel reading the taps from __constant__ memory.
/// x holds n + kTaps - 1 values and does not overlap out, which is uninitialized on entry.
void fir_broadcast(float* out, const float* x, size_t n, const float* taps, cudaStream_t stream);

/// Exercise 4. The same as filter_global, moving y with wide loads and stores.
/// y and k may each start at any multiple of 4 bytes.
void filter_fast(float* y, size_t n, const float* k, cudaStream_t stream);

/// Exercise 5. Returns pinned host memory for n floats. n is at least 1.
float* allocate_host(size_t n);

/// Exercise 5. Releases what allocate_host returned.
void free_host(float* h_values);

/// Exercise 5. h_y[i] -= h_k[i % kPeriod] for every i < n, computed on the GPU in pieces of
/// `chunk` values (the last may be shorter), so that the copies of one piece overlap the work on
/// others. chunk is at least 1. Both arrays come from allocate_host.
///
/// To the caller this looks like work on `stream`: it starts after what `stream` already holds,
/// and h_y is complete once `stream` has finished.
void filter_overlap(float* h_y, size_t n, const float* h_k, size_t chunk, cudaStream_t stream);
