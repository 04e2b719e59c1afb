#include "archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>

namespace warpbook::grader {
namespace {

constexpr size_t kPieceBytes = 1 << 16;

fs::file_type type_of(archive_entry* entry) {
  using fs::file_type;
  if (archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry) != nullptr) {
    return file_type::symlink;
  }
  if (archive_entry_filetype(entry) == AE_IFDIR) return file_type::directory;
  return archive_entry_filetype(entry) == AE_IFREG ? file_type::regular : file_type::unknown;
}

}  // namespace

ArchiveReader::ArchiveReader(const fs::path& file)
    : archive_(archive_read_new(), archive_read_free) {
  // Not "all formats": one of them is mtree, whose members are other files on this machine.
  for (auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                       archive_read_support_format_7zip, archive_read_support_format_rar,
                       archive_read_support_format_rar5, archive_read_support_filter_gzip,
                       archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                       archive_read_support_filter_zstd}) {
    support(archive_.get());
  }
  if (archive_read_open_filename(archive_.get(), file.c_str(), kPieceBytes) != ARCHIVE_OK) fail();
}

std::optional<ArchiveReader::Member> ArchiveReader::next() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  const char* path = archive_entry_pathname(entry);
  if (path == nullptr) fail();
  return Member{path, type_of(entry), static_cast<uint64_t>(archive_entry_size(entry))};
}

void ArchiveReader::read(const std::function<void(std::string_view)>& consume) {
  std::array<char, kPieceBytes> piece;
  while (const la_ssize_t bytes = archive_read_data(archive_.get(), piece.data(), piece.size())) {
    if (bytes < 0) fail();
    consume({piece.data(), static_cast<size_t>(bytes)});
  }
}

void ArchiveReader::fail() const {
  const char* cause = archive_error_string(archive_.get());
  throw UnreadableArchive(std::string("cannot be read as an archive: ") +
                          (cause != nullptr ? cause : "it is damaged"));
}

}  // namespace warpbook::grader
