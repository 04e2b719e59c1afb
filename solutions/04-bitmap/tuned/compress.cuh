// The compressor.
//
// When a thread owns a row, every shift is a constant, and threads that read shared memory 31 words
// apart use different banks. So each thread finds the groups of its row that *end* a code word, and
// lists them. Then the threads share out that list, and make a code word from each entry. A tile in
// the middle of a long fill makes none.
#pragma once

#include "look_back.cuh"
#include "tiles.cuh"

namespace wah {
namespace {

constexpr unsigned kTileWords = kThreads * kRowWords;
constexpr unsigned kTileGroups = kThreads * kRowGroups;

// Returns 2 * mask, plus 1 if the top 31 bits of `bits` are not all the same. The carry flag does
// that in fewer instructions than a comparison.
__device__ uint32_t append_is_mixed(uint32_t mask, uint32_t bits) {
  asm("{ .reg .b32 unused;\n"
      "  add.cc.u32 unused, %1, 0xFFFFFFFC;\n"  // It carries unless bits + 2 is from 0 to 3.
      "  addc.u32 %0, %0, %0; }"
      : "+r"(mask)
      : "r"(bits + 2));
  return mask;
}

// Bit g is set if group g of the row ends a code word. The bitmap has `remaining` groups from the
// start of this row on, which is negative for a row past its end.
__device__ uint32_t find_word_ends(const uint32_t* row, int remaining) {
  // In both, bit g describes group g + 1. That starts at bit 31 - g of word g.
  uint32_t next_is_mixed = 0;
  uint32_t next_first_bit = 0;
#pragma unroll
  for (int g = kRowGroups - 1; g >= 0; --g) {
    const uint32_t top_aligned =
        g == 31 ? row[g] << 1 : __funnelshift_r(row[g], row[g + 1], 30 - g);
    next_is_mixed = append_is_mixed(next_is_mixed, top_aligned);
    next_first_bit |= row[g] & 1u << (31 - g);
  }
  next_first_bit = __brev(next_first_bit);
  const uint32_t is_mixed = append_is_mixed(next_is_mixed, row[0] << 1);
  const uint32_t first_bit = next_first_bit << 1 | (row[0] & 1);
  const uint32_t ends = is_mixed | next_is_mixed | (first_bit ^ next_first_bit);
  if (remaining > int{kRowGroups}) return ends;
  if (remaining <= 0) return 0;
  const uint32_t last = 1u << (remaining - 1);  // The bitmap's last group always ends a word.
  return (ends & (last - 1)) | last;
}

// Called by a whole warp. Lists the groups that end a word, from `place` on.
__device__ void list_ends(uint16_t* place, uint32_t ends, uint32_t row_start) {
  if (__all_sync(kAllLanes, ends == ~0u)) {
    // On noise, the lanes' places would lie in only two banks. So the warp writes them together.
    const unsigned back = threadIdx.x % kWarpSize * (kRowGroups - 1);
#pragma unroll
    for (unsigned i = 0; i < kWarpSize * kRowGroups; i += kWarpSize) {
      (place - back)[i] = row_start - back + i;
    }
  } else if (ends != 0) {
#pragma unroll
    for (unsigned g = 0; g < kRowGroups; ++g) {
      if ((ends >> g & 1) != 0) *place++ = row_start + g;
    }
  }
}

__global__ void __launch_bounds__(kThreads, 4)
    compress(uint32_t* words, uint32_t* word_count, const uint32_t* bitmap, size_t bits,
             uint32_t groups, Chain chain) {
  alignas(uint4) __shared__ uint32_t staged[kTileWords + 1];
  __shared__ uint16_t last_groups[kTileGroups];  // of each code word that ends in this tile
  const uint32_t tile = take_tile(chain);
  stage_tile<kTileWords>(staged, bitmap, bitmap_words(bits), tile);

  const uint32_t tile_start = tile * kTileGroups;
  const uint32_t row_start = threadIdx.x * kRowGroups;
  const uint32_t ends =
      find_word_ends(staged + threadIdx.x * kRowWords, groups - tile_start - row_start);
  // The sum counts code words, and the greatest is where the last of them ends.
  const uint32_t last_end = ends == 0 ? 0 : tile_start + row_start + kRowGroups - __clz(ends);
  const BlockScan scan = scan_block<kThreads>({static_cast<uint32_t>(__popc(ends)), last_end});
  publish(chain, tile, kOwnTotals, scan.whole);

  // Doing this before the look-back gives the earlier tiles time to publish.
  list_ends(last_groups + scan.before.sum, ends, row_start);
  const Totals earlier = look_back(chain, tile, scan.whole);

  uint32_t* const target = words + earlier.sum;
  const auto write_word = [&](int i, uint32_t length) {
    const unsigned bit = last_groups[i] * kGroupBits;
    const uint32_t group = __funnelshift_r(staged[bit / 32], staged[bit / 32 + 1], bit) & kAllOnes;
    target[i] = make_word(group, length);
  };
  // Only the look-back knows where the tile's first word starts.
  const auto count = static_cast<int>(scan.whole.sum);
  int i = static_cast<int>(threadIdx.x);
  if (i < count) {
    const uint32_t previous = i == 0 ? earlier.greatest - 1 - tile_start : last_groups[i - 1];
    write_word(i, last_groups[i] - previous);
  }
#pragma unroll 4
  for (i += kThreads; i < count; i += kThreads) write_word(i, last_groups[i] - last_groups[i - 1]);
  if (tile == gridDim.x - 1 && threadIdx.x == 0) *word_count = earlier.sum + scan.whole.sum;
}

}  // namespace
}  // namespace wah
