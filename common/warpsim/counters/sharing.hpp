// How the threads of one block pass values to each other through shared memory. It follows who
// wrote what another thread reads, so further barriers, loads or arithmetic change nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "warpsim/counters/record.hpp"
#include "warpsim/exec/observer.hpp"

namespace warpsim {

class Sharing {
 public:
  void begin_block(std::uint32_t threads, std::uint32_t shared_bytes);
  void access(const Access& access);
  void add_block_to(SharingRecord& record) const;

 private:
  static constexpr std::uint32_t kNobody = UINT32_MAX;

  // `rounds` is the longest chain of threads that the value, or the thread's knowledge, came by.
  struct Word {
    std::uint32_t writer = kNobody;
    std::uint32_t rounds = 0;
  };
  struct Thread {
    std::uint32_t rounds = 0;
    std::uint32_t sources = 0;
    bool has_sent = false;
  };

  void read(std::uint32_t reader, const Word& word);

  std::vector<Word> words_;
  std::vector<Thread> threads_;
  std::vector<bool> has_read_from_;  // By reader, then writer. Empty until a value is passed.
};

}  // namespace warpsim
