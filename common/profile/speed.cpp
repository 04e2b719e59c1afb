#include "profile/speed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profile/notes.hpp"
#include "system/text.hpp"
#include "warpsim/model/wording.hpp"

namespace warpbook::profile {
namespace {

namespace estimate = warpsim::estimate;

double dram_bytes(const estimate::Needs& needs) {
  return needs[estimate::kDramLoadBytes] + needs[estimate::kDramStoreBytes];
}

bool uses_tensor_cores(const KernelForecast* kernel) {
  return kernel->each.demand.needs[estimate::kTensorUnit] > 0;
}

std::string occupancy_fact(const estimate::Record& launch, const estimate::Gpu& gpu) {
  const double each = std::ceil(launch.demand.needs[estimate::kBlocks] / gpu.multiprocessors);
  const std::string shortfall =
      each < launch.occupancy.blocks
          ? fmt::format(" But this grid gives it at most {}.", counted(std::llround(each), "block"))
          : "";
  const estimate::BlockResources& block = launch.demand.block;
  return fmt::format(
      "Occupancy: up to {:.0f}%, limited by {}. A multiprocessor can hold {} of {}, each with {} "
      "of shared memory.{} {}",
      100 * launch.occupancy_share, launch.occupancy.limited_by,
      counted(launch.occupancy.blocks, "block"), counted(block.warps, "warp"),
      counted(block.shared_bytes, "byte"), shortfall,
      block.registers == 0
          ? "ptxas did not give a count of registers."
          : fmt::format("ptxas gives each thread {}.", counted(block.registers, "register")));
}

std::string roofline_fact(const estimate::Record& launch, const estimate::Gpu& gpu) {
  const double bytes = dram_bytes(launch.demand.needs);
  const double operations = launch.demand.needs[estimate::kFloatOperations];
  const double nanoseconds = 1000 * launch.time.microseconds;
  std::string fact =
      fmt::format("DRAM: {:.0f} GB/s of {:.0f}.", bytes / nanoseconds, 1 / gpu.dram_load_byte);
  if (operations == 0 || bytes == 0) return fact;
  return fact + fmt::format(
                    " Arithmetic: {}, at {:.3g} operations per byte of DRAM traffic, and {:.3g} "
                    "per byte that the threads load and store.",
                    flops_text(operations / nanoseconds), operations / bytes,
                    operations / launch.demand.needs[estimate::kRequestedBytes]);
}

Explanation explain(const KernelForecast& kernel, const estimate::Gpu& gpu) {
  const estimate::Record& launch = kernel.each;
  const auto blocks = std::llround(launch.demand.needs[estimate::kBlocks]);
  return {fmt::format("{}: {} of about {}, {}{}", kernel.name,
                      counted(std::llround(kernel.launches), "launch", "es"),
                      counted(blocks, "block"), estimate::time_text(launch.time.microseconds),
                      kernel.launches > 1 ? " each" : ""),
          {fmt::format("Limited by {}: {}.", launch.time.limit.name, launch.time.limit.cause),
           occupancy_fact(launch, gpu), roofline_fact(launch, gpu)},
          std::string(launch.time.limit.advice)};
}

std::vector<const KernelForecast*> main_kernels(const Forecast& call) {
  constexpr double kNoticeable = 0.05;
  std::vector<const KernelForecast*> kernels;
  for (const KernelForecast& kernel : call.kernels) {
    if (kernel.launches * kernel.each.time.microseconds >= kNoticeable * call.microseconds)
      kernels.push_back(&kernel);
  }
  return kernels;
}

}  // namespace

std::vector<Explanation> explain_speed(const Speed& speed) {
  std::vector<Explanation> all;
  for (const Forecast& call : speed.calls) {
    bool is_explained = false;
    for (const KernelForecast* kernel : main_kernels(call)) {
      all.push_back(explain(*kernel, speed.gpu));
      is_explained |= kernel->each.time.limit.cause == call.limit.cause;
    }
    if (is_explained) continue;
    all.push_back({call.label.empty() ? "The whole call" : "The whole call, " + call.label,
                   {fmt::format("Limited by {}: {}.", call.limit.name, call.limit.cause)},
                   std::string(call.limit.advice)});
  }
  return all;
}

std::optional<plot::LineChart> roofline(const Speed& speed) {
  std::vector<const KernelForecast*> kernels;
  for (const Forecast& call : speed.calls)
    std::ranges::copy(main_kernels(call), std::back_inserter(kernels));
  std::erase_if(kernels, [](const KernelForecast* kernel) {
    return dram_bytes(kernel->each.demand.needs) == 0;
  });
  if (kernels.empty()) return std::nullopt;

  const double lanes_per_nanosecond = kLanes / speed.gpu.floats.busy;
  const auto instructions = [&](const estimate::Needs& needs) {
    return needs[estimate::kIssue] * lanes_per_nanosecond;
  };
  const bool counts_floats = std::ranges::all_of(kernels, [&](const KernelForecast* kernel) {
    constexpr double kLeastShare = 0.02;
    return kernel->each.demand.needs[estimate::kFloatOperations] >
           kLeastShare * instructions(kernel->each.demand.needs);
  });
  constexpr auto kScale = plot::Axis::Scale::kPowersOfTen;
  plot::LineChart chart{"Estimated roofline on the " + speed.gpu.name,
                        {counts_floats ? "Floating-point operations per byte of DRAM traffic"
                                       : "Instructions per byte of DRAM traffic",
                         kScale},
                        {counts_floats ? "GFLOP/s" : "Billions of instructions per second", kScale},
                        {{"the roof", {}, plot::Series::Look::kLine}}};

  // A fused multiply-add is two operations.
  double peak = (counts_floats ? 2 : 1) * lanes_per_nanosecond * speed.gpu.multiprocessors;
  if (counts_floats && std::ranges::any_of(kernels, uses_tensor_cores))
    peak = 2 * estimate::kTensorMultiplyAdds / speed.gpu.tensor.busy * speed.gpu.multiprocessors;
  const double ridge = peak * speed.gpu.dram_load_byte;
  double least = ridge / 10;
  double most = ridge * 4;
  for (const KernelForecast* kernel : kernels) {
    const estimate::Needs& needs = kernel->each.demand.needs;
    const double work = counts_floats ? needs[estimate::kFloatOperations] : instructions(needs);
    const plot::Point point{work / dram_bytes(needs),
                            work / (1000 * kernel->each.time.microseconds)};
    chart.series.push_back({kernel->name, {point}, plot::Series::Look::kDots});
    // The distance between its two dots is what the caches save.
    const plot::Point uncached{work / needs[estimate::kRequestedBytes], point.y};
    if (uncached.x < point.x / 2) {
      chart.series.push_back({"by the bytes requested", {uncached}, plot::Series::Look::kDots});
    }
    least = std::min({least, point.x / 2, uncached.x / 2});
    most = std::max(most, point.x * 2);
  }
  chart.series.front().points = {{least, peak * least / ridge}, {ridge, peak}, {most, peak}};
  return chart;
}

}  // namespace warpbook::profile
