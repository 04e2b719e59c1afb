#include "bench/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "examine/verdict.hpp"
#include "plot/chart.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

constexpr size_t kMostCurves = 6;
// Below this, a problem is so small that only its launch is timed.
constexpr double kLeastIntensity = 10;

constexpr const char* kPreamble = R"(# Figures

`make bench` measured these in one run, and wrote this page from
[results.json](figures/results.json). `make figures` redraws it.

| | |
| --- | --- |
| GPU | {} |
| CPU | {}, {} threads |
| Versions | nvcc {}, driver for CUDA {} |

## Method

- Each row is a reference solution, whose output was checked against the OpenMP baseline at each size.
  A row that starts with `tuned/` is the fastest code that we know for that exercise, and the row without
  it is the plain answer. Marks for speed are measured against the tuned one.
- A time is the median of 31 calls (at least 5, for slow ones) between CUDA events, after 2 to warm up.
  Each call starts from a cold L2 cache. All of a function's kernels, clearing and scratch allocation
  count, and so does work that it leaves on other streams. Vendor code is timed in the same way.
- **GB/s** counts the fewest bytes that must be read and written. **Of copy** compares that with a
  device-to-device copy that moves as many. **Spread** is the interquartile range over the median.
- **Vs OpenMP** is the speed-up over the baseline with the data in place. The baseline's time is the median
  of 3, or a single run if that takes over a second. **With transfers** also pays for the upload and the download, from pinned memory.
- nvCOMP is timed at its best chunk size for each row and size, if it is installed:
  `micromamba install -p build/deps -c conda-forge libnvcomp-dev`.
- A sweep runs from n = 2^10 up, by factors of 4. Batches, and bitmaps of runs, are timed at full size only,
  and count for no mark. Each lab's text says why its versions differ.
)";

// One function on one kind of data, at each size from the smallest to the full one.
using Sweep = std::vector<Measurement>;

std::string name_of(const Measurement& row) {
  const std::string solution = row.version == "tuned" ? "tuned/" + row.exercise : row.exercise;
  return row.label.empty() ? solution : solution + " " + row.label;
}

// Keeps the order in which the keys first occur.
template <typename Key>
std::vector<std::vector<Measurement>> grouped(const std::vector<Measurement>& rows, Key key) {
  std::vector<std::vector<Measurement>> groups;
  for (const Measurement& row : rows) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& known) {
      return std::invoke(key, known.front()) == std::invoke(key, row);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
  }
  return groups;
}

std::string ratio(double numerator, double denominator, int decimals) {
  return numerator > 0 ? fmt::format("{:.{}f}", numerator / denominator, decimals) : "-";
}

std::string full_size_table(const std::vector<Sweep>& sweeps) {
  std::string table =
      "| Exercise | n | ms | GB/s | Of copy | Spread | Vs OpenMP | With transfers |\n"
      "| --- | --: | --: | --: | --: | --: | --: | --: |\n";
  for (const Sweep& sweep : sweeps) {
    const Measurement& row = sweep.back();
    table +=
        fmt::format("| {} | {} | {:.3f} | {:.0f} | {} | {:.1f}% | {} | {} |\n", name_of(row),
                    size_text(row.n), row.milliseconds, row.gigabytes_per_second(row.milliseconds),
                    ratio(row.copy_milliseconds, row.milliseconds, 3), 100 * row.spread,
                    ratio(row.openmp_milliseconds, row.milliseconds, 1),
                    ratio(row.openmp_milliseconds, row.trip_milliseconds(), 2));
  }
  std::string rates;
  for (const Sweep& sweep : sweeps) {
    const Measurement& row = sweep.back();
    if (row.operations > 0)
      rates +=
          fmt::format("| {} | {:.1f} |\n", name_of(row), row.gigaflops(row.milliseconds) / 1000);
  }
  if (!rates.empty()) table += "\n| Exercise | TFLOP/s |\n| --- | --: |\n" + rates;
  return table;
}

