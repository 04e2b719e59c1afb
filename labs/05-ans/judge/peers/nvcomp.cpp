#include <nvcomp/ans.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "peers.hpp"
#include "worker/export.hpp"

WARPBOOK_EXPORT(nvcomp_needs)
WARPBOOK_EXPORT(nvcomp_compress)
WARPBOOK_EXPORT(nvcomp_decompress)

namespace {

void check(nvcompStatus_t status) {
  if (status != nvcompSuccess) throw std::runtime_error("nvCOMP error " + std::to_string(status));
}

nvcompStatus_t* statuses_of(const ans::Chunks& chunks) {
  return reinterpret_cast<nvcompStatus_t*>(chunks.statuses);
}

}  // namespace

ans::ChunkNeeds nvcomp_needs(size_t count, size_t longest) {
  size_t room = 0;
  size_t to_compress = 0;
  size_t to_decompress = 0;
  check(nvcompBatchedANSCompressGetMaxOutputChunkSize(longest, nvcompBatchedANSCompressDefaultOpts,
                                                      &room));
  check(nvcompBatchedANSCompressGetTempSizeAsync(
      count, longest, nvcompBatchedANSCompressDefaultOpts, &to_compress, count * longest));
  check(nvcompBatchedANSDecompressGetTempSizeAsync(
      count, longest, nvcompBatchedANSDecompressDefaultOpts, &to_decompress, count * longest));
  constexpr size_t kAlignment = 256;  // More than nvCOMP requires, which it says may be faster.
  return {(room + kAlignment - 1) / kAlignment * kAlignment, std::max(to_compress, to_decompress)};
}

void nvcomp_compress(ans::Chunks chunks, cudaStream_t stream) {
  check(nvcompBatchedANSCompressAsync(
      chunks.plain, chunks.plain_bytes, chunks.longest, chunks.count, chunks.scratch,
      chunks.scratch_bytes, chunks.packed, chunks.packed_bytes, nvcompBatchedANSCompressDefaultOpts,
      statuses_of(chunks), stream));
}

void nvcomp_decompress(ans::Chunks chunks, cudaStream_t stream) {
  check(nvcompBatchedANSDecompressAsync(
      chunks.packed, chunks.packed_bytes, chunks.plain_bytes, chunks.decoded_bytes, chunks.count,
      chunks.scratch, chunks.scratch_bytes, chunks.decoded, nvcompBatchedANSDecompressDefaultOpts,
      statuses_of(chunks), stream));
}
