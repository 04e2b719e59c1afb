// A term of a small made-up workbook, run in this process. Nothing is compiled: the last line of a
// file says what the judge makes of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fixtures.hpp"
#include "term_update.hpp"

namespace warpbook::grader {

// The workbook has 01-filter (1_global, 10 points), 02-reductions (3_tree, 10, and 4_warp, 30, with
// two questions) and 03-cnat (1_pack, 20).
class Office {
 public:
  Office();

  // An answer whose fate is "right", "wrong", "half", "unsupported", "pending", "no-compile", or
  // starts with "race" or "budget". On a GPU its last word is its time, and the reference takes 4
  // ms.
  static std::string answer(const std::string& exercise, const std::string& fate);

  // The two answers of lab 2, with `prefix` before each file's name.
  static Files lab2(const std::string& prefix, const std::string& tree, const std::string& warp);

  const Syllabus& syllabus() const { return syllabus_; }
  fs::path path(const fs::path& name) const { return folder_.path() / name; }
  void put(const Files& files) const { write_files(folder_.path(), files); }

  // Runs the grader into "out", with paths relative to the office. Returns what it printed.
  std::string run(GradingOptions options = {});

  // The same for these files, put into a new folder, and with these settings if there are any.
  std::string grade(const Files& files, const std::string& settings = "",
                    GradingOptions options = {});

  // Of a file under "out".
  std::string read(const fs::path& file) const { return read_text(path("out") / file); }

  // A column of the gradebook, by student.
  std::map<std::string, std::string> column(const std::string& header) const;

  // Types into marks.csv, or into a copy of it.
  void enter(const std::string& student, const std::string& item, const std::string& header,
             const std::string& value, const fs::path& file = "out/marks.csv") const;

  bool has_gpu = false;
  size_t jobs = 0;  // How many the last run had to mark.

 private:
  TemporaryFolder folder_;
  Syllabus syllabus_;
  int downloads_ = 0;
};

using Column = std::map<std::string, std::string>;

Files operator+(Files first, const Files& second);

}  // namespace warpbook::grader
