// The program's kernels and device variables, as nvcc's start-up code registers them. A module's
// PTX is parsed when something in it is first used.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "warpsim/exec/program.hpp"
#include "warpsim/memory/address_space.hpp"

namespace warpsim {

struct LoadedModule {
  const void* fat_binary = nullptr;
  int architecture = 0;  // Of its PTX: 75 for compute_75.
  std::unique_ptr<Program> program;
  std::map<std::string, Allocation*> variables;  // By mangled name.
};

struct Kernel {
  LoadedModule* module = nullptr;
  std::string name;                            // Mangled.
  const ptx::Function* function = nullptr;     // Set by Modules::kernel.
  std::optional<size_t> max_dynamic_shared{};  // From cudaFuncSetAttribute.
};

class Modules {
 public:
  explicit Modules(AddressSpace& memory) : memory_(memory) {}

  LoadedModule& add_module(const void* fat_binary);
  void add_kernel(LoadedModule& module, const void* host_function, const char* name);
  void add_variable(LoadedModule& module, const void* host_variable, const char* name);

  // What the device claims to be, so that a program which asks finds that its code can run.
  int compute_capability() const;

  // Null for an address that was not registered. Throw ptx::ParseError if the PTX cannot be had.
  Kernel* kernel(const void* host_function);
  Allocation* variable(const void* host_variable);

 private:
  struct Symbol {
    LoadedModule* module;
    std::string name;
  };

  void load(LoadedModule& module);

  AddressSpace& memory_;
  std::deque<LoadedModule> modules_;
  std::map<const void*, Kernel> kernels_;
  std::map<const void*, Symbol> variables_;
};

}  // namespace warpsim
