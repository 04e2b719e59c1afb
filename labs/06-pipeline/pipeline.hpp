// The contracts of lab 6. packet.hpp lays out a packet, and README.md explains the stages.
//
// Pointers are device pointers: a packet's lies on a 16-byte boundary, and others are aligned only
// as their type demands. Work is queued on `stream`, and outputs are uninitialized on entry. A
// gradient has from 0 to pipeline::kMaxValues values, all finite and below 2^17 in magnitude.
//
// Each exercise says which earlier functions it can call. They are linked in: do not copy them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "../02-reductions/reductions.hpp"
#include "../03-cnat/cnat.hpp"
#include "../04-bitmap/bitmap.hpp"
#include "../05-ans/ans.hpp"
#include "given/packet.hpp"

namespace pipeline {

inline constexpr uint32_t kMaxLayers = 256;

// How a gradient is cut into layers, which lie end to end. A layer may be empty. This is a host
// object, and small enough to be a kernel's parameter.
struct Layers {
  uint32_t count;             // From 1 to kMaxLayers.
  uint32_t ends[kMaxLayers];  // One past each layer's last value.

  __host__ __device__ uint32_t begin(uint32_t layer) const {
    return layer == 0 ? 0 : ends[layer - 1];
  }
  __host__ __device__ uint32_t size(uint32_t layer) const { return ends[layer] - begin(layer); }
  __host__ __device__ uint32_t n() const { return ends[count - 1]; }

  // The layer that holds value i, which must be below n(). A binary search.
  __host__ __device__ uint32_t find(uint32_t i) const { return wah::find_word(ends, count, i); }
};

struct Settings {
  float scale;    // A layer's threshold is this times its RMS. At least 0.
  uint64_t seed;  // Of the random rounding, as in lab 3.
};

// A tile is 32 words of the mask: a word for each lane of a warp, or a row of values for each step.
inline constexpr uint32_t kTileValues = 1024;

__host__ __device__ constexpr uint32_t tile_count(size_t n) {
  return (n + kTileValues - 1) / kTileValues;
}

struct Selection {
  uint32_t* mask;  // A bitmap of n bits, as in lab 4: the unused bits of its last word are zero.
  float* values;   // The kept values, in order. It has room for n; the rest may hold anything.
  uint32_t* kept;  // How many there are.
};

}  // namespace pipeline

// ---- 1_select.cu. Can call dot_fast. None of these three waits for the stream.

// Sets thresholds[l] to `scale` times the root mean square of layer l, or to 0 if it is empty.
void layer_thresholds(float* thresholds, const float* x, const pipeline::Layers& layers,
                      float scale, cudaStream_t stream);

// Sets starts[t], for all pipeline::tile_count(n) tiles, to the number of set bits before tile t
// in a mask of n bits, and *total to the number in all of it.
void tile_starts(uint32_t* starts, uint32_t* total, const uint32_t* mask, size_t n,
                 cudaStream_t stream);

// Keeps each value that is not zero and whose magnitude is at least its layer's threshold. The
// kernel reads the thresholds from __constant__ memory. Calls never run at the same time.
void select_values(pipeline::Selection out, const float* x, const pipeline::Layers& layers,
                   const float* thresholds, cudaStream_t stream);

// ---- 2_encode.cu. Can call exercise 1, wah_compress_fast, cnat_encode_fast and ans_compress.

// Writes the packet of x, and returns its header. `packet` has pipeline::packet_room(n) bytes;
// those past the packet's length may be left holding anything. It may wait for the stream.
pipeline::Header pipeline_encode(uint8_t* packet, const float* x, const pipeline::Layers& layers,
                                 pipeline::Settings settings, cudaStream_t stream);

// ---- 3_decode.cu. Can call tile_starts, wah_decompress_fast, cnat_decode_fast and ans_decompress.

// Writes all header.n values that a valid packet stands for: 0 for those that were not kept.
// `header` is the host's copy of the packet's own. It does not wait for the stream.
void pipeline_decode(float* out, const uint8_t* packet, pipeline::Header header,
                     cudaStream_t stream);

// ---- 4_feedback.cu. Can call exercises 2 and 3, and the vector functions of lab 2.

// The sender's step. As pipeline_encode, but of gradient + residual. Then sets `residual` to that
// sum less what the packet stands for. The caller starts the residual at zero.
pipeline::Header feedback_encode(uint8_t* packet, float* residual, const float* gradient,
                                 const pipeline::Layers& layers, pipeline::Settings settings,
                                 cudaStream_t stream);

// The receiver's step: subtracts from `weights` `rate` times what the packet stands for.
void apply_packet(float* weights, float rate, const uint8_t* packet, pipeline::Header header,
                  cudaStream_t stream);

// ---- 5_fast.cu. Can call exercise 1, wah_compress_fast and ans_compress.

// Returns a graph that does the work of pipeline_encode. The caller launches it any number of
// times, with other values in `x` and `*settings` each time, and then destroys it. Neither holds
// anything yet, and `layers` does not outlive this call. The graph owns its scratch memory, moves
// nothing to the host, and never stores the kept values as floats. Several graphs may exist at
// once, but they never run at the same time. `stream` is for the capture.
cudaGraphExec_t build_encoder(uint8_t* packet, const float* x, const pipeline::Layers& layers,
                              const pipeline::Settings* settings, cudaStream_t stream);
