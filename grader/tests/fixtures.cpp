#include "fixtures.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>

#include "system/process.hpp"

namespace warpbook::grader {
namespace {

std::string pack(const Files& files, const char* suffix) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // As the grader's main() does.
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "archive";
  const std::unique_ptr<archive, int (*)(archive*)> out(archive_write_new(), archive_write_free);
  archive_write_set_format_filter_by_ext(out.get(), suffix);
  archive_write_open_filename(out.get(), file.c_str());
  for (const auto& [name, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, text.size());
    archive_write_header(out.get(), entry);
    archive_write_data(out.get(), text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_close(out.get());
  return read_text(file);
}

}  // namespace

void write_files(const fs::path& folder, const Files& files) {
  for (const auto& [name, text] : files) {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text);
  }
}

std::string zip(const Files& files) {
  return pack(files, ".zip");
}

std::string tar_gz(const Files& files) {
  return pack(files, ".tar.gz");
}

void commit_all(const fs::path& folder, const std::string& time) {
  const Ending ending = run_process({{"sh", "-c",
                                      "git init -q --template= && git add . && git -c user.name=a "
                                      "-c user.email=a@a commit -qm work"},
                                     {"GIT_COMMITTER_DATE=" + time, "GIT_CONFIG_GLOBAL=/dev/null"},
                                     folder});
  if (!ending.succeeded()) throw std::runtime_error(ending.output);
}

std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
  const size_t at = text.find(old);
  if (at == std::string::npos) throw std::logic_error("The text does not hold: " + old);
  return text.replace(at, old.size(), replacement);
}

}  // namespace warpbook::grader
