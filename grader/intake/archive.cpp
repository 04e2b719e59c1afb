#include "archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>

namespace warpbook::grader {
namespace {

constexpr size_t kTarBlockBytes = 512;

fs::file_type type_of(archive_entry* entry) {
  using fs::file_type;
  if (archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry) != nullptr) {
    return file_type::symlink;
  }
  if (archive_entry_filetype(entry) == AE_IFDIR) return file_type::directory;
  return archive_entry_filetype(entry) == AE_IFREG ? file_type::regular : file_type::unknown;
}

archive* new_reader() {
  archive* reader = archive_read_new();
  // Not "all formats": one of them is mtree, whose members are other files on this machine.
  for (auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                       archive_read_support_format_7zip, archive_read_support_format_rar,
                       archive_read_support_format_rar5, archive_read_support_format_raw,
                       archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                       archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader);
  }
  return reader;
}

}  // namespace

bool begins_archive(std::string_view head) {
  // To libarchive, zero bytes are an empty tar file.
  if (head.substr(0, kTarBlockBytes).find_first_not_of('\0') == std::string_view::npos)
    return false;
  const std::unique_ptr<archive, int (*)(archive*)> reader(new_reader(), archive_read_free);
  archive_entry* entry = nullptr;
  // The raw format takes any bytes, so only another format or a filter can fail.
  return archive_read_open_memory(reader.get(), head.data(), head.size()) != ARCHIVE_OK ||
         archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK ||
         archive_format(reader.get()) != ARCHIVE_FORMAT_RAW ||
         archive_filter_count(reader.get()) > 1;
}

ArchiveReader::ArchiveReader(const fs::path& file) : archive_(new_reader(), archive_read_free) {
  if (archive_read_open_filename(archive_.get(), file.c_str(), kHeadBytes) != ARCHIVE_OK) fail();
}

std::optional<ArchiveReader::Member> ArchiveReader::next() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW)
    return Member{"", fs::file_type::regular, 0};
  const char* path = archive_entry_pathname(entry);
  if (path == nullptr) fail();
  return Member{path, type_of(entry), static_cast<uint64_t>(archive_entry_size(entry))};
}

std::string ArchiveReader::read(size_t most) {
  std::string bytes;
  std::array<char, kHeadBytes> piece;
  while (bytes.size() < most) {
    const la_ssize_t count = archive_read_data(archive_.get(), piece.data(),
                                               std::min(piece.size(), most - bytes.size()));
    if (count < 0) fail();
    if (count == 0) break;
    bytes.append(piece.data(), count);
  }
  return bytes;
}

void ArchiveReader::fail() const {
  const char* cause = archive_error_string(archive_.get());
  throw UnreadableArchive(std::string("cannot be read as an archive: ") +
                          (cause != nullptr ? cause : "it is damaged"));
}

}  // namespace warpbook::grader
