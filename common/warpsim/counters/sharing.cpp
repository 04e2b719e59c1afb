#include "warpsim/counters/sharing.hpp"

#include <algorithm>

namespace warpsim {

void Sharing::begin_block(std::uint32_t threads, std::uint32_t shared_bytes) {
  words_.assign((shared_bytes + kBankBytes - 1) / kBankBytes, {});
  threads_.assign(threads, {});
  has_read_from_.clear();
}

void Sharing::access(const Access& access) {
  for (const int lane : EachLane{access.site.lanes}) {
    const std::uint32_t thread = access.site.warp * kWarpSize + lane;
    for (std::uint32_t offset = 0; offset < access.size; offset += kBankBytes) {
      const std::uint64_t place = (access.addresses[lane] + offset) / kBankBytes;
      if (place >= words_.size() || !access.uses(offset)) continue;
      if (access.kind == AccessKind::kLoad) {
        read(thread, words_[place]);
      } else if (access.kind == AccessKind::kStore) {
        words_[place] = {thread, threads_[thread].rounds};
      } else {
        words_[place] = {};  // What atomics have made has no one writer.
      }
    }
  }
}

void Sharing::read(std::uint32_t reader, const Word& word) {
  if (word.writer == kNobody || word.writer == reader) return;
  if (has_read_from_.empty()) has_read_from_.resize(threads_.size() * threads_.size());
  const std::size_t pair = reader * threads_.size() + word.writer;
  if (has_read_from_[pair]) return;
  has_read_from_[pair] = true;
  // Only a new pair makes a chain longer, so a tree that runs once for each tile counts once.
  Thread& thread = threads_[reader];
  thread.rounds = std::max(thread.rounds, word.rounds + 1);
  ++thread.sources;
  threads_[word.writer].has_sent = true;
}

void Sharing::add_block_to(SharingRecord& record) const {
  if (has_read_from_.empty()) return;
  std::uint32_t rounds = 0;
  std::uint32_t sources = 0;
  for (const Thread& thread : threads_) {
    rounds = std::max(rounds, thread.rounds);
    sources = std::max(sources, thread.sources);
    record.senders += thread.has_sent ? 1 : 0;
  }
  ++record.blocks;
  record.threads += threads_.size();
  record.rounds += rounds;
  record.fan_in += sources;
}

}  // namespace warpsim
