#include "warpsim/checks/block_order.hpp"

#include <algorithm>

namespace warpsim {
namespace {

// Knowledge has a key for each thread, each warp and the whole of a block.
uint64_t thread_key(uint32_t block, uint32_t thread) {
  return uint64_t{2} * kMaxBlockThreads * block + thread;
}
uint64_t warp_key(uint32_t block, uint32_t warp) {
  return thread_key(block, kMaxBlockThreads + warp);
}
uint64_t block_key(uint32_t block) {
  return warp_key(block, kMaxBlockWarps);
}

bool covers(const Knowledge& known, uint32_t block, uint32_t thread, Epoch epoch) {
  if (known.empty()) return false;
  return epoch < known.at(block_key(block)) ||
         epoch < known.at(warp_key(block, thread / kWarpSize)) ||
         epoch < known.at(thread_key(block, thread));
}

}  // namespace

void WarpClock::meet(LaneMask lanes, Epoch now) {
  if (lanes == kAllLanes) {
    all_ = now;
    return;
  }
  if (!pairs_) pairs_ = std::make_unique<std::array<Row, kWarpSize>>();
  Row pooled{};
  for (const int lane : EachLane{lanes}) {
    const Row& row = (*pairs_)[lane];
    for (int other = 0; other < kWarpSize; ++other) {
      pooled[other] = std::max(pooled[other], row[other]);
    }
    pooled[lane] = now;
  }
  for (const int lane : EachLane{lanes}) (*pairs_)[lane] = pooled;
}

void BlockOrder::View::merge(const View& other) {
  acquired.merge(other.acquired);
  assured.merge(other.assured);
  fenced_for_block.merge(other.fenced_for_block);
  fenced_for_device.merge(other.fenced_for_device);
}

BlockOrder::BlockOrder(Timeline& timeline, uint64_t block_index, uint32_t threads)
    : timeline_(timeline),
      number_(timeline.blocks.size()),
      warps_((threads + kWarpSize - 1) / kWarpSize) {
  timeline.blocks.push_back(block_index);
  tick();
  barrier_ = now_;
}

bool BlockOrder::learned(uint32_t thread, Epoch epoch, uint32_t other_thread, bool was_read,
                         Knowledge View::*known) const {
  const uint32_t owner = timeline_.owners[epoch];
  if (owner == number_ && thread / kWarpSize == other_thread / kWarpSize) {
    const Warp& warp = warps_[thread / kWarpSize];
    const WarpClock& clock = was_read ? warp.met : warp.synced;
    if (epoch < clock.bound(thread % kWarpSize, other_thread % kWarpSize)) return true;
  }
  return covers(common_.*known, owner, other_thread, epoch) ||
         (!threads_.empty() && covers(threads_[thread].*known, owner, other_thread, epoch));
}

bool BlockOrder::lacks_fence(uint32_t thread, Epoch epoch, uint32_t other_thread,
                             bool in_shared) const {
  const bool same_block = in_shared || timeline_.owners[epoch] == number_;
  if (same_block && (epoch < barrier_ || thread == other_thread)) return false;
  return !learned(thread, epoch, other_thread, false, &View::assured);
}

void BlockOrder::tick() {
  if (!stamped_) return;
  stamped_ = false;
  if (timeline_.owners.size() != now_ + 1) uninterrupted_since_ = timeline_.owners.size();
  now_ = timeline_.owners.size();
  timeline_.owners.push_back(number_);
}

BlockOrder::View& BlockOrder::own_view(uint32_t thread) {
  threads_.resize(warps_.size() * kWarpSize);
  return threads_[thread];
}

BlockOrder::View BlockOrder::pooled_view(uint32_t warp, LaneMask lanes) {
  View pooled;
  for (const int lane : EachLane{lanes}) pooled.merge(own_view(warp * kWarpSize + lane));
  return pooled;
}

void BlockOrder::share(uint32_t warp, LaneMask lanes, const View& view) {
  for (const int lane : EachLane{lanes}) own_view(warp * kWarpSize + lane).merge(view);
}

// All that these lanes have done or are ordered after.
Knowledge BlockOrder::past_of(uint32_t warp, LaneMask lanes) {
  const WarpClock& synced = warps_[warp].synced;
  const Epoch whole_warp = lanes == kAllLanes ? now_ : synced.common_bound();
  Knowledge past;
  past.raise(block_key(number_), barrier_);
  if (whole_warp > barrier_) past.raise(warp_key(number_, warp), whole_warp);
  for (int other = 0; other < kWarpSize && whole_warp < now_; ++other) {
    Epoch bound = (lanes >> other & 1) != 0 ? now_ : 0;
    for (const int lane : EachLane{lanes}) bound = std::max(bound, synced.bound(lane, other));
    if (bound > std::max(barrier_, whole_warp)) {
      past.raise(thread_key(number_, warp * kWarpSize + other), bound);
    }
  }
  past.merge(common_.acquired);
  past.merge(pooled_view(warp, lanes).acquired);
  return past;
}

void BlockOrder::barrier(const Barrier& barrier) {
  tick();
  if (barrier.whole_block) {
    barrier_ = now_;
    for (const View& view : threads_) common_.merge(view);
    threads_.clear();
    return;
  }
  View pooled;
  for (uint32_t warp = 0; warp < barrier.arrived.size(); ++warp) {
    if (barrier.arrived[warp] == 0) continue;
    pooled.merge(pooled_view(warp, barrier.arrived[warp]));
    const Knowledge past = past_of(warp, barrier.arrived[warp]);
    pooled.acquired.merge(past);
    pooled.assured.merge(past);
  }
  for (uint32_t warp = 0; warp < barrier.arrived.size(); ++warp) {
    share(warp, barrier.arrived[warp], pooled);
  }
}

void BlockOrder::warp_sync(const Site& site, bool orders_memory) {
  tick();
  warps_[site.warp].met.meet(site.lanes, now_);
  if (orders_memory) warps_[site.warp].synced.meet(site.lanes, now_);
  if (!threads_.empty()) share(site.warp, site.lanes, pooled_view(site.warp, site.lanes));
}

// Lanes that fence together publish for one another. That can hide a race, but never invents one.
void BlockOrder::fence(const Site& site, Scope scope) {
  tick();
  const Knowledge past = past_of(site.warp, site.lanes);
  for (const int lane : EachLane{site.lanes}) {
    View& view = own_view(site.warp * kWarpSize + lane);
    view.assured = view.fenced_for_block = past;
    if (scope != Scope::kBlock) view.fenced_for_device = past;
  }
}

void BlockOrder::acquire(uint32_t thread, Space space, uint64_t address, bool is_assured) {
  const auto learn_from = [&](const std::unordered_map<uint64_t, Knowledge>& published) {
    const auto entry = published.find(address);
    if (entry == published.end()) return;
    View& view = own_view(thread);
    view.acquired.merge(entry->second);
    if (is_assured) view.assured.merge(entry->second);
    has_read_unfenced_ |= !is_assured;
  };
  learn_from(published_);
  if (space == Space::kGlobal) learn_from(timeline_.published);
}

bool BlockOrder::has_fenced(uint32_t thread) const {
  return !common_.fenced_for_block.empty() ||
         (!threads_.empty() && !threads_[thread].fenced_for_block.empty());
}

bool BlockOrder::publish(uint32_t thread, Space space, uint64_t address) {
  const auto publish_view = [&](const View& view) {
    if (view.fenced_for_block.empty()) return false;
    published_[address].merge(view.fenced_for_block);
    if (space == Space::kGlobal) timeline_.published[address].merge(view.fenced_for_device);
    return true;
  };
  const bool own = !threads_.empty() && publish_view(threads_[thread]);
  return publish_view(common_) || own;
}

}  // namespace warpsim
