// glibc's malloc keeps its chunks side by side in the heap, or a large one in a mapping of its own.
// A chunk starts 16 bytes before its buffer, and its second word is its size plus three flags.
#include "warpsim/runtime/host_buffers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "warpsim/bits.hpp"
#include "warpsim/memory/address_space.hpp"

namespace warpsim {
namespace {

constexpr uint64_t kChunkHeaderBytes = 16;
constexpr uint64_t kChunkFlags = 7;
constexpr uint64_t kOwnMappingFlag = 2;
constexpr uint64_t kSmallestOwnMapping = 128 << 10;

uint64_t word_at(uint64_t address) {
  uint64_t word = 0;
  std::memcpy(&word, pointer_to(address), sizeof word);
  return word;
}

uint64_t chunk_size(uint64_t chunk) {
  return word_at(chunk + sizeof(uint64_t)) & ~kChunkFlags;
}

// A field of /proc/self/stat, counted from 1 as proc(5) does. 0 if it cannot be read.
uint64_t process_status(int field) {
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  size_t space = line.rfind(") ");  // The second field is a name, which may hold anything.
  for (int next = 3; next <= field && space != std::string::npos; ++next) {
    space = line.find(' ', space + 1);
  }
  return space == std::string::npos ? 0 : std::strtoull(&line[space], nullptr, 10);
}

Interval heap_bytes() {
  constexpr int kStartOfHeap = 47;
  static const uint64_t begin = process_status(kStartOfHeap);
  return {begin, begin == 0 ? 0 : address_of(sbrk(0))};
}

// The pointer may lie anywhere in its buffer, so only a walk from the heap's start finds the chunk.
// Before it blames the program, the walk must also reach the heap's end exactly, which shows that
// these are glibc's chunks.
std::optional<uint64_t> room_in_heap(uint64_t address, uint64_t bytes) {
  constexpr int kThreadCount = 20;
  static uint64_t steps_left = 20'000'000;  // So that many copies in a large heap stay quick.
  if (address % kChunkHeaderBytes == 0 && chunk_size(address - kChunkHeaderBytes) >= bytes + 8) {
    return std::nullopt;
  }
  // Another thread could shrink the heap meanwhile.
  if (steps_left == 0 || process_status(kThreadCount) != 1) return std::nullopt;
  const Interval heap = heap_bytes();
  std::optional<uint64_t> room;
  for (uint64_t chunk = round_up(heap.begin, kChunkHeaderBytes); chunk != heap.end; --steps_left) {
    if (steps_left == 0 || heap.end - chunk < kChunkHeaderBytes) return std::nullopt;
    const uint64_t size = chunk_size(chunk);
    if (size == 0 || size > heap.end - chunk) return std::nullopt;
    const uint64_t end = chunk + size + sizeof(uint64_t);  // The next chunk lends its first word.
    if (address >= chunk + kChunkHeaderBytes && address < end) {
      if (bytes <= end - address) return std::nullopt;
      room = end - address;
    }
    chunk += size;
  }
  return room;
}

// Only for a pointer to the buffer's start, which must be mapped.
std::optional<uint64_t> room_in_own_mapping(uint64_t address) {
  const uint64_t page = getpagesize();
  const uint64_t chunk = address - kChunkHeaderBytes;
  if (chunk % page != 0 || word_at(chunk) != 0) return std::nullopt;
  const uint64_t size = word_at(chunk + sizeof(uint64_t)) - kOwnMappingFlag;
  if (size % page != 0 || size < kSmallestOwnMapping) return std::nullopt;
  return size - kChunkHeaderBytes;
}

bool is_mapped(uint64_t address, uint64_t bytes) {
  const uint64_t start = address - address % getpagesize();
  return bytes <= UINT64_MAX - address &&
         (msync(pointer_to(start), address + bytes - start, MS_ASYNC) == 0 || errno != ENOMEM);
}

uint64_t mapped_bytes(uint64_t address, uint64_t too_many) {
  uint64_t enough = 0;
  while (too_many - enough > 1) {
    const uint64_t middle = enough + (too_many - enough) / 2;
    (is_mapped(address, middle) ? enough : too_many) = middle;
  }
  return enough;
}

}  // namespace

std::optional<HostOverrun> find_host_overrun(uint64_t address, uint64_t bytes) {
  const uint64_t mapped = is_mapped(address, bytes) ? bytes : mapped_bytes(address, bytes);
  if (mapped == 0) return HostOverrun{};
  const Interval heap = heap_bytes();
  const bool is_in_heap = address >= heap.begin + kChunkHeaderBytes && address < heap.end;
  const std::optional<uint64_t> room =
      is_in_heap ? room_in_heap(address, bytes) : room_in_own_mapping(address);
  if (room && *room < bytes) return HostOverrun{*room, true};
  return mapped < bytes ? std::optional(HostOverrun{mapped, false}) : std::nullopt;
}

}  // namespace warpsim
