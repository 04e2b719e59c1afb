#include "plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver.hpp"
#include "gradients.hpp"
#include "plot/chart.hpp"
#include "training.hpp"

namespace pipeline {
namespace {

namespace plot = warpbook::plot;

constexpr uint64_t kPlotSeed = 1;

warpbook::Converted drawn(const plot::LineChart& chart, std::string summary) {
  return {warpbook::to_bytes(to_svg(chart)), std::move(summary)};
}

}  // namespace

warpbook::Converted plot_size(warpbook::Workbench& bench) {
  warpbook::Device& device = bench.device("2_encode");
  const Floats& x = sample_gradient();
  plot::Series rounded{"With rounding", {}};
  plot::Series selected{"Selection alone", {}, plot::Series::Look::kDashed};
  plot::Series usual{"Threshold = RMS", {}, plot::Series::Look::kDots};
  std::string table = "Threshold    Kept    Bytes   Ratio   Squared norm kept   Relative error\n";
  for (const float scale : {0.0F, 0.25F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F}) {
    const Encoding result = encode_on(device, x, equal_layers(x.size(), 1), {scale, kPlotSeed});
    device.release();
    const Loss loss = measure_loss(x, result.contents);
    const double ratio = 4.0 * x.size() / result.packet.size();
    rounded.points.push_back({ratio, loss.relative_error});
    selected.points.push_back({ratio, std::sqrt(std::max(1 - loss.kept_energy, 0.0))});
    if (scale == 1) usual.points.push_back(rounded.points.back());
    table += fmt::format("{:>5} RMS{:>7.1f}%{:>9}{:>8.1f}{:>19.1f}%{:>17.3f}\n", scale,
                         100.0 * result.contents.codes.size() / x.size(), result.packet.size(),
                         ratio, 100 * loss.kept_energy, loss.relative_error);
  }
  return drawn({"Size against error on a real gradient, at thresholds from 0 to 6 RMS",
                {"Times smaller than the floats", plot::Axis::Scale::kPowersOfTen},
                {"Relative error"},
                {rounded, selected, usual}},
               table);
}

warpbook::Converted plot_training(warpbook::Workbench& bench) {
  plot::LineChart chart{
      "Least squares, with a threshold of 1.5 RMS", {"Step"}, {"Mean squared error"}, {}};
  std::string table = "Gradients                Values sent   Final loss   Against uncompressed\n";
  double uncompressed = 0;
  const auto add = [&](const char* name, Channel channel, plot::Series::Look look) {
    const TrainingRun run = train(bench.device("4_feedback"), channel, kPlotSeed);
    if (channel == Channel::kUncompressed) uncompressed = run.final_loss();
    plot::Series& series = chart.series.emplace_back(plot::Series{name, {}, look});
    for (const double loss : run.losses) {
      series.points.push_back({static_cast<double>(series.points.size()), loss});
    }
    table += fmt::format("{:<25}{:>10.1f}%{:>13.3f}{:>+22.1f}%\n", name, 100 * run.share_sent,
                         run.final_loss(), 100 * (run.final_loss() / uncompressed - 1));
  };
  add("Uncompressed", Channel::kUncompressed, plot::Series::Look::kDashed);
  add("With error feedback", Channel::kWithFeedback, plot::Series::Look::kLine);
  add("Without", Channel::kCompressed, plot::Series::Look::kLine);
  return drawn(chart, table);
}

}  // namespace pipeline
