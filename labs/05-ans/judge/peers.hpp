// NVIDIA's own ANS coder, nvCOMP, which is timed beside exercise 6 where it is installed.
// Its format is another: it cuts the input into chunks, each with its own table and output buffer.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace ans {

struct ChunkNeeds {
  size_t room;  // For one compressed chunk.
  size_t scratch_bytes;
};

// Each array is on the device, and has `count` elements.
struct Chunks {
  size_t count;
  size_t longest;
  void* const* plain;
  const size_t* plain_bytes;
  void* const* packed;
  size_t* packed_bytes;
  void* const* decoded;
  size_t* decoded_bytes;
  int* statuses;
  uint8_t* scratch;
  size_t scratch_bytes;
};

}  // namespace ans

ans::ChunkNeeds nvcomp_needs(size_t count, size_t longest);
void nvcomp_compress(ans::Chunks chunks, cudaStream_t stream);    // From `plain` to `packed`.
void nvcomp_decompress(ans::Chunks chunks, cudaStream_t stream);  // From `packed` to `decoded`.
