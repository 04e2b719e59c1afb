// Strict reading of TOML: a key that nobody asked for, or a value of the wrong type, is an error
// that names its line. It keeps toml11, which is slow to compile, to one source file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpbook {

// A date and a time of day, as a clock on the wall shows them.
struct ClockTime {
  int64_t seconds = 0;                     // from 1970-01-01 00:00 on that clock
  std::optional<int> offset_minutes = {};  // of the clock from UTC, if that is known
};

class TomlTable {
 public:
  // Throws if the file is missing or is not TOML.
  static TomlTable read(const fs::path& file);
  static TomlTable parse(std::string_view saved, const fs::path& file);  // `file` is for messages.

  std::vector<std::string> keys() const;  // sorted

  bool has_number(const std::string& key) const;

  // Throws if the table has a key that is not one of these.
  void allow_only(const std::vector<std::string>& allowed) const;

  // Each gives nothing, or something empty, if the key is absent.
  std::optional<std::string> text(const std::string& key) const;
  std::optional<bool> flag(const std::string& key) const;
  std::optional<double> number(const std::string& key, double least, double most) const;
  std::optional<int64_t> integer(const std::string& key, int64_t least, int64_t most) const;
  std::vector<std::string> texts(const std::string& key) const;  // One text is a list of one.
  std::optional<ClockTime> time(const std::string& key) const;   // A date alone is its last second.
  std::vector<double> numbers(const std::string& key, double least, double most) const;
  TomlTable table(const std::string& key) const;
  std::vector<TomlTable> tables(const std::string& key) const;

  // Throws if the key is absent or its text is empty.
  std::string required_text(const std::string& key) const;

  // Throws "FILE:LINE: complaint", with the key's line, or the table's if it has no such key.
  [[noreturn]] void reject(const std::string& key, const std::string& complaint) const;

 private:
  struct Data;
  explicit TomlTable(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace warpbook
