// The constants of one GPU, as common/calibrate measures them. Times are in nanoseconds.
#pragma once

#include <set>
#include <string>

namespace warpsim::estimate {

inline constexpr const char* kUsualGpu = "h100";

inline constexpr double kTensorMultiplyAdds = 16 * 8 * 16;

struct Gpu {
  // One warp instruction: how long it occupies its unit of a multiprocessor, and how long it is
  // until the next instruction can use its result.
  struct Speed {
    double busy = 0;
    double latency = 0;
  };

  std::string name;
  int architecture = 0;  // 90 for compute capability 9.0
  int multiprocessors = 0;
  int l2_bytes = 0;

  // What one multiprocessor holds.
  int most_warps = 0;
  int most_blocks = 0;
  int registers = 0;
  int shared_bytes = 0;
  int reserved_shared_bytes = 0;  // for each block

  double first_launch = 0;   // an empty kernel between two events
  double next_launch = 0;    // one more empty kernel
  double block_start = 0;    // between the starts of two blocks, anywhere on the GPU
  double block_latency = 0;  // from the end of a block until its successor runs
  double warp_start = 0;     // what each further warp adds to that

  Speed floats, doubles, integer, multiply, long_multiply, special;
  Speed division, repeated_division, long_division;
  Speed float_division, float_root, double_division, double_root;
  Speed shuffle, vote, match, barrier, fence;
  Speed tensor;             // one mma.sync with kTensorMultiplyAdds of halves
  double loop_latency = 0;  // one round of an empty loop

  // Inside a multiprocessor.
  double shared_latency = 0;
  double wavefront = 0;
  double l1_latency = 0;
  double l1_line = 0;  // looking up one 128-byte line
  double constant_latency = 0;
  double constant_address = 0;
  double shared_atomic_pass = 0;  // an integer atomic's pass through the banks
  double shared_retry = 0;        // one attempt of a float atomic, which is a loop
  double shared_retry_latency = 0;
  double link_load_byte = 0;  // between one multiprocessor and the L2 cache
  double link_store_byte = 0;

  // For the whole GPU. A request is for some sectors of one line.
  double l2_latency = 0;
  double l2_load_byte = 0;
  double l2_store_byte = 0;
  double l2_load_request = 0;
  double l2_store_request = 0;
  double dram_latency = 0;
  double dram_load_byte = 0;
  double dram_copy_byte = 0;  // loaded and stored
  double dram_line = 0;       // one word of a line
  double atomic_same_address = 0;
  double atomic_same_line = 0;  // a warp's atomics on all 32 words of it
  double atomic_request = 0;
  double atomic_sector = 0;

  double pinned_copy_byte = 0;
  double pageable_copy_byte = 0;
  double round_trip = 0;  // the host waits for one byte
};

// Throws std::runtime_error, which names the file and what is wrong with it.
Gpu read_gpu(const std::string& path);

// The names of the tables that come with the workbook, or that were added to it.
std::set<std::string> gpu_names(const std::string& top_folder);

// The table called `name` under the top folder, or else the file of that name. Throws
// std::runtime_error, which lists the tables that there are.
std::string find_gpu(const std::string& top_folder, const std::string& name);

}  // namespace warpsim::estimate
