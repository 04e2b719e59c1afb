// Runs a lab's judge on one source file. Verdicts are kept on disk under the source's content and
// all else that could change them, so a second run, or a run that was killed, repeats no work.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "examine/verdict.hpp"
#include "sandbox.hpp"
#include "storage/text_store.hpp"
#include "system/process.hpp"

namespace warpbook::grader {

// The headers of a student's own, by name. They lie beside the exercise's file.
using Headers = std::map<std::string, std::string>;

// Stores them as one text, and returns its id, or nothing if there are none.
std::string store_headers(const Headers& headers, const TextStore& store);
Headers read_headers(const std::string& id, const TextStore& store);

struct Job {
  std::string lab;
  std::string exercise;
  std::string source_id;
  uint32_t seed = 0;
  Pass pass = Pass::kWarpsim;
  std::string headers_id = {};

  // The reference that speed is measured against.
  fs::path solution(const fs::path& root) const {
    return fastest_solution(root, lab, exercise + ".cu");
  }
  auto operator<=>(const Job&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Result {
  Verdict verdict;
  std::optional<Verdict> reference = {};  // On a GPU: the reference solution's, in the same run.

  // False for a "needs review" whose cause, such as a full disk, may have been fixed since.
  bool is_settled() const { return verdict.status != Status::kNeedsReview || verdict.is_lasting; }
};

// A result as it is stored. A power cut can leave a text empty, which gives nothing.
std::string to_text(const Result& result);
std::optional<Result> to_result(const std::string& text);

// The labs that the jobs belong to, each once.
std::vector<std::string> labs_of(const std::vector<Job>& jobs);

// What a verdict depends on, besides the job and the workbook.
struct Conditions {
  Sandbox sandbox;
  std::string gpu = {};  // Its description, so that times from two GPUs are never compared.
  std::vector<std::string> judge_flags = {};  // Each set of these needs a cache of its own.
};

class Marker {
 public:
  // Refers to `sources`. The judges of `labs` must have been built.
  Marker(const fs::path& root, const std::vector<std::string>& labs, const TextStore& sources,
         Conditions conditions, fs::path cache);

  // The last result of this job, from this run or an earlier one.
  std::optional<Result> recall(const Job& job) const;

  bool is_settled(const Job& job) const;

  // Throws InputError unless the lab's first skeleton builds where students' code is confined.
  // Without this check, a fault of the machine would read as a whole class's compile errors.
  void require_compiler(const std::string& lab_name) const;

  // Compiles the job in `work`, so that examining it there takes less time.
  void compile(const Job& job, const fs::path& work) const;

  // Compiles and runs the job in `work`. If the judge itself fails, that is "needs review".
  // Several threads may call this, each with its own job and folder.
  Verdict examine(const Job& job, const fs::path& work) const;

  void record(const Job& job, const Result& result) const;

  // Examines the job in a temporary folder, and records the verdict.
  void mark(const Job& job) const { record(job, {examine(job, TemporaryFolder().path())}); }

 private:
  std::vector<std::string> source_arguments(const Job& job, const std::string& text,
                                            const fs::path& work) const;
  Ending run_judge(const char* verb, const Job& job, const std::string& text,
                   const fs::path& work) const;
  fs::path record_of(const Job& job) const;

  fs::path root_;
  const TextStore& sources_;
  Conditions conditions_;
  fs::path cache_;
  std::map<std::string, std::string> fingerprints_;  // By lab.
};

}  // namespace warpbook::grader
