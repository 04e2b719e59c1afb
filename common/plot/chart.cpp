#include "plot/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "system/markup.hpp"

namespace warpbook::plot {
namespace {

constexpr double kWidth = 860;
constexpr double kTop = 44;
constexpr double kMostTicks = 9;
constexpr const char* kGrey = "#8a8f98";

// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000000", kGrey};

std::string text_at(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                     escape_markup(text));
}

std::string grid_line(Point from, Point to) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"#ddd\"/>\n", from.x, from.y,
                     to.x, to.y);
}

// The white ground keeps it readable on a dark page.
std::string document(const std::string& title, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {0} {1}\" width=\"{0}\" "
      "height=\"{1}\" font-family=\"sans-serif\" font-size=\"13\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n"
      "<text x=\"16\" y=\"26\" font-size=\"15\" font-weight=\"bold\">{2}</text>\n{3}</svg>\n",
      kWidth, height, escape_markup(title), body);
}

// An axis laid over a range of pixels. A "level" is a value, or its logarithm.
class Ruler {
 public:
  Ruler(Axis::Scale scale, const std::vector<double>& values, double start, double end)
      : scale_(scale), start_(start), end_(end) {
    std::vector<double> levels;
    if (scale == Axis::Scale::kLinear) levels.push_back(0);
    for (const double value : values) {
      if (shows(value)) levels.push_back(level(value));
    }
    if (levels.empty()) levels.push_back(0);
    const auto [least, most] = std::minmax_element(levels.begin(), levels.end());
    step_ = round_step(*most > *least ? *most - *least : 1);
    low_ = std::floor(*least / step_) * step_;
    high_ = std::max(std::ceil(*most / step_) * step_, low_ + step_);
  }

  bool shows(double value) const { return std::isfinite(level(value)); }
  double pixel(double value) const { return pixel_of_level(level(value)); }

  struct Tick {
    double pixel;
    std::string label;
  };

  std::vector<Tick> ticks() const {
    std::vector<Tick> all;
    for (long i = 0; i <= std::lround((high_ - low_) / step_); ++i) {
      const double at = low_ + static_cast<double>(i) * step_;
      all.push_back({pixel_of_level(at), label(at)});
    }
    return all;
  }

 private:
  double level(double value) const {
    if (scale_ == Axis::Scale::kLinear) return value;
    return scale_ == Axis::Scale::kPowersOfTwo ? std::log2(value) : std::log10(value);
  }

  double pixel_of_level(double at) const {
    return start_ + (at - low_) / (high_ - low_) * (end_ - start_);
  }

  double round_step(double range) const {
    const double least = range / kMostTicks;
    if (scale_ != Axis::Scale::kLinear) return std::ceil(least);
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double multiple : {1, 2, 5}) {
      if (multiple * decade >= least) return multiple * decade;
    }
    return 10 * decade;
  }

  std::string label(double at) const {
    if (scale_ == Axis::Scale::kPowersOfTwo) return fmt::format("2^{}", std::lround(at));
    return fmt::format("{:g}", scale_ == Axis::Scale::kLinear ? at : std::pow(10, at));
  }

  Axis::Scale scale_;
  double start_, end_;
  double low_ = 0, high_ = 0, step_ = 0;
};

std::string trace(const std::vector<Point>& pixels, Series::Look look, const char* colour) {
  std::string svg;
  if (look != Series::Look::kDots) {
    svg = fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="2"{} points=")", colour,
                      look == Series::Look::kDashed ? R"( stroke-dasharray="6 4")" : "");
    for (const Point& at : pixels) svg += fmt::format("{:.1f},{:.1f} ", at.x, at.y);
    svg += "\"/>\n";
  }
  if (look == Series::Look::kDots || look == Series::Look::kLineAndDots) {
    for (const Point& at : pixels) {
      svg += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\"/>\n", at.x, at.y,
                         colour);
    }
  }
  return svg;
}

}  // namespace

std::string to_svg(const LineChart& chart) {
  constexpr double kLeft = 76, kRight = 590, kBottom = 350, kHeight = 400, kLegendRow = 22;
  std::vector<double> xs, ys;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  const Ruler across(chart.x.scale, xs, kLeft, kRight);
  const Ruler up(chart.y.scale, ys, kBottom, kTop);

  std::string body;
  for (const auto& [x, label] : across.ticks()) {
    body += grid_line({x, kTop}, {x, kBottom}) + text_at(x, kBottom + 18, "middle", label);
  }
  for (const auto& [y, label] : up.ticks()) {
    body += grid_line({kLeft, y}, {kRight, y}) + text_at(kLeft - 6, y + 4, "end", label);
  }
  body += text_at((kLeft + kRight) / 2, kBottom + 40, "middle", chart.x.title);
  body += fmt::format("<g transform=\"rotate(-90)\">{}</g>\n",
                      text_at(-(kTop + kBottom) / 2, 20, "middle", chart.y.title));

  for (size_t i = 0; i < chart.series.size(); ++i) {
    const Series& series = chart.series[i];
    const char* const colour = kColours[i % kColours.size()];
    std::vector<Point> pixels;
    for (const auto& [x, y] : series.points) {
      if (across.shows(x) && up.shows(y)) pixels.push_back({across.pixel(x), up.pixel(y)});
    }
    const double row = kTop + 8 + kLegendRow * static_cast<double>(i);
    body += trace(pixels, series.look, colour) +
            trace({{kRight + 20, row}, {kRight + 44, row}}, series.look, colour) +
            text_at(kRight + 52, row + 4, "start", series.name);
  }
  return document(chart.title, kHeight, body);
}

std::string to_svg(const BarChart& chart) {
  constexpr double kLeft = 310, kLongest = 480, kRow = 22;
  double most = 0;
  for (const Bar& bar : chart.bars) most = std::max(most, bar.value);

  std::string body;
  double y = kTop;
  for (const Bar& bar : chart.bars) {
    const double length = most > 0 ? kLongest * bar.value / most : 0;
    body += text_at(kLeft - 8, y + 13, "end", bar.name);
    body += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{:.1f}\" height=\"17\" fill=\"{}\"/>\n",
                        kLeft, y, length, bar.is_yardstick ? kGrey : kColours[0]);
    body += text_at(kLeft + length + 6, y + 13, "start",
                    fmt::format("{:.{}f}", bar.value, bar.value < 10 ? 1 : 0));
    y += kRow;
  }
  return document(chart.title, y + 10, body);
}

}  // namespace warpbook::plot
