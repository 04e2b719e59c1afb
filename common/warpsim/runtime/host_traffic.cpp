#include "warpsim/runtime/host_traffic.hpp"

#include <algorithm>

namespace warpsim {

void HostTraffic::use_stream(StreamNumber stream) {
  streams_.insert(stream);
  counters_.streams_used = streams_.size();
}

void HostTraffic::allocate(uint64_t bytes) {
  ++counters_.allocations;
  counters_.allocated_bytes += bytes;
  level_ += static_cast<int64_t>(bytes);
  counters_.peak_allocated_bytes = std::max<int64_t>(counters_.peak_allocated_bytes, level_);
}

void HostTraffic::free(uint64_t bytes) {
  counters_.freed_bytes += bytes;
  level_ -= static_cast<int64_t>(bytes);
}

void HostTraffic::copy(Turn turn, uint64_t bytes, bool is_upload, const StreamClock& clock) {
  if (is_upload) {
    counters_.upload_kernel_overlap_bytes +=
        upload_kernel_.add(Overlap::kFirst, turn, bytes, clock);
  } else {
    counters_.download_kernel_overlap_bytes +=
        download_kernel_.add(Overlap::kFirst, turn, bytes, clock);
  }
  counters_.upload_download_overlap_bytes +=
      upload_download_.add(is_upload ? Overlap::kFirst : Overlap::kSecond, turn, bytes, clock);

  const auto is_concurrent = [&](const auto& kernel) { return !clock.is_after(kernel.second); };
  if (std::any_of(last_kernels_.begin(), last_kernels_.end(), is_concurrent)) {
    counters_.overlappable_copy_bytes += bytes;
  } else {
    lone_copies_[turn.stream].push_back({turn, bytes});
  }
}

void HostTraffic::kernel(Turn turn, uint64_t stored_bytes, const StreamClock& clock) {
  counters_.upload_kernel_overlap_bytes +=
      upload_kernel_.add(Overlap::kSecond, turn, stored_bytes, clock);
  counters_.download_kernel_overlap_bytes +=
      download_kernel_.add(Overlap::kSecond, turn, stored_bytes, clock);

  last_kernels_[turn.stream] = turn;
  for (auto& [stream, copies] : lone_copies_) {
    for (; !copies.empty() && !clock.is_after(copies.back().turn); copies.pop_back()) {
      counters_.overlappable_copy_bytes += copies.back().bytes;
    }
  }
}

void HostTraffic::restart() {
  streams_.clear();
  level_ = 0;
  last_kernels_.clear();
  lone_copies_.clear();
  upload_kernel_ = download_kernel_ = upload_download_ = {};
}

}  // namespace warpsim
