// Fills in those of the report's `host` counters that depend on earlier calls.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>

#include "warpsim/checks/stream_order.hpp"
#include "warpsim/counters/host.hpp"
#include "warpsim/counters/overlap.hpp"

namespace warpsim {

class HostTraffic {
 public:
  explicit HostTraffic(HostCounters& counters) : counters_(counters) {}

  void use_stream(StreamNumber stream);
  void allocate(uint64_t bytes);
  void free(uint64_t bytes);

  // An asynchronous copy between host and device can overlap a kernel if neither is ordered after
  // the other. `clock` is what the operation is ordered after.
  void copy(Turn turn, uint64_t bytes, bool is_upload, const StreamClock& clock);
  void kernel(Turn turn, uint64_t stored_bytes, const StreamClock& clock);

  // After a flush.
  void restart();

 private:
  struct Copy {
    Turn turn;
    uint64_t bytes;
  };

  HostCounters& counters_;
  std::set<StreamNumber> streams_;
  int64_t level_ = 0;  // Allocated bytes, above those at the last flush.
  std::map<StreamNumber, Turn> last_kernels_;
  std::map<StreamNumber, std::deque<Copy>> lone_copies_;  // Those that overlap nothing so far.
  Overlap upload_kernel_;
  Overlap download_kernel_;
  Overlap upload_download_;
};

}  // namespace warpsim
