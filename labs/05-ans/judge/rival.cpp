#include "rival.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/launch.hpp"
#include "peers.hpp"

namespace ans {
namespace {

using warpbook::ceil_div;
using warpbook::Device;

constexpr size_t kSmallestChunk = size_t{4} << 10;
constexpr size_t kLargestChunk = size_t{2} << 20;

// The powers of two, as far as the first that holds all n bytes.
std::vector<size_t> chunk_sizes(size_t n) {
  std::vector<size_t> sizes{kSmallestChunk};
  while (sizes.back() < std::min(n, kLargestChunk)) sizes.push_back(2 * sizes.back());
  return sizes;
}

// Device memory that serves every chunk size.
class Arena {
 public:
  Arena(Device& device, const Bytes& bytes) : device_(device), n_(bytes.size()) {
    size_t packed_bytes = 0;
    size_t scratch_bytes = 0;
    for (const size_t chunk : chunk_sizes(n_)) {
      const ChunkNeeds needs = needs_of(chunk);
      packed_bytes = std::max(packed_bytes, ceil_div(n_, chunk) * needs.room);
      scratch_bytes = std::max(scratch_bytes, needs.scratch_bytes);
    }
    plain_ = device.in_out("plain", bytes);
    packed_ = device.output<uint8_t>("packed", packed_bytes);
    scratch_ = device.output<uint8_t>("scratch", scratch_bytes);
  }

  // Compresses the bytes, ready to be decompressed into `decoded`.
  Chunks compress(size_t chunk, uint8_t* decoded) {
    const size_t count = ceil_div(n_, chunk);
    const auto every = [&](size_t stride, uint8_t* first) {
      std::vector<void*> starts(count);
      for (size_t i = 0; i < count; ++i) starts[i] = first + i * stride;
      return device_.in_out("starts", starts).pointer;
    };
    std::vector<size_t> lengths(count, chunk);
    lengths.back() = n_ - (count - 1) * chunk;
    const Chunks chunks{.count = count,
                        .longest = chunk,
                        .plain = every(chunk, plain_),
                        .plain_bytes = device_.in_out("plain_bytes", lengths),
                        .packed = every(needs_of(chunk).room, packed_),
                        .packed_bytes = device_.output<size_t>("packed_bytes", count),
                        .decoded = every(chunk, decoded),
                        .decoded_bytes = device_.output<size_t>("decoded_bytes", count),
                        .statuses = device_.output<int>("statuses", count),
                        .scratch = scratch_,
                        .scratch_bytes = scratch_.size};
    device_.call(FUNCTION(nvcomp_compress), chunks, device_.stream());
    return chunks;
  }

 private:
  ChunkNeeds needs_of(size_t chunk) {
    return device_.call(FUNCTION(nvcomp_needs), ceil_div(n_, chunk), chunk);
  }

  Device& device_;
  size_t n_;
  warpbook::Remote<uint8_t> plain_;
  warpbook::Remote<uint8_t> packed_;
  warpbook::Remote<uint8_t> scratch_;
};

size_t fastest_chunk(Device& device, Arena& arena, size_t n, const char* function) {
  const auto decoded = device.output<uint8_t>("decoded", n);
  size_t fastest = 0;
  double least = INFINITY;
  for (const size_t chunk : chunk_sizes(n)) {
    const Chunks chunks = arena.compress(chunk, decoded);
    const double time = device.time_call(function, warpbook::pack(chunks, device.stream())).median;
    if (time < least) {
      least = time;
      fastest = chunk;
    }
  }
  return fastest;
}

}  // namespace

void time_nvcomp(warpbook::Trial& trial, const Bytes& bytes, Direction direction) {
  if (!trial.is_timed() || bytes.empty()) return;
  const std::string label = trial.timings().back().label;
  if (!trial.load_peer("nvcomp")) {
    if (direction == Direction::kCompress) trial.note("nvCOMP is not installed, so not timed");
    return;
  }
  Device& device = trial.device;
  const auto function =
      direction == Direction::kCompress ? FUNCTION(nvcomp_compress) : FUNCTION(nvcomp_decompress);
  Arena arena(device, bytes);
  const size_t chunk = fastest_chunk(device, arena, bytes.size(), function.name);

  // Timed afresh, because the least of many times is a lucky one.
  const auto decoded = device.output<uint8_t>("decoded", bytes.size());
  const Chunks chunks = arena.compress(chunk, decoded);
  trial.time_peer("nvCOMP", function, chunks, device.stream());
  device.call(FUNCTION(nvcomp_decompress), chunks, device.stream());
  if (device.read(decoded) != bytes) throw std::runtime_error("nvCOMP's round trip is wrong");

  const auto sizes = device.read(warpbook::Remote<size_t>{chunks.packed_bytes, chunks.count});
  trial.note(fmt::format("{}: nvCOMP is fastest on chunks of {} KiB, with ratio {:.3f}", label,
                         chunk >> 10, std::reduce(sizes.begin(), sizes.end(), 0.0) / bytes.size()));
}

}  // namespace ans
