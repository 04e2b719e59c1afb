// How far a student has got with an exercise: the last verdict, and the hints given so far.
#pragma once

#include <optional>
#include <string>

#include "course/lab.hpp"
#include "course/options.hpp"
#include "examine/verdict.hpp"

namespace warpbook {

class Progress {
 public:
  // Reads the exercise's file now, so that an edit made during a run counts as a change.
  Progress(const Lab& lab, const Exercise& exercise, const Options& options);

  void record(const Verdict& verdict) const;
  std::optional<Verdict> last_verdict() const;
  bool has_passed() const;
  bool has_changed() const;  // since the last verdict

  // How many hints to show: one more than the last time, until there are no more.
  size_t take_hint() const;

 private:
  fs::path folder_;
  std::string source_;
  size_t hint_count_;
};

}  // namespace warpbook
