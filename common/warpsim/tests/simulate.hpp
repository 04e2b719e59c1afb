// Runs a test program on warpsim and reads its report into plain structs, so that only one test
// file pays for compiling the JSON library.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpsim::testing {

// Every integer member of a JSON object, by name.
using Counts = std::map<std::string, std::int64_t>;

struct ReportedFinding {
  std::string kind;
  std::string file;
  int line = 0;
  int other_line = 0;
  std::string text;
};

struct ReportedKernel {
  std::string name;
  Counts counts;
  std::map<int, Counts> lines;  // By line number.
};

struct Outcome {
  int status = 0;      // As a shell gives it: 128 + N after signal N.
  std::string output;  // Standard output.
  std::string errors;  // Standard error.
  std::string json;    // The report as written; empty if there was none.
  std::vector<ReportedFinding> findings;
  std::vector<ReportedFinding> warnings;
  std::vector<ReportedKernel> kernels;
  Counts host;
};

std::string read_text(const std::string& path);
std::vector<std::string> split(const std::string& text, char separator = '\n');

// Runs a shell command with $WARPSIM_REPORT naming a temporary file, and reads that file.
Outcome run_command(const std::string& command);

// Runs build/tests/programs/`program` on warpsim. `arguments` and `environment` are shell text,
// such as "transpose 32" and "WARPSIM_TRACE=1".
Outcome simulate(const std::string& program, const std::string& arguments = "",
                 const std::string& environment = "");

// The number of the one line of tests/programs/`program`.cu that ends in the comment "// `mark`".
// Throws if there is none, or several.
int marked_line(const std::string& program, const std::string& mark);

}  // namespace warpsim::testing