// A peer's name may say which of its settings won at that size, so peers are matched by place.
std::string peer_row(const Sweep& sweep, size_t peer, const Sweep& columns) {
  std::string row =
      fmt::format("| {} | {} |", name_of(sweep.back()), sweep.back().peers[peer].name);
  for (const Measurement& column : columns) {
    const auto at = std::find_if(sweep.begin(), sweep.end(), [&](const Measurement& each) {
      return each.n == column.n && peer < each.peers.size();
    });
    row += fmt::format(" {} |", at == sweep.end()
                                    ? "-"
                                    : ratio(at->peers[peer].milliseconds, at->milliseconds, 3));
  }
  return row + "\n";
}

std::string peers_table(const std::vector<Sweep>& sweeps) {
  const auto columns = std::find_if(sweeps.begin(), sweeps.end(),
                                    [](const Sweep& sweep) { return !sweep.back().peers.empty(); });
  if (columns == sweeps.end()) return "";
  std::string table = "\nHow many times as fast as the peer, at each n:\n\n| Exercise | Peer |";
  for (const Measurement& column : *columns) table += fmt::format(" {} |", size_text(column.n));
  table += "\n| --- | --- |";
  for (size_t i = 0; i < columns->size(); ++i) table += " --: |";
  table += "\n";
  for (const Sweep& sweep : sweeps) {
    for (size_t peer = 0; peer < sweep.back().peers.size(); ++peer) {
      table += peer_row(sweep, peer, *columns);
    }
  }
  return table;
}

// A lab whose functions all count their operations is shown in TFLOP/s, and any other in GB/s.
struct Unit {
  explicit Unit(const std::vector<Sweep>& sweeps)
      : counts_operations(std::ranges::all_of(
            sweeps, [](const Sweep& sweep) { return sweep.back().operations > 0; })) {}

  std::string name() const { return counts_operations ? "TFLOP/s" : "GB/s"; }
  double rate(const Measurement& row, double milliseconds) const {
    return counts_operations ? row.gigaflops(milliseconds) / 1000
                             : row.gigabytes_per_second(milliseconds);
  }

  bool counts_operations;
};

// In GB/s.
double fastest_copy(const std::vector<Sweep>& sweeps) {
  double copy = 0;
  for (const Sweep& sweep : sweeps) {
    const Measurement& row = sweep.back();
    if (row.copy_milliseconds > 0) {
      copy = std::max(copy, row.gigabytes_per_second(row.copy_milliseconds));
    }
  }
  return copy;
}

plot::BarChart ladder(const std::vector<Sweep>& sweeps) {
  const Unit unit(sweeps);
  plot::BarChart chart{fmt::format("{}: {} at full size", sweeps.front().front().lab, unit.name()),
                       {}};
  for (size_t i = 0; i < sweeps.size(); ++i) {
    const Measurement& row = sweeps[i].back();
    chart.bars.push_back({name_of(row), unit.rate(row, row.milliseconds)});
    for (const PeerTiming& peer : row.peers) {
      // A peer of several versions stands once, after the last of them.
      const bool comes_again =
          unit.counts_operations && i + 1 < sweeps.size() &&
          std::ranges::count(sweeps[i + 1].back().peers, peer.name, &PeerTiming::name) > 0;
      if (!comes_again) chart.bars.push_back({peer.name, unit.rate(row, peer.milliseconds), true});
    }
  }
  if (const double copy = fastest_copy(sweeps); copy > 0 && !unit.counts_operations) {
    chart.bars.push_back({"device-to-device copy", copy, true});
  }
  return chart;
}

// Each of an exercise's sizes has another intensity. The roofs are those that were measured: a
// copy's bandwidth, and each peer's best speed.
plot::LineChart roofline(const std::vector<Sweep>& sweeps) {
  using Look = plot::Series::Look;
  constexpr auto kScale = plot::Axis::Scale::kPowersOfTen;
  plot::LineChart chart{sweeps.front().front().lab + ": a measured roofline, over all sizes",
                        {"Operations per byte that must be read or written", kScale},
                        {"TFLOP/s", kScale},
                        {}};
  const Unit unit(sweeps);
  std::map<std::string, double> peaks;
  double most_intense = 0;
  for (size_t i = 0; i < sweeps.size(); ++i) {
    plot::Series series{name_of(sweeps[i].back()), {}};
    for (const Measurement& row : sweeps[i]) {
      const double intensity = row.operations / row.bytes;
      most_intense = std::max(most_intense, intensity);
      if (intensity >= kLeastIntensity)
        series.points.push_back({intensity, unit.rate(row, row.milliseconds)});
      for (const PeerTiming& peer : row.peers) {
        peaks[peer.name] = std::max(peaks[peer.name], unit.rate(row, peer.milliseconds));
      }
    }
    // A plain solution gives way to its tuned one, which keeps the plot readable.
    if (sweeps[i].back().version != "plain") chart.series.push_back(series);
  }
  const double slope = fastest_copy(sweeps) / 1000;
  for (const auto& [name, peak] : peaks) {
    chart.series.push_back({"the roof: " + name,
                            {{kLeastIntensity, std::min(peak, kLeastIntensity * slope)},
                             {std::max(kLeastIntensity, peak / slope), peak},
                             {most_intense, peak}},
                            Look::kDashed});
  }
  return chart;
}

