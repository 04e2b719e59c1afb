// Examines one exercise file and gives the verdict.
#pragma once

#include <string>
#include <vector>

#include "examine/plan.hpp"
#include "examine/technique.hpp"
#include "examine/verdict.hpp"

namespace warpbook {

// The two halves are apart because warpsim may run many exercises at once, while a GPU must time
// one at a time. Both throw only InputError: any fault of ours becomes "needs review".
class Examination {
 public:
  Examination(const Lab& lab, const Exercise& exercise, const std::vector<Case>& cases,
              const Options& options)
      : lab_(lab), exercise_(exercise), cases_(cases), options_(options) {}

  // Compiles the file, and marks it Correct, Safe and Technique.
  void run_on_warpsim();
  // If there is a GPU and the answer is right so far: checks it there too, and times it.
  void run_on_gpu();

  Verdict verdict() const;

 private:
  void run_side(bool on_gpu);
  void record(const Step& step, const StepResult& result, const Launch& launch);
  void record_finding(const Finding& finding, const Step& step, const std::string& where);
  void record_failure(const Step& step, const StepResult& result, const Launch& launch);
  void check_budgets();
  void guard(const std::function<void()>& work);
  std::string replay_command(const Step* step) const;
  std::string describe(const Step& step, size_t n, const std::string& shape) const;
  std::string notes() const;
  std::string summary() const;
  std::string feedback() const;

  const Lab& lab_;
  const Exercise& exercise_;
  const std::vector<Case>& cases_;
  const Options& options_;

  Program program_;
  std::optional<std::string> unstarted_;
  std::optional<std::string> our_fault_;
  std::optional<std::string> wrong_;
  std::vector<Finding> findings_;
  std::string findings_replay_;
  std::vector<Sample> samples_;
  std::vector<std::string> missed_budgets_;
  std::vector<Timing> timings_;
  std::string figures_;
  std::string printed_;
};

// Both halves, one after the other.
Verdict examine(const Lab& lab, const Exercise& exercise, const LabCases& cases,
                const Options& options);

}  // namespace warpbook
