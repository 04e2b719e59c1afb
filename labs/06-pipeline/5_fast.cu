// Exercise 5: the encoder as one CUDA graph.
//
// A graph's arguments are frozen when it is captured, and nothing can be waited for. So whatever
// changes between launches must be read from device memory: the scale, the seed and the sizes.
// Three small kernels do that, and the functions of earlier exercises do the rest.
//
//   x --layer_thresholds--> RMS --mark_values--> mask --wah_compress_fast--------------> packet
//                                                  \--gather_codes--> codes --ans_compress--/

// TODO: When you reach the rounding, include <curand_kernel.h>.

#include "device/buffer.hpp"
#include "device/check.hpp"
#include "device/launch.hpp"
#include "device/todo.hpp"
#include "pipeline.hpp"
#include "tiles.cuh"

using namespace pipeline;
using warpbook::DeviceBuffer;

// Writes the mask, with a warp for each tile. A layer's threshold is its RMS times the scale.
__global__ void mark_values(uint32_t* mask, const float* x, const __grid_constant__ Layers layers,
                            const float* rms, const Settings* settings) {
  // TODO 1: Walk down the tile's rows, as in exercise 1. A ballot makes one word of the mask.
}

// Exercise 1's gather, with a warp for each tile. It rounds each kept value as it moves it, so the
// value is stored as one byte and never as a float.
__global__ void gather_codes(uint8_t* codes, const float* x, uint32_t n, const uint32_t* mask,
                             const uint32_t* starts, const Settings* settings) {
  // TODO 2: Bring your gather, and round as in lab 3's exercise 4, with settings->seed.
}

// One thread does here what exercise 2 needed the host for. The packet's header already holds
// `kept` and `mask_words`.
__global__ void plan_archive(uint8_t* packet, ans::Item* item, uint32_t n) {
  // TODO 3: Fill in the rest of the header, the zeros after the mask, and *item.
}

// Queues every stage on `stream`. The scratch buffers are freed when this function returns, which
// is within the capture. So the graph allocates and frees them at each launch.
void queue_encoder(uint8_t* packet, const float* x, const Layers& layers, const Settings* settings,
                   cudaStream_t stream) {
  // TODO 4: Take scratch memory for the worst case, in which all n values are kept. Call
  // layer_thresholds with a scale of 1 to get each layer's RMS. Then queue mark_values,
  // tile_starts, gather_codes, wah_compress_fast, plan_archive and ans_compress.
}

cudaGraphExec_t build_encoder(uint8_t* packet, const float* x, const Layers& layers,
                              const Settings* settings, cudaStream_t stream) {
  // TODO 5: Begin a capture on `stream`, call queue_encoder, end the capture, and instantiate.
  warpbook::todo();
}
