#include "results.hpp"

#include <fmt/format.h>

#include <set>

#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

constexpr uint64_t kJobSeeds = 1'000'000;  // Few enough digits to type.

bool is_open(const Work& work) {
  return work.answer.kind == Answer::Kind::kWritten && !work.is_settled;
}

// Feedback gives away a job's seed, to replay a failure with. Each text has its own, so that the
// course's stays secret and the next attempt meets new data.
Job job_for(const Ledger& ledger, const std::string& exercise, const Answer& answer) {
  const std::string lab = lab_of(exercise);
  const uint64_t mixed = stable_hash(
      fmt::format("{} {}", ledger.labs.at(lab).seed, answer.source_id + answer.headers_id));
  return {lab,
          short_name(exercise),
          answer.source_id,
          static_cast<uint32_t>(mixed % kJobSeeds),
          Pass::kWarpsim,
          answer.headers_id};
}

// One that is partly right is not timed, but the reference's time says whether speed has a share.
bool goes_to_gpu(const std::optional<Result>& result) {
  return result && result->verdict.share() > 0;
}

Job on_gpu(Job job) {
  job.pass = Pass::kGpu;
  return job;
}

// Why a low mark may be the fault of how the files were handed in or read, or nothing.
std::string doubt_about(const Answer& answer, const Verdict& verdict) {
  if (verdict.status == Status::kPassed || verdict.status == Status::kNeedsReview) return "";
  for (const std::string& name : answer.missing_headers) {
    if (verdict.summary != kDoesNotCompile || !holds(verdict.feedback, name + ": No such file"))
      continue;
    return fmt::format("It includes {}, which was not handed in.", name);
  }
  if (answer.is_guess && (verdict.summary == kDoesNotCompile || verdict.summary == kDoesNotLink)) {
    return fmt::format("{} was taken for this exercise, but it {}.", answer.file, verdict.summary);
  }
  if (answer.rival.empty()) return "";
  return fmt::format("{} does not pass, and {} may be the file that was meant. Keep one of them.",
                     answer.file, answer.rival);
}

}  // namespace

std::vector<Job> open_jobs(const Ledger& ledger) {
  std::vector<Job> jobs;
  std::set<Job> seen;
  // Student by student, so that cheap and costly exercises mix and the time left is a fair guess.
  for (const Record& record : ledger.records) {
    for (const auto& [exercise, work] : record.work) {
      if (!is_open(work)) continue;
      const Job job = job_for(ledger, exercise, work.answer);
      if (seen.insert(job).second) jobs.push_back(job);
    }
  }
  return jobs;
}

std::vector<Job> gpu_jobs(const std::vector<Job>& jobs, const Recall& recall) {
  std::set<Job> correct;
  for (const Job& job : jobs) {
    if (goes_to_gpu(recall(job))) correct.insert(on_gpu(job));
  }
  return {correct.begin(), correct.end()};
}

void take_results(Ledger& ledger, const Recall& recall, bool has_gpu, const TextStore& store) {
  for (Record& record : ledger.records) {
    for (auto& [exercise, work] : record.work) {
      if (!is_open(work)) continue;
      const Job job = job_for(ledger, exercise, work.answer);
      std::optional<Result> result = recall(job);
      if (has_gpu && goes_to_gpu(result)) result = recall(on_gpu(job));
      if (!result) continue;
      work.result_id = store.add(to_text(*result));
      work.is_settled = result->is_settled();
    }
  }
}

Result result_of(const Record* record, const std::string& exercise, const TextStore& store) {
  const Work work =
      record != nullptr && record->work.contains(exercise) ? record->work.at(exercise) : Work{};
  const Answer& answer = work.answer;
  if (record != nullptr && !record->doubt.empty() && (answer.is_blank() || work.is_kept)) {
    return {needs_review(record->doubt)};
  }
  if (answer.is_blank()) {
    const bool is_missing = answer.kind == Answer::Kind::kMissing;
    return {not_started(fmt::format("Not started: {}{}.cu {}.", is_missing ? "no " : "",
                                    short_name(exercise),
                                    is_missing ? "was handed in" : "is the unchanged skeleton"))};
  }
  if (answer.kind == Answer::Kind::kInDoubt) return {needs_review(answer.doubt)};
  std::optional<Result> result =
      work.result_id.empty() ? std::nullopt : to_result(store.read(work.result_id));
  if (!result) return {needs_review("Grading stopped before this exercise was marked.")};
  const std::string doubt = doubt_about(answer, result->verdict);
  if (doubt.empty()) return std::move(*result);
  Verdict review =
      needs_review(doubt, "`make submit` packs the right files.\n" + result->verdict.feedback);
  review.losses = std::move(result->verdict.losses);
  return {std::move(review)};
}

}  // namespace warpbook::grader
