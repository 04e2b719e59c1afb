// Functions that run beside the student's. Most check that it waits for the work that its stream
// already holds.
#pragma once

#include "filter.hpp"

/// Queues a download of y into h_y, and calls filter_overlap without waiting for it.
void download_then_filter(float* h_y, const float* y, size_t n, const float* h_k, size_t chunk,
                          cudaStream_t stream);

/// These two call the exercise on a non-blocking stream, where a copy of its table is still queued.
/// The default stream does not wait for such a stream.
void filter_with_queued_table(float* y, size_t n, const float* k);
void fir_with_queued_taps(float* out, const float* x, size_t n, const float* taps);

/// Calls filter_overlap on pinned arrays whose values do not matter, as in a probe.
void filter_blank_arrays(size_t n, size_t chunk, cudaStream_t stream);
