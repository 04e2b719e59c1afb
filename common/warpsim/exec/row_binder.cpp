#include "warpsim/exec/row_binder.hpp"

#include "warpsim/exec/decoder.hpp"

namespace warpsim::exec {

using Kind = ptx::Operand::Kind;

RowBinder::RowBinder(const ptx::Body& body, Routine& routine, Linker& linker)
    : body_(body), routine_(routine), linker_(linker) {
  routine.row_count = kFirstRegisterRow + body.register_count;
  const ptx::Function& function = *routine.function;
  const size_t first = function.is_kernel ? function.parameters.size() : 0;
  for (size_t i = first; i < body.variables.size(); ++i) {
    const ptx::Variable& variable = body.variables[i];
    if (variable.space != Space::kLocal && variable.space != Space::kParameter) continue;
    stack_indices_[i] = routine.stack_variables.size();
    routine.stack_variables.push_back({variable.name, variable.space, routine.stack_bytes,
                                       static_cast<uint32_t>(variable.size), routine.row_count++});
    routine.stack_bytes += round_up(variable.size, kVariableAlignment);
  }
}

RowIndex RowBinder::row(const ptx::Operand& operand, Type type) {
  switch (operand.kind) {
    case Kind::kNumber:
      if (type.kind == Type::Kind::kPredicate) return constant(operand.number.bits ? kAllLanes : 0);
      return constant(type.is_float() ? operand.number.as_float(type.bits) : operand.number.bits);
    case Kind::kRegister:
      return kFirstRegisterRow + operand.index;
    case Kind::kVariable:
      return variable_row(operand.index);
    case Kind::kName:
      return named_row(operand.name);
    default:
      throw Unsupported("an operand of this form");
  }
}

RowIndex RowBinder::constant(uint64_t value) {
  const auto [entry, is_new] = constants_.try_emplace(value, routine_.row_count);
  if (is_new) routine_.constants.emplace_back(routine_.row_count++, value);
  return entry->second;
}

uint32_t RowBinder::stack_variable(const ptx::Operand& operand) const {
  if (operand.kind != Kind::kVariable || !stack_indices_.contains(operand.index)) {
    throw Unsupported("an argument that is not a .param variable");
  }
  return stack_indices_.at(operand.index);
}

const ptx::Function* RowBinder::function(const ptx::Operand& operand) const {
  if (operand.kind != Kind::kName) return nullptr;
  return linker_.function_at(linker_.address_of(operand.name).value_or(0));
}

RowIndex RowBinder::variable_row(uint32_t index) {
  if (stack_indices_.contains(index)) {
    return routine_.stack_variables[stack_indices_[index]].address_row;
  }
  const ptx::Variable& variable = body_.variables[index];
  if (variable.space == Space::kShared) return shared_row(variable, routine_.function);
  if (variable.space != Space::kParameter) throw Unsupported("the variable " + variable.name);
  return constant(kParameterWindow + routine_.function->parameters[index].offset);
}

RowIndex RowBinder::named_row(const std::string& name) {
  if (name == "_") return kSinkRow;
  if (name == "WARP_SZ") return constant(kWarpSize);
  if (const auto address = linker_.address_of(name)) return constant(*address);
  if (const SpecialRegister special = find_special_register(name); special.read) {
    const auto [entry, is_new] = special_registers_.try_emplace(name, routine_.row_count);
    if (is_new) routine_.special_registers.emplace_back(routine_.row_count++, special);
    return entry->second;
  }
  for (const ptx::Variable& variable : linker_.module().variables) {
    if (variable.name == name) return shared_row(variable, nullptr);
  }
  throw Unsupported("the name " + name);
}

RowIndex RowBinder::shared_row(const ptx::Variable& variable, const ptx::Function* owner) {
  const uint32_t slot = linker_.shared_slot(variable, owner);
  routine_.shared_slots.push_back(slot);
  return constant(slot_address(slot));
}

}  // namespace warpsim::exec
