#include "warpsim/checks/probe.hpp"

#include <algorithm>

namespace warpsim {

Probe::Probe(const CheckContext& context, uint64_t goal, ProbeResult& result, LaunchConfig& config)
    : Checker(context), goal_(goal), target_(context.memory.holding(goal)), result_(result) {
  constexpr uint64_t kMaxSteps = 20'000'000;
  constexpr uint64_t kBlocksPerSample = 64;
  constexpr uint64_t kMaxSamples = 32;
  const uint64_t blocks = config.grid.count();
  const uint64_t samples =
      std::min(blocks, std::clamp<uint64_t>(blocks / kBlocksPerSample, 2, kMaxSamples));
  const uint64_t gaps = std::max<uint64_t>(samples - 1, 1);
  for (uint64_t sample = 0; sample < samples; ++sample) {
    config.only_blocks.push_back(blocks - 1 - (blocks - 1) * sample / gaps);
  }
  config.only_first_warp = true;
  config.max_steps = kMaxSteps;
  config.stop = &stop_;
}

void Probe::access(const Access& access) {
  if (access.space != Space::kGlobal || target_ == nullptr) return;
  for (const int lane : EachLane{access.site.lanes}) {
    const uint64_t last_byte = access.addresses[lane] + access.size - 1;
    if (!target_->holds(last_byte)) continue;
    result_.furthest = std::max(result_.furthest, last_byte - target_->base);
    if (last_byte >= goal_) result_.reached = stop_ = true;
  }
}

}  // namespace warpsim
