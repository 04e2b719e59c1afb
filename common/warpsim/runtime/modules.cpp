#include "warpsim/runtime/modules.hpp"

#include <algorithm>
#include <cstring>

#include "warpsim/report/text.hpp"
#include "warpsim/runtime/hardware.hpp"

namespace warpsim {
namespace {

// A fat binary is a header and then entries, each a header and then code for one architecture.
struct FatWrapper {
  uint32_t magic;
  uint32_t version;
  const char* fat_binary;
};
struct FatHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t bytes;
};
struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t bytes;
  uint32_t compressed_bytes;
  uint32_t options_offset;
  uint32_t code_version;
  uint32_t architecture;
};
constexpr uint16_t kPtxEntry = 1;

template <typename Header>
Header read_header(const void* bytes) {
  Header header;
  std::memcpy(&header, bytes, sizeof header);
  return header;
}

std::map<uint32_t, std::string_view> ptx_by_architecture(const void* wrapper) {
  const char* start = read_header<FatWrapper>(wrapper).fat_binary;
  const auto header = read_header<FatHeader>(start);
  const char* first = start + header.header_bytes;
  std::map<uint32_t, std::string_view> by_architecture;
  for (const char* at = first; at < first + header.bytes;) {
    const auto entry = read_header<EntryHeader>(at);
    at += entry.header_bytes;
    if (entry.kind == kPtxEntry && entry.compressed_bytes == 0) {
      by_architecture[entry.architecture] = {at, strnlen(at, entry.bytes)};
    }
    at += entry.bytes;
  }
  return by_architecture;
}

// The PTX for the oldest architecture, which uses the fewest instructions.
std::string extract_ptx(const void* wrapper) {
  const auto by_architecture = ptx_by_architecture(wrapper);
  if (by_architecture.empty()) {
    throw ptx::ParseError(
        "the program holds no uncompressed PTX; build it with "
        "`nvcc -arch=compute_75 --no-compress -lineinfo -cudart shared`, and without -rdc=true or "
        "-dc, which warpsim does not support");
  }
  return std::string(by_architecture.begin()->second);
}

MemoryKind kind_of(const ptx::Variable& variable) {
  if (variable.space == Space::kConstant) return MemoryKind::kConstantVariable;
  return variable.is_managed ? MemoryKind::kManagedVariable : MemoryKind::kGlobalVariable;
}

}  // namespace

LoadedModule& Modules::add_module(const void* fat_binary) {
  LoadedModule& module = modules_.emplace_back();
  module.fat_binary = fat_binary;
  const auto by_architecture = ptx_by_architecture(fat_binary);
  if (!by_architecture.empty()) {
    module.architecture = static_cast<int>(by_architecture.begin()->first);
  }
  return module;
}

int Modules::compute_capability() const {
  const bool needs_later = std::ranges::any_of(modules_, [](const LoadedModule& module) {
    return module.architecture > hardware::kUsualCapability;
  });
  return needs_later ? hardware::kLatestCapability : hardware::kUsualCapability;
}

void Modules::add_kernel(LoadedModule& module, const void* host_function, const char* name) {
  kernels_[host_function] = {&module, name};
}

void Modules::add_variable(LoadedModule& module, const void* host_variable, const char* name) {
  variables_[host_variable] = {&module, name};
}

Kernel* Modules::kernel(const void* host_function) {
  const auto entry = kernels_.find(host_function);
  if (entry == kernels_.end()) return nullptr;
  Kernel& kernel = entry->second;
  if (kernel.function == nullptr) {
    load(*kernel.module);
    kernel.function = kernel.module->program->module().find_function(kernel.name);
  }
  return kernel.function == nullptr ? nullptr : &kernel;
}

Allocation* Modules::variable(const void* host_variable) {
  const auto entry = variables_.find(host_variable);
  if (entry == variables_.end()) return nullptr;
  load(*entry->second.module);
  return entry->second.module->variables[entry->second.name];
}

void Modules::load(LoadedModule& module) {
  if (module.program) return;
  const auto place = [&](const ptx::Variable& variable) {
    Allocation* allocation =
        memory_.allocate(kind_of(variable), std::max<size_t>(variable.size, 1));
    if (allocation == nullptr || allocation->data == nullptr) {
      throw ptx::ParseError(concat(short_name(variable.name), " does not fit in device memory"));
    }
    allocation->name = short_name(variable.name);
    module.variables[variable.name] = allocation;
    return allocation->base;
  };
  module.program =
      std::make_unique<Program>(ptx::parse_module(extract_ptx(module.fat_binary)), place);
  for (const ptx::Variable& variable : module.program->module().variables) {
    if (variable.space == Space::kShared) continue;
    const std::vector<std::byte> bytes = module.program->initial_bytes(variable);
    std::copy(bytes.begin(), bytes.end(), module.variables.at(variable.name)->data);
  }
}

}  // namespace warpsim
