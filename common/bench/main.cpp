// Runs each lab's judge on the GPU, and writes docs/figures/results.json and the page made from it.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/page.hpp"
#include "course/backend.hpp"
#include "course/lab.hpp"
#include "system/parallel.hpp"
#include "system/process.hpp"

namespace warpbook {
namespace {

fs::path results_file() {
  return top_folder() / "docs/figures/results.json";
}

GpuFacts usable_gpu() {
  GpuFacts facts = ask_the_driver();
  if (const std::optional<std::string> cause = obstacle(facts)) {
    throw InputError(
        fmt::format("`make bench` needs a GPU, but {}.\ndocs/figures.md has the last run", *cause));
  }
  return facts;
}

std::string processor_name() {
  std::ifstream table("/proc/cpuinfo");
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

nlohmann::json measure_lab(const Lab& lab) {
  const TemporaryFolder scratch;
  const fs::path rows = scratch.path() / "rows.json";
  const Ending ending =
      run_process({.arguments = {top_folder() / judge_of(lab.name), "bench", "--solution=1",
                                 "--backend=gpu", "--output", rows},
                   .on_terminal = true});
  if (!ending.succeeded()) throw InputError(lab.name + " failed, so the figures are unchanged");
  return nlohmann::json::parse(read_text(rows));
}

// A timing to a line, so that the file stays small and its changes can be read.
std::string measure() {
  const GpuFacts gpu = usable_gpu();
  const nlohmann::json hardware{
      {"gpu", gpu.name}, {"cpu", processor_name()}, {"threads", core_count()}};
  const nlohmann::json versions{{"nvcc", version_text(gpu.toolkit_version)},
                                {"driver", version_text(gpu.driver_version)}};
  std::string timings;
  for (const Lab& lab : find_labs(top_folder())) {
    for (const nlohmann::json& row : measure_lab(lab)) {
      timings += (timings.empty() ? "" : ",\n") + row.dump();
    }
  }
  return fmt::format("{{\"hardware\":{},\n\"versions\":{},\n\"timings\":[\n{}\n]}}\n",
                     hardware.dump(), versions.dump(), timings);
}

void draw() {
  for (const auto& [name, text] : draw_figures(read_text(results_file()))) {
    write_file(top_folder() / "docs" / name, text);
  }
  fmt::print("Wrote docs/figures.md\n");
}

}  // namespace
}  // namespace warpbook

int main(int argc, char** argv) try {
  using namespace warpbook;
  CLI::App app("Benchmarks the reference solutions.");
  app.require_subcommand(1);
  app.add_subcommand("check", "Fail unless there is a GPU")->callback([] { usable_gpu(); });
  app.add_subcommand("draw", "Redraw the page from the results")->callback(draw);
  app.add_subcommand("measure", "Time every lab, and redraw the page")->callback([] {
    const std::string results = measure();
    fs::create_directories(results_file().parent_path());
    write_file(results_file(), results);
    draw();
  });
  CLI11_PARSE(app, argc, argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "Error: {}\n", error.what());
  return 2;
}
