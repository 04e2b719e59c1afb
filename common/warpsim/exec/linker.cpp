#include "warpsim/exec/linker.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "warpsim/exec/decoder.hpp"

namespace warpsim::exec {

Linker::Linker(ptx::Module module) : module_(std::move(module)), locations_(module_.files) {
  for (size_t i = 0; i < module_.functions.size(); ++i) {
    define(module_.functions[i].name, kFunctionWindow + i);
  }
}

std::optional<uint64_t> Linker::address_of(const std::string& name) const {
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

const ptx::Function* Linker::function_at(uint64_t address) const {
  const uint64_t index = address - kFunctionWindow;
  return index < module_.functions.size() ? &module_.functions[index] : nullptr;
}

uint32_t Linker::shared_slot(const ptx::Variable& variable, const ptx::Function* owner) {
  if (variable.is_extern) {
    std::string& name = shared_variables_[kDynamicSharedSlot].name;
    // Arrays of different names are the same memory, so no one of the names is right.
    name = name.empty() || name == variable.name ? variable.name : "extern __shared__";
    return kDynamicSharedSlot;
  }
  if (shared_variables_.size() == kSharedSlots) throw Unsupported("too many shared variables");
  const auto [entry, is_new] =
      shared_slots_.try_emplace({owner, variable.name}, shared_variables_.size());
  if (is_new) shared_variables_.push_back(variable);
  return entry->second;
}

SharedLayout Linker::lay_out_shared(const ptx::Function& kernel, size_t dynamic_bytes) {
  std::set<uint32_t> slots;
  for (const Routine* user : reachable(kernel)) {
    slots.insert(user->shared_slots.begin(), user->shared_slots.end());
  }
  SharedLayout layout;
  layout.variable_in_slot.assign(shared_variables_.size(), -1);
  const auto add = [&](uint32_t slot, size_t size) {
    const auto offset = static_cast<uint32_t>(round_up(layout.bytes, kVariableAlignment));
    layout.variable_in_slot[slot] = static_cast<int>(layout.variables.size());
    layout.variables.push_back({shared_variables_[slot].name, offset, static_cast<uint32_t>(size)});
    layout.bytes = offset + size;
  };
  const bool uses_dynamic = slots.erase(kDynamicSharedSlot) != 0;
  for (const uint32_t slot : slots) {
    const ptx::Variable& variable = shared_variables_[slot];
    add(slot, variable.size);
    layout.declared_bytes = round_up(layout.declared_bytes, variable.alignment) + variable.size;
  }
  if (uses_dynamic) add(kDynamicSharedSlot, dynamic_bytes);
  return layout;
}

Routine& Linker::routine(const ptx::Function& function) {
  const auto [entry, is_new] = routines_.try_emplace(&function);
  if (is_new) entry->second = decode(function, *this);
  return entry->second;
}

std::vector<Routine*> Linker::reachable(const ptx::Function& kernel) {
  std::vector<Routine*> found{&routine(kernel)};
  const auto add = [&](const ptx::Function& function) {
    if (function.is_kernel || function.body.empty()) return;
    Routine* callee = &routine(function);
    if (std::find(found.begin(), found.end(), callee) == found.end()) found.push_back(callee);
  };
  for (size_t i = 0; i < found.size(); ++i) {
    const Routine& caller = *found[i];
    for (const ptx::Function* callee : caller.callees) add(*callee);
    if (!caller.calls_through_pointer) continue;
    for (const ptx::Function& function : module_.functions) add(function);
  }
  return found;
}

}  // namespace warpsim::exec
