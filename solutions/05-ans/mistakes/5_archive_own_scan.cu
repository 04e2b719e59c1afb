// With no Thrust: one thread block scans the lengths in turns, and then one packs each block.
#include "ans.hpp"
#include "collectives.cuh"
#include "device/launch.hpp"

using namespace ans;

__global__ void write_front(uint8_t* archive, size_t* archive_bytes, const uint32_t* word_counts,
                            size_t n, const uint16_t* frequencies, Options options) {
  const size_t blocks = block_count(n);
  const Sections to(archive, blocks);
  to.frequencies[threadIdx.x] = frequencies[threadIdx.x];
  uint32_t total = 0;
  for (size_t first = 0; first < blocks; first += kThreads) {
    const size_t block = first + threadIdx.x;
    const uint16_t words = block < blocks ? word_counts[block] : 0;
    const Scan scan = scan_threads(padded(words));
    if (block < blocks) {
      to.index[block] = {words, static_cast<uint16_t>(bytes_in_block(block, n)),
                         total + scan.before};
    }
    total += scan.total;
  }
  if (threadIdx.x > 0) return;
  to.header->magic = kMagic;
  to.header->blocks = blocks;
  to.header->n = n;
  to.header->payload_words = total;
  to.header->options = options.precision + options.checksum * kChecksumFlag;
  to.header->checksum = 0;
  to.header->unused[0] = to.header->unused[1] = 0;
  if (blocks % 2 == 1) to.index[blocks] = {};
  *archive_bytes = archive_size(blocks, total);
}

__global__ void pack_block(uint8_t* archive, LooseBlocks from, const uint8_t* bytes, size_t n) {
  const size_t block = blockIdx.x;
  const Sections to(archive, block_count(n));
  const IndexEntry entry = to.index[block];
  const size_t state = block * kLanes + threadIdx.x;
  if (threadIdx.x < kLanes) to.states[state] = from.states[state];
  for (unsigned i = threadIdx.x; i < padded(entry.words); i += blockDim.x) {
    to.payload[entry.start + i] = i < entry.words ? from.words[block * from.capacity + i] : 0;
  }
  if (!to.header->has_checksum()) return;
  uint32_t sum = 0;
  for (unsigned i = threadIdx.x; i < entry.bytes; i += blockDim.x) {
    sum ^= bytes[block * kBlockBytes + i];
  }
  atomicXor(&to.header->checksum, sum);
}

size_t ans_archive_bound(size_t n, int /*precision*/) {
  const size_t bound = 560 + block_count(n) * 6000;
  return bound;
}

void ans_pack(uint8_t* archive, size_t* archive_bytes, LooseBlocks blocks, const uint8_t* bytes,
              size_t n, const uint16_t* frequencies, Options options, cudaStream_t stream) {
  write_front<<<1, kThreads, 0, stream>>>(archive, archive_bytes, blocks.word_counts, n,
                                          frequencies, options);
  if (n > 0) pack_block<<<block_count(n), 128, 0, stream>>>(archive, blocks, bytes, n);
}
