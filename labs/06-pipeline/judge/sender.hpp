// What the cases do with exercise 5's graph. exports.cpp defines these, in the worker.
#pragma once

#include "pipeline.hpp"

void launch_graph(cudaGraphExec_t graph, cudaStream_t stream);
void destroy_graph(cudaGraphExec_t graph);

uint8_t* allocate_pinned(size_t bytes);
void free_pinned(uint8_t* h_bytes);

// Launches the graph and downloads its packet, which has at most `room` bytes. It waits once, for
// the header, which says how long the rest is.
void launch_and_download(uint8_t* h_packet, const uint8_t* packet, size_t room,
                         cudaGraphExec_t graph, cudaStream_t stream);

// What that is up against: downloading the gradient as it is.
void download_raw(uint8_t* h_bytes, const float* x, size_t n, cudaStream_t stream);
