// How one warp turns an item's counts into its table. Each lane takes eight neighbouring symbols.
#pragma once

#include "job.cuh"

namespace ans {
namespace {

constexpr unsigned kLaneSymbols = kSymbols / kLanes;

// The sum of the values of the lanes below this one.
__device__ uint32_t sum_below(uint32_t value) {
  uint32_t running = value;
  for (unsigned distance = 1; distance < kLanes; distance *= 2) {
    const uint32_t below = __shfl_up_sync(kAllLanes, running, distance);
    if (lane_index() >= distance) running += below;
  }
  return running - value;
}

struct alignas(16) Frequencies {
  uint16_t of[kLaneSymbols];
};

// Finds the largest scale at which the rounded shares still fit the slots. The spare slots go to
// the symbols that would grow at the next scale.
__device__ Frequencies frequencies_for(const float (&shares)[kLaneSymbols], uint32_t slots) {
  // Adding 2^23 rounds to a whole number in the low bits, and is faster than a conversion.
  const auto at = [](float share, float scale) {
    constexpr float kWhole = 1 << 23;
    const float least = share > 0 ? kWhole + 1 : kWhole;
    return __float_as_uint(fmaxf(least, fmaf(share, scale, kWhole))) - __float_as_uint(kWhole);
  };
  const auto own_total = [&](float scale) {
    uint32_t total = 0;
    for (const float share : shares) total += at(share, scale);
    return total;
  };
  float scale = 0;
  for (uint32_t step = slots; step > 0; step /= 2) {
    const float larger = scale + static_cast<float>(step);
    if (warp_sum(own_total(larger)) <= slots) scale = larger;
  }
  const uint32_t own = own_total(scale);
  int spare = slots - warp_sum(own) - sum_below(own_total(scale + 1) - own);
  Frequencies frequencies;
#pragma unroll
  for (unsigned k = 0; k < kLaneSymbols; ++k) {
    frequencies.of[k] = at(shares[k], spare > 0 ? scale + 1 : scale);
    spare -= frequencies.of[k] - at(shares[k], scale);
  }
  return frequencies;
}

// Called by a whole warp. Writes the table, and the header of an archive with no payload. The
// item's last segment corrects that.
__device__ Frequencies write_front(const Job& job, const Item& item,
                                   const volatile uint32_t* counts) {
  const Options options = job.options;
  const uint32_t n = item.n;
  float shares[kLaneSymbols];
  // Equal bytes cancel in pairs, so the checksum needs no pass over the input: it is the XOR of the
  // symbols that occur an odd number of times.
  uint32_t checksum = 0;
#pragma unroll
  for (unsigned k = 0; k < kLaneSymbols; ++k) {
    const unsigned symbol = lane_index() * kLaneSymbols + k;
    const uint32_t count = counts[symbol];
    shares[k] = static_cast<float>(count) * (1.0F / max(n, 1u));
    if (options.checksum && count % 2 == 1) checksum ^= symbol;
  }
  checksum = warp_xor(checksum);
  const Frequencies frequencies = frequencies_for(shares, 1u << options.precision);

  const uint32_t blocks = block_count(n);
  const Sections sections(job.archives + item.archive_offset, blocks);
  reinterpret_cast<Frequencies*>(sections.frequencies)[lane_index()] = frequencies;
  if (lane_index() == 0) {
    const uint32_t flags = options.precision | (options.checksum ? kChecksumFlag : 0);
    *sections.header = Header{kMagic, blocks, n, 0, flags, checksum, {0, 0}};
    if (blocks % 2 == 1) sections.index[blocks] = IndexEntry{};
    job.archive_bytes[item_index()] = archive_size(blocks, 0);
  }
  return frequencies;
}

// Called by one thread, when it knows where a segment's words start.
__device__ void write_entry(const Job& job, const Item& item, uint32_t block, uint32_t start,
                            uint32_t words) {
  const uint32_t blocks = block_count(item.n);
  const Sections sections(job.archives + item.archive_offset, blocks);
  sections.index[block] = {static_cast<uint16_t>(words),
                           static_cast<uint16_t>(bytes_in_block(block, item.n)), start};
  if (block != blocks - 1) return;
  sections.header->payload_words = start + padded(words);
  job.archive_bytes[item_index()] = archive_size(blocks, start + padded(words));
}

}  // namespace
}  // namespace ans
