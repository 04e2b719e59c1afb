// One run's change to a term: all that the command line brings, entered into the ledger. It marks
// nothing, and saves nothing before `publish`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "options.hpp"
#include "storage/output_folder.hpp"
#include "term/marks_sheet.hpp"
#include "term/recording.hpp"
#include "term/results.hpp"
#include "term/term.hpp"

namespace warpbook::grader {

class TermUpdate {
 public:
  // Refers to both arguments, and locks the results folder. Throws InputError for any fault in the
  // options or in their files.
  TermUpdate(const Syllabus& syllabus, const GradingOptions& options);

  const OutputFolder& out() const { return out_; }
  const TextStore& store() const { return store_; }
  const Ledger& ledger() const { return ledger_; }
  const Settings& settings() const { return settings_; }  // Those given, or else the last given.

  // Such as "Lab 2. Submissions: 30. Seed: 7."
  std::string heading() const;

  // Whether a lab of these jobs gives marks for speed.
  bool counts_speed(const std::vector<Job>& jobs) const;

  // Also keeps --results-file up to date.
  void take_results(const Recall& recall, bool has_gpu);

  // Returns what to print. `conditions` is a sentence on how the class was graded.
  std::string publish(const std::string& conditions);

 private:
  Ledger open_ledger();
  void read_side_files();
  Delivery read_delivery();
  Roll take_roll() const;
  void assign_settings();
  void name_assignments();
  SheetReading read_sheet(const std::string& saved, const fs::path& file);
  void read_own_sheet();

  const Syllabus& syllabus_;
  const GradingOptions& options_;
  OutputFolder out_;
  TextStore store_;
  Warnings warnings_;
  Ledger ledger_;
  Settings settings_;
  std::vector<std::string> labs_;  // Those that this run is about.
  size_t submissions_ = 0;
  std::string sheet_;  // marks.csv, as it was last read.
  bool is_sheet_taken_whole_ = false;
  std::unique_ptr<Term> term_;
};

}  // namespace warpbook::grader
