// How the judge checks that exercise 5 waits for the work that its stream already holds.
#pragma once

#include "filter.hpp"

/// Queues a download of y into h_y, and calls filter_overlap without waiting for it.
void download_then_filter(float* h_y, const float* y, size_t n, const float* h_k, size_t chunk,
                          cudaStream_t stream);
