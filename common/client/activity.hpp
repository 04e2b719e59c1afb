// What warpsim saw, as far as marking needs it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace warpbook {

using Counters = std::map<std::string, double>;

struct Finding {
  std::string kind;
  std::string file;
  int line = 0;
  std::string text;              // the whole message, for a person
  std::string linked_file = {};  // such as "05-ans/6_fast.cu", if the line is in a linked exercise

  bool is_same_fault(const Finding& other) const {
    return kind == other.kind && file == other.file && line == other.line;
  }
};

struct Probe {
  bool reached = false;
  bool gave_up = false;
  double furthest = 0;  // a byte offset
};

struct Activity {
  std::vector<Finding> findings;
  Counters totals;                // of the host and of the exercise's own kernels
  Counters linked;                // of the kernels of the exercises that it links with
  std::map<int, Counters> lines;  // by line of the exercise file
  Probe probe;
  std::string report;  // the JSON text that this came from
};

// Reads a warpsim report. `source` is the file whose lines are of interest, and a file whose
// path holds one of `linked` belongs to an exercise that it links with.
Activity parse_activity(std::string report, const std::string& source,
                        const std::vector<std::string>& linked);

}  // namespace warpbook
