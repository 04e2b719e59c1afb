// The CPU loop as it stands, with one thread for each block.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/launch.hpp"

using namespace ans;

__global__ void encode_blocks(LooseBlocks out, const uint8_t* bytes, size_t n,
                              const uint16_t* frequencies, int precision) {
  __shared__ uint32_t first_slot[kSymbols];
  first_slot[threadIdx.x] = scan_threads(frequencies[threadIdx.x]).before;
  __syncthreads();
  const size_t block = size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (block >= block_count(n)) return;

  uint32_t* states = out.states + block * kLanes;
  for (unsigned lane = 0; lane < kLanes; ++lane) states[lane] = kMinState;
  uint32_t count = 0;
  for (unsigned i = 0; i < bytes_in_block(block, n); ++i) {
    const uint8_t symbol = bytes[block * kBlockBytes + i];
    const uint32_t f = frequencies[symbol];
    uint32_t x = states[i % kLanes];
    if (x >= f << (31 - precision)) {
      out.words[block * out.capacity + count++] = x;
      x >>= 16;
    }
    states[i % kLanes] = (x / f << precision) + x % f + first_slot[symbol];
  }
  out.word_counts[block] = count;
}

size_t ans_block_capacity(int precision) {
  return 256 * precision;
}

void ans_encode(LooseBlocks out, const uint8_t* bytes, size_t n, const uint16_t* frequencies,
                int precision, cudaStream_t stream) {
  encode_blocks<<<block_count(n) / kThreads + 1, kThreads, 0, stream>>>(out, bytes, n, frequencies,
                                                                        precision);
}
