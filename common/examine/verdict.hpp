#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "course/failure.hpp"
#include "course/shares.hpp"
#include "exercise/timing.hpp"

namespace warpbook {

// A timing as `make bench` records it.
struct Measurement : Timing {
  std::string lab;
  std::string exercise;
  bool full_size = false;    // the largest of its sweep
  std::string version = {};  // "plain" or "tuned", where the exercise has both solutions
};

enum class Status { kNotStarted, kPassed, kFailed, kNeedsReview };

// Which parts were earned in full. Safe and Technique are earned only by a correct answer: doing
// nothing is safe too.
struct Parts {
  bool correct = false;
  bool safe = false;
  bool technique = false;
};

// How much of each part was earned, from 0 to 1.
struct Credit {
  double correct = 0;
  double safe = 0;
  double technique = 0;
};

// One reason why marks were lost, for a report that shows it at its line or counts it in a class.
struct LostMark {
  std::string cause;  // The same for the same mistake, whatever the lines, sizes and values.
  std::string text;
  int line = 0;           // 0 if no one line is at fault
  std::string file = {};  // without its folder, or empty for the exercise's own
};

struct Verdict {
  Status status = Status::kFailed;
  Parts parts;
  std::string summary;   // one line
  std::string feedback;  // each loss, its cause, and the command that replays it
  std::string notes;     // what costs nothing: warnings, figures, what the program printed
  std::vector<Timing> timings;
  Credit partial = {};      // by function and by case, which counts where a part is not whole
  bool is_lasting = false;  // of a review: marking the same file again would not end it
  std::vector<LostMark> losses = {};

  Credit credit(const Shares& shares) const;
  // The share of the exercise's points that was earned, from 0 to 1.
  double share(const Shares& shares = {}) const;
};

// A wrong output, a crash or a compile error. Its first line, less the numbers, is the cause.
LostMark lost_mark(const std::string& failure);

// The first line of `why` is the summary.
Verdict not_started(const std::string& why);

// A verdict that gives no mark, and asks a person to look.
Verdict needs_review(const std::string& summary, const std::string& details = "");

void to_json(nlohmann::json& json, const Verdict& verdict);
void from_json(const nlohmann::json& json, Verdict& verdict);

// The verdict as JSON text. Bytes that are not UTF-8, which students may print, are replaced.
std::string to_json_text(const Verdict& verdict);

std::string to_json_text(const std::vector<Measurement>& measurements);
std::vector<Measurement> to_measurements(const nlohmann::json& json);

}  // namespace warpbook
