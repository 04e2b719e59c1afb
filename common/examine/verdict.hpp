#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "course/failure.hpp"
#include "exercise/timing.hpp"

namespace warpbook {

// A timing as `make bench` records it.
struct Measurement : Timing {
  std::string lab;
  std::string exercise;
  bool full_size = false;    // the largest of its sweep
  std::string version = {};  // "plain" or "tuned", where the exercise has both solutions
};

// A summary that the grader acts on.
inline constexpr const char* kBeyondWarpsim = "warpsim cannot run this";

enum class Status { kNotStarted, kPassed, kFailed, kNeedsReview };

// Safe and Technique are earned only by a correct answer: doing nothing is safe too.
struct Parts {
  bool correct = false;
  bool safe = false;
  bool technique = false;
};

struct Verdict {
  Status status = Status::kFailed;
  Parts parts;
  std::string summary;   // one line
  std::string feedback;  // each loss, its cause, and the command that replays it
  std::string notes;     // what costs nothing: warnings, figures, what the program printed
  std::vector<Timing> timings;

  // The share of the exercise's points that was earned, from 0 to 1.
  double share() const {
    return (60 * parts.correct + 20 * parts.safe + 20 * parts.technique) / 100.0;
  }
};

void to_json(nlohmann::json& json, const Verdict& verdict);
void from_json(const nlohmann::json& json, Verdict& verdict);

// The verdict as JSON text. Bytes that are not UTF-8, which students may print, are replaced.
std::string to_json_text(const Verdict& verdict);

std::string to_json_text(const std::vector<Measurement>& measurements);
std::vector<Measurement> to_measurements(const nlohmann::json& json);

}  // namespace warpbook
