#include <fmt/format.h>

#include "judge/commands.hpp"

namespace warpbook {

int exports_command(const LabCases& cases) {
  if (fs::exists(judge_folder(top_folder(), cases.lab) / "exports.cpp")) {
    fmt::print("#include \"exports.cpp\"\n");
  }
  return 0;
}

}  // namespace warpbook
