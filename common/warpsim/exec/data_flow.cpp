#include "warpsim/exec/data_flow.hpp"

#include <utility>

namespace warpsim::exec {
namespace {

RowSet spread(RowSet rows, const auto& index, auto far_side, const DataFlow::Filter& passes) {
  std::vector<RowIndex> open;
  for (RowIndex row = kFirstRegisterRow; row < rows.size(); ++row) {
    if (rows[row]) open.push_back(row);
  }
  while (!open.empty()) {
    const RowIndex row = open.back();
    open.pop_back();
    for (const Instruction* instruction : index[row]) {
      if (passes && !passes(*instruction)) continue;
      for (const RowIndex next : instruction->*far_side) {
        if (next < kFirstRegisterRow || rows[next]) continue;
        rows[next] = true;
        open.push_back(next);
      }
    }
  }
  rows[kZeroRow] = rows[kSinkRow] = false;
  return rows;
}

}  // namespace

DataFlow::DataFlow(const Routine& routine)
    : routine_(routine), readers_(routine.row_count), writers_(routine.row_count) {
  for (const Instruction& instruction : routine.code) {
    if (instruction.access) continue;
    for (const RowIndex row : instruction.sources) {
      if (row != kZeroRow) readers_[row].push_back(&instruction);
    }
    for (const RowIndex row : instruction.results) {
      if (row != kSinkRow) writers_[row].push_back(&instruction);
    }
  }
}

RowSet DataFlow::results_of(RowSet rows, const Filter& passes) const {
  return spread(std::move(rows), readers_, &Instruction::results, passes);
}

RowSet DataFlow::sources_of(RowSet rows, const Filter& passes) const {
  return spread(std::move(rows), writers_, &Instruction::sources, passes);
}

}  // namespace warpsim::exec
