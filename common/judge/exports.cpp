#include <fmt/format.h>

#include "exercise/statement.hpp"
#include "judge/commands.hpp"

namespace warpbook {

int exports_command(const LabCases& cases) {
  if (fs::exists(judge_folder(top_folder(), cases.lab) / "exports.cpp")) {
    fmt::print("#include \"exports.cpp\"\n");
  }
  if (statements().empty()) return 0;
  for (const fs::path& contract : headers_in(top_folder() / "labs" / cases.lab)) {
    if (contract.extension() != ".cuh")
      fmt::print("#include \"{}\"\n", contract.filename().string());
  }
  fmt::print("#include \"worker/export.hpp\"\n");
  for (const Statement& statement : statements())
    fmt::print("WARPBOOK_EXPORT({})\n", statement.function);
  return 0;
}

}  // namespace warpbook
