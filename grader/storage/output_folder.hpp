// The folder given to --out. The grader destroys nothing that it did not write: it refuses a folder
// that holds other things, and it sets aside a result that someone has edited by hand.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "system/files.hpp"

namespace warpbook::grader {

class OutputFolder {
 public:
  // The hidden subfolder that marks a folder as the grader's, and holds what later runs reuse.
  static constexpr const char* kStateName = ".warpbook";

  // Takes a new or empty folder, or one from an earlier run, and locks it for as long as this
  // object lives. Throws for any other folder, and for one that another grader is using.
  explicit OutputFolder(const fs::path& path);

  const fs::path& path() const { return path_; }
  fs::path state() const { return path_ / kStateName; }

  // Replaces a file whole, making its folder if need be. An edited "gradebook.csv" is first renamed
  // "gradebook.edited-1.csv", with a message on standard error.
  void write(const fs::path& relative, std::string_view text) const;

  // Lets `write` replace a file that has this text, since what was edited in it has been read.
  void accept(std::string_view text) const { write_file(receipt(text), ""); }

  bool has_written(std::string_view text) const { return fs::exists(receipt(text)); }

  // Removes the other files that an earlier call was given, unless they were edited. So no sheet or
  // page stays behind with marks that no longer hold.
  void remove_all_but(const std::set<std::string>& files) const;

 private:
  fs::path receipt(std::string_view text) const;

  fs::path path_;
  Descriptor lock_;
};

}  // namespace warpbook::grader
