#include "warpsim/tests/simulate.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

namespace warpsim::testing {
namespace {

using nlohmann::json;

Counts read_counts(const json& object) {
  Counts counts;
  for (const auto& member : object.items()) {
    if (member.value().is_number_integer()) counts[member.key()] = member.value();
  }
  return counts;
}

std::vector<ReportedFinding> read_findings(const json& list) {
  std::vector<ReportedFinding> findings;
  for (const json& entry : list) {
    const int other_line = entry.contains("other") ? entry["other"].at("line").get<int>() : 0;
    findings.push_back(
        {entry.at("kind"), entry.at("file"), entry.at("line"), other_line, entry.at("text")});
  }
  return findings;
}

ReportedKernel read_kernel(const json& entry) {
  ReportedKernel kernel{entry.at("name"), read_counts(entry), {}};
  for (const json& line : entry.at("lines")) {
    kernel.lines[line.at("line")] = read_counts(line);
  }
  return kernel;
}

void read_report(Outcome& outcome) {
  const json report = json::parse(outcome.json);
  outcome.findings = read_findings(report.at("findings"));
  outcome.warnings = read_findings(report.at("warnings"));
  for (const json& kernel : report.at("kernels")) outcome.kernels.push_back(read_kernel(kernel));
  outcome.host = read_counts(report.at("host"));
}

}  // namespace

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Outcome run_command(const std::string& command) {
  std::string folder = "build/tests/run-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot create " + folder);
  const std::string script = fmt::format(
      "export WARPSIM_REPORT=\"$PWD/{0}/report\"; {{ {1}; }} >{0}/output 2>{0}/errors; exit $?",
      folder, command);
  // NOLINTNEXTLINE(bugprone-command-processor): the tests write these commands themselves
  const int wait_status = std::system(script.c_str());

  Outcome outcome;
  outcome.status = WEXITSTATUS(wait_status);
  outcome.output = read_text(folder + "/output");
  outcome.errors = read_text(folder + "/errors");
  outcome.json = read_text(folder + "/report");
  std::filesystem::remove_all(folder);
  if (!outcome.json.empty()) read_report(outcome);
  return outcome;
}

Outcome simulate(const std::string& program, const std::string& arguments,
                 const std::string& environment) {
  return run_command(fmt::format("{} LD_PRELOAD=build/lib/libwarpsim.so build/tests/programs/{} {}",
                                 environment, program, arguments));
}

int marked_line(const std::string& program, const std::string& mark) {
  std::ifstream source("common/warpsim/tests/programs/" + program + ".cu");
  std::vector<int> matches;
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    if (line.ends_with("// " + mark)) matches.push_back(number);
  }
  if (matches.size() != 1) {
    throw std::runtime_error(
        fmt::format("{}.cu has {} lines marked '{}'", program, matches.size(), mark));
  }
  return matches.front();
}

}  // namespace warpsim::testing