plot::Series curve(const std::string& name, const Sweep& sweep, plot::Series::Look look,
                   const std::function<double(const Measurement&)>& milliseconds) {
  plot::Series series{name, {}, look};
  for (const Measurement& row : sweep) {
    if (milliseconds(row) > 0) {
      series.points.push_back({row.n, row.gigabytes_per_second(milliseconds(row))});
    }
  }
  return series;
}

// The last exercise, and as many before it as leave the plot readable.
plot::LineChart against_size(std::vector<Sweep> sweeps) {
  using Look = plot::Series::Look;
  // Some shapes are timed at full size only.
  const auto is_single = [](const Sweep& sweep) { return sweep.size() == 1; };
  if (!std::ranges::all_of(sweeps, is_single)) std::erase_if(sweeps, is_single);
  size_t first = sweeps.size() - std::min(sweeps.size(), kMostCurves);
  const auto is_of_last = [&](const Measurement& row) {
    const Measurement& last = sweeps.back().back();
    return row.exercise == last.exercise && row.version == last.version;
  };
  while (first > 0 && is_of_last(sweeps[first - 1].back())) --first;

  plot::LineChart chart{sweeps.front().front().lab + ": throughput against size",
                        {"n", plot::Axis::Scale::kPowersOfTwo},
                        {"GB/s"},
                        {}};
  for (size_t i = first; i < sweeps.size(); ++i) {
    chart.series.push_back(
        curve(name_of(sweeps[i].back()), sweeps[i], Look::kLineAndDots, &Timing::milliseconds));
  }
  const auto with_copy = std::find_if(sweeps.rbegin(), sweeps.rend(), [](const Sweep& sweep) {
    return sweep.back().copy_milliseconds > 0;
  });
  if (with_copy != sweeps.rend()) {
    chart.series.push_back(curve("a copy", *with_copy, Look::kDashed, &Timing::copy_milliseconds));
  }
  chart.series.push_back(
      curve("OpenMP, for the last", sweeps.back(), Look::kDashed, &Timing::openmp_milliseconds));
  return chart;
}

}  // namespace

std::map<std::string, std::string> draw_figures(const std::string& results) {
  const nlohmann::json json = nlohmann::json::parse(results);
  const auto fact = [&](const char* group, const char* key) {
    return json.at(group).at(key).get<std::string>();
  };
  std::map<std::string, std::string> files;
  std::string& page = files["figures.md"];
  page = fmt::format(kPreamble, fact("hardware", "gpu"), fact("hardware", "cpu"),
                     json.at("hardware").at("threads").get<int>(), fact("versions", "nvcc"),
                     fact("versions", "driver"));
  for (const auto& rows : grouped(to_measurements(json.at("timings")), &Measurement::lab)) {
    const std::string& lab = rows.front().lab;
    const std::vector<Sweep> sweeps = grouped(rows, name_of);
    files["figures/" + lab + "-ladder.svg"] = plot::to_svg(ladder(sweeps));
    files["figures/" + lab + "-sizes.svg"] =
        plot::to_svg(Unit(sweeps).counts_operations ? roofline(sweeps) : against_size(sweeps));
    page += fmt::format(
        "\n## {0}\n\n![The speed of each version](figures/{0}-ladder.svg)\n\n{1}{2}\n"
        "![Throughput against size](figures/{0}-sizes.svg)\n",
        lab, full_size_table(sweeps), peers_table(sweeps));
  }
  return files;
}

}  // namespace warpbook
