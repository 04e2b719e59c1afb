#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpbook {

namespace fs = std::filesystem;

// A fault in a file or an option that the user gave. The message is all that they will see.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr uint64_t kLargestFile = uint64_t{16} << 30;

// The whole of a regular file. Throws InputError if it is unreadable or holds more than `limit`.
std::vector<uint8_t> read_bytes(const fs::path& path, uint64_t limit = kLargestFile);
std::string read_text(const fs::path& path, uint64_t limit = kLargestFile);

// Creates or replaces a file in one step, so that nobody ever sees half of it. Throws InputError.
void write_file(const fs::path& path, std::span<const uint8_t> bytes);
void write_file(const fs::path& path, std::string_view text);

// The C++ and CUDA headers directly in a folder, sorted. A missing folder has none.
std::vector<fs::path> headers_in(const fs::path& folder);

// A new private folder, removed with all that it holds when this goes out of scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Owns a file descriptor. Throws std::system_error, naming `origin`, if given a failed call's -1.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(int number, const char* origin);
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;

  int number() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace warpbook
