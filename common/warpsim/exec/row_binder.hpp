// Finds or makes the row for each operand of one function.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "warpsim/exec/linker.hpp"

namespace warpsim::exec {

class RowBinder {
 public:
  // Lays out the body's stack variables in `routine`.
  RowBinder(const ptx::Body& body, Routine& routine, Linker& linker);

  // The row that holds the operand's value; for a variable, that is its address. A literal is
  // converted to `type`. Throws Unsupported for a name that means nothing.
  RowIndex row(const ptx::Operand& operand, Type type);
  RowIndex constant(uint64_t value);
  // The operand's index in Routine::stack_variables. Throws Unsupported if it is not there.
  uint32_t stack_variable(const ptx::Operand& operand) const;
  // The function that the operand names, or null.
  const ptx::Function* function(const ptx::Operand& operand) const;

 private:
  RowIndex variable_row(uint32_t index);
  RowIndex named_row(const std::string& name);
  RowIndex shared_row(const ptx::Variable& variable, const ptx::Function* owner);

  const ptx::Body& body_;
  Routine& routine_;
  Linker& linker_;
  std::map<uint64_t, RowIndex> constants_;
  std::map<std::string, RowIndex> special_registers_;
  std::map<uint32_t, uint32_t> stack_indices_;  // By index in Body::variables.
};

}  // namespace warpsim::exec
