// Exercise 6, tuned for speed. Read the plain answer, ../6_fast.cu, first.
//
// The coder is limited by instructions, not by memory: what counts is the work in one row, 16
// instructions to encode and about 20 to decode. So a row has no division, and a full segment needs
// no bounds check. The compressor stores each word once. It takes two launches, or only one if all
// items are small.
#include "ans.hpp"
#include "compress.cuh"
#include "count.cuh"
#include "decompress.cuh"
#include "device/buffer.hpp"
#include "device/check.hpp"
#include "small_items.cuh"

using namespace ans;

void ans_compress(uint8_t* archives, size_t* archive_bytes, const uint8_t* bytes, Batch batch,
                  Options options, cudaStream_t stream) {
  if (batch.count == 0) return;
  Job job{.archives = archives,
          .archive_bytes = archive_bytes,
          .bytes = bytes,
          .items = batch.items,
          .options = options};
  if (batch.longest <= kTileBytes) {
    launch_for_small_items(job, batch, stream);
    CUDA_CHECK(cudaGetLastError());
    return;
  }
  warpbook::DeviceBuffer<Tally> tallies(batch.count, stream);
  warpbook::DeviceBuffer<uint32_t> notices(batch.span / kTileBytes + batch.count, stream);
  CUDA_CHECK(cudaMemsetAsync(tallies.data(), 0, tallies.bytes(), stream));
  job.tallies = tallies.data();
  job.all_notices = notices.data();
  const dim3 grid = grid_for(count_bytes, batch, /*shared_bytes=*/0, waves_for(batch));
  count_bytes<<<grid, kThreads, 0, stream>>>(job);
  launch_encoder(job, batch, stream);
  CUDA_CHECK(cudaGetLastError());
}

void ans_decompress(uint8_t* bytes, uint32_t* damage, const uint8_t* archives, Batch batch,
                    cudaStream_t stream) {
  if (batch.count == 0) return;
  CUDA_CHECK(cudaMemsetAsync(damage, 0, batch.count * sizeof(uint32_t), stream));
  // Some thread blocks run faster than others. With several waves, none is left to finish alone.
  const dim3 grid = grid_for(decode_tiles, batch, /*shared_bytes=*/0, /*waves=*/4);
  decode_tiles<<<grid, kThreads, 0, stream>>>(bytes, damage, archives, batch.items);
  CUDA_CHECK(cudaGetLastError());
}
