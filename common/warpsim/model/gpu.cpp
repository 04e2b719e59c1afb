#include "warpsim/model/gpu.hpp"

#include <cctype>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

namespace warpsim::estimate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTables = "/common/warpsim/gpus";

class TableReader {
 public:
  explicit TableReader(const std::string& path)
      : table_(nlohmann::json::parse(std::ifstream(path))) {}

  std::string name() const { return table_.at("name"); }

  template <typename Number>
  void read(const std::string& key, Number& value) const {
    // Before compute capability 8.0, no shared memory is reserved.
    const double least = key == "reserved_shared_bytes" ? 0 : 1e-9;
    const nlohmann::json number = table_.value(key, nlohmann::json());
    if (number.is_number() && number >= least && number <= INT32_MAX) value = number;
    if (!number.is_number() || value < least) {
      throw std::runtime_error(key + " must be a positive number");
    }
  }
  void read(const std::string& key, Gpu::Speed& speed) const {
    read(key + "_busy", speed.busy);
    read(key + "_latency", speed.latency);
  }

 private:
  nlohmann::json table_;
};

}  // namespace

Gpu read_gpu(const std::string& path) try {
  const TableReader table(path);
  Gpu gpu;
  gpu.name = table.name();
  table.read("float", gpu.floats);
  table.read("double", gpu.doubles);
#define READ(member) table.read(#member, gpu.member);
  NLOHMANN_JSON_PASTE(READ, architecture, multiprocessors, l2_bytes, most_warps, most_blocks,
                      registers, shared_bytes, reserved_shared_bytes, first_launch, next_launch,
                      block_start, block_latency, warp_start, integer, multiply, long_multiply,
                      special, division, repeated_division, long_division, float_division,
                      float_root, double_division, double_root, shuffle, vote, match, barrier,
                      fence, tensor, loop_latency)
  NLOHMANN_JSON_PASTE(
      READ, shared_latency, wavefront, l1_latency, l1_line, constant_latency, constant_address,
      shared_atomic_pass, shared_retry, shared_retry_latency, link_load_byte, link_store_byte,
      l2_latency, l2_load_byte, l2_store_byte, l2_load_request, l2_store_request, dram_latency,
      dram_load_byte, dram_copy_byte, dram_line, atomic_same_address, atomic_same_line,
      atomic_request, atomic_sector, pinned_copy_byte, pageable_copy_byte, round_trip)
#undef READ
  return gpu;
} catch (const std::exception& error) {
  throw std::runtime_error(path + " is not a GPU's table: " + error.what());
}

std::set<std::string> gpu_names(const std::string& top_folder) {
  std::set<std::string> names;
  for (const fs::path& table : fs::directory_iterator(top_folder + kTables)) {
    if (table.extension() == ".json") names.insert(table.stem());
  }
  return names;
}

std::string find_gpu(const std::string& top_folder, const std::string& name) {
  const auto lowered = [](std::string text) {
    for (char& letter : text)
      letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
    return text;
  };
  std::string known;
  for (const std::string& each : gpu_names(top_folder)) {
    if (lowered(each) == lowered(name)) return fs::path(top_folder + kTables) / (each + ".json");
    known += each + ", ";
  }
  if (fs::is_regular_file(name)) return fs::absolute(name);
  throw std::runtime_error("there is no table for the GPU '" + name + "'. Give " + known +
                           "or the path of a table");
}

}  // namespace warpsim::estimate
