#include "system/files.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>
#include <utility>

namespace warpbook {
namespace {

template <typename Container>
Container read_whole(const fs::path& path, uint64_t limit) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error == std::errc::not_supported) throw refuse("it is not a regular file");
  if (error) throw refuse(error.message());
  if (size > limit) throw refuse(fmt::format("it has {} bytes, and the limit is {}", size, limit));

  Container content(size, 0);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(content.data()), static_cast<std::streamsize>(size))) {
    throw refuse(file.eof() ? "it is shorter than its stated size" : std::strerror(errno));
  }
  return content;
}

}  // namespace

std::vector<uint8_t> read_bytes(const fs::path& path, uint64_t limit) {
  return read_whole<std::vector<uint8_t>>(path, limit);
}

std::string read_text(const fs::path& path, uint64_t limit) {
  return read_whole<std::string>(path, limit);
}

void write_file(const fs::path& path, std::span<const uint8_t> bytes) {
  write_file(path, std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void write_file(const fs::path& path, std::string_view text) {
  // The rename would put a plain file in the place of a device such as /dev/null.
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw InputError(fmt::format("cannot write {}: it is not a regular file", path.string()));
  }
  const long thread = syscall(SYS_gettid);  // glibc 2.28 has no gettid()
  const fs::path partial = path.parent_path() / fmt::format(".warpbook-{}.part", thread);
  std::ofstream file(partial, std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (!file || std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    unlink(partial.c_str());
    throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
  }
}

std::vector<fs::path> headers_in(const fs::path& folder) {
  std::vector<fs::path> headers;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    const fs::path kind = file.extension();
    if (kind == ".h" || kind == ".hpp" || kind == ".cuh") headers.push_back(file);
  }
  std::sort(headers.begin(), headers.end());
  return headers;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "warpbook-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + pattern);
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Descriptor::Descriptor(int number, const char* origin) : number_(number) {
  if (number < 0) throw std::system_error(errno, std::generic_category(), origin);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

}  // namespace warpbook
