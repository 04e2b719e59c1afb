// What is made of timings: the audit, the charts and the figures' page. Nothing here is timed.
#include "bench/page.hpp"
#include "examine/audit.hpp"
#include "plot/chart.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

// Audits a repeated time of 1 ms against the times of calls on fresh inputs, one for each round.
StepResult audited(const std::vector<double>& fresh_milliseconds) {
  StepResult timed;
  timed.timings.emplace_back().milliseconds = 1;
  audit_times(timed, [&](uint64_t round) {
    StepResult fresh;
    fresh.checked_milliseconds = {fresh_milliseconds.at(round)};
    return fresh;
  });
  return timed;
}

}  // namespace

TEST_CASE("a time stands once a call on fresh inputs confirms it") {
  CHECK(audited({1.02}).timings[0].milliseconds == 1);
  CHECK(audited({3, 1.01}).timings[0].milliseconds == 1);
}

TEST_CASE("code that remembers its answer gets the time of a fresh call, or fails") {
  const StepResult slow = audited({9, 8, 8.5});
  CHECK(slow.timings[0].milliseconds == 8);
  CHECK_THAT(slow.notes, mentions("On fresh inputs it took 8.000 ms"));

  StepResult stale = audited({1});
  audit_times(stale, [](uint64_t) {
    StepResult fresh;
    fresh.failure = "out[0] is wrong";
    return fresh;
  });
  CHECK_THAT(stale.failure.value_or(""), mentions("out[0] is wrong") && mentions("new data"));
}

TEST_CASE("a chart spans its data, and keeps names as text") {
  const std::string svg = plot::to_svg(
      plot::LineChart{"a < b",
                      {"n", plot::Axis::Scale::kPowersOfTwo},
                      {"GB/s"},
                      {{"<script>", {{0, 5}, {1024, 0}, {4096, 80}}, plot::Series::Look::kLine}}});
  CHECK_THAT(svg, mentions("points=\"76.0,350.0 590.0,44.0 \"") && mentions(">2^11<"));
  CHECK_THAT(svg, mentions("a &#60; b") && !mentions("<script>"));
}

TEST_CASE("the figures' page gives throughput and ratios from the times") {
  const auto files = draw_figures(R"({
    "hardware": {"gpu": "G", "cpu": "C", "threads": 4}, "versions": {"nvcc": "1", "driver": "2"},
    "timings": [{"lab": "lab", "exercise": "1_a", "label": "up", "n": 1048576, "full_size": true,
      "bytes": 8e9, "milliseconds": 4, "spread": 0.02, "openmp_milliseconds": 100,
      "copy_milliseconds": 3, "upload_milliseconds": 40, "download_milliseconds": 6,
      "peers": [{"name": "vendor", "milliseconds": 5}]}]})");
  CHECK(files.size() == 3);
  CHECK_THAT(files.at("figures.md"),
             mentions("| 1_a up | 2^20 | 4.000 | 2000 | 0.750 | 2.0% | 25.0 | 2.00 |") &&
                 mentions("| 1_a up | vendor | 1.250 |"));
}

TEST_CASE("the committed figures are what the committed results give") {
  for (const auto& file : draw_figures(read_text("docs/figures/results.json"))) {
    INFO(file.first << " is out of date. Run: make figures");
    CHECK((read_text("docs/" + file.first) == file.second));
  }
}

}  // namespace warpbook
