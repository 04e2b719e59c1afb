#include "marker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <set>

#include "checkout.hpp"
#include "course/links.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

// The judge limits students' code itself. This only ends a judge that is stuck.
constexpr double kJudgeSeconds = 3600;

// Of the files, and of all but the prose and the tests in the folders.
std::string digest_of(const std::vector<fs::path>& paths) {
  std::string digests;
  for (const fs::path& path : paths) {
    if (path.filename() == "tests" || path.extension() == ".md") continue;
    if (fs::is_directory(path)) {
      const std::set<fs::path> inside(fs::directory_iterator(path), {});
      digests += digest_of({inside.begin(), inside.end()});
    } else if (fs::is_regular_file(path)) {
      digests += path.filename().string() + digest(read_text(path));
    }
  }
  return digest(digests);
}

// All of one lab's that can change a verdict, with the references that its exercises link with.
std::vector<fs::path> marking_files(const fs::path& root, const std::string& name) {
  std::set<fs::path> files{root / "labs" / name, root / judge_of(name)};
  const Lab lab = load_lab(root, name);
  for (const std::string& earlier : foundations_of(root, lab))
    files.insert(root / "labs" / earlier);
  for (const Exercise& exercise : lab.exercises) {
    for (const Link& link : links_of(root, lab, exercise)) {
      const fs::path reference = fastest_solution(root, link.lab.name, link.exercise.file());
      files.insert(reference);
      for (const fs::path& header : headers_in(reference.parent_path())) files.insert(header);
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace

std::vector<std::string> labs_of(const std::vector<Job>& jobs) {
  std::set<std::string> labs;
  for (const Job& job : jobs) labs.insert(job.lab);
  return {labs.begin(), labs.end()};
}

std::string store_headers(const Headers& headers, const TextStore& store) {
  if (headers.empty()) return "";
  // Not JSON text, which could not hold a comment in Latin-1.
  const std::vector<uint8_t> bytes = nlohmann::json::to_cbor(headers);
  return store.add(std::string(bytes.begin(), bytes.end()));
}

Headers read_headers(const std::string& id, const TextStore& store) {
  return id.empty() ? Headers{} : nlohmann::json::from_cbor(store.read(id)).get<Headers>();
}

std::string to_text(const Result& result) {
  nlohmann::json stored = {{"verdict", result.verdict}};
  if (result.reference) stored["reference"] = *result.reference;
  return stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Result> to_result(const std::string& text) {
  const auto stored = nlohmann::json::parse(text, nullptr, false);
  if (!stored.is_object()) return std::nullopt;
  Result result{stored.at("verdict").get<Verdict>()};
  if (stored.contains("reference")) result.reference = stored.at("reference").get<Verdict>();
  return result;
}

Marker::Marker(const fs::path& root, const std::vector<std::string>& labs, const TextStore& sources,
               Conditions conditions, fs::path cache)
    : root_(root), sources_(sources), conditions_(std::move(conditions)), cache_(std::move(cache)) {
  fs::create_directories(cache_);
  const Quota& quota = conditions_.sandbox.quota();
  const std::string shared =
      fmt::format("{} {} {} {} {} {}",
                  digest_of({root / "common/device", root / "common/course/budgets.toml",
                             root / "build/lib/libwarpsim.so", root / "build/lib/libworker.a",
                             root / "build/toolkit.mk"}),
                  conditions_.sandbox.isolation(), quota.seconds, quota.memory_mib, quota.processes,
                  quota.disk_mib);
  for (const std::string& lab : labs) {
    fingerprints_[lab] = digest(shared + digest_of(marking_files(root, lab)));
  }
}

std::optional<Result> Marker::recall(const Job& job) const {
  if (!fs::exists(record_of(job))) return std::nullopt;
  return to_result(read_text(record_of(job)));
}

bool Marker::is_settled(const Job& job) const {
  const std::optional<Result> result = recall(job);
  return result && result->is_settled();
}

void Marker::require_compiler(const std::string& lab_name) const {
  if (conditions_.sandbox.isolation() == "none") return;
  const Lab lab = load_lab(root_, lab_name);
  const Exercise& first = lab.exercises.at(0);
  const Ending ending =
      run_judge("build", {lab.name, first.name, ""}, read_text(skeleton_file(root_, lab, first)),
                TemporaryFolder().path());
  if (ending.succeeded()) return;
  throw InputError(fmt::format(
      "Nothing was marked, because even a skeleton fails to build under the isolation \"{}\" "
      "and the course's limits.\n{}",
      conditions_.sandbox.isolation(), ending.output));
}

void Marker::compile(const Job& job, const fs::path& work) const {
  run_judge("build", job, sources_.read(job.source_id), work);
}

Verdict Marker::examine(const Job& job, const fs::path& work) const try {
  const Ending ending = run_judge("mark", job, sources_.read(job.source_id), work);
  if (!ending.succeeded()) {
    return needs_review("The judge " + ending.describe() + ".", ending.output);
  }
  // The work folder's name differs from run to run, and means nothing to a student.
  return nlohmann::json::parse(replace_all(ending.output, work.string() + "/", "")).get<Verdict>();
} catch (const std::exception& error) {
  return needs_review("The judge could not be run.", error.what());
}

void Marker::record(const Job& job, const Result& result) const {
  write_file(record_of(job), to_text(result));
}

std::vector<std::string> Marker::source_arguments(const Job& job, const std::string& text,
                                                  const fs::path& work) const {
  // The reference solutions are our own code, and a checkout may have compiled them already.
  const fs::path plain = root_ / "solutions" / job.lab / (job.exercise + ".cu");
  const bool is_readable = access(plain.c_str(), R_OK) == 0;
  const bool can_reuse = is_checkout(root_) && is_readable &&
                         access((root_ / "build/labs" / job.lab).c_str(), W_OK) == 0;
  // The judge builds those that the exercise links with once, outside the sandbox.
  std::vector<std::string> words;
  if (!can_reuse) words = {"--linked-work", cache_ / "linked"};

  const bool is_plain = is_readable && job.headers_id.empty() && read_text(plain) == text;
  // A tuned one cannot be copied, since it includes the files beside it.
  const bool is_tuned =
      is_readable && job.headers_id.empty() && !is_plain && read_text(job.solution(root_)) == text;
  if (is_tuned || (is_plain && can_reuse)) {
    words.insert(words.end(), {is_tuned ? "--tuned" : "--solution", "1"});
    if (!can_reuse) words.insert(words.end(), {"--work", work});
    return words;
  }

  const fs::path source = work / (job.exercise + ".cu");
  fs::create_directories(work);
  write_file(source, text);
  for (const auto& [name, header] : read_headers(job.headers_id, sources_)) {
    write_file(work / name, header);
  }
  words.insert(words.end(), {"--source", source, "--work", work});
  if (const auto prefix = conditions_.sandbox.prefix(work, job.pass); !prefix.empty()) {
    words.emplace_back("--");
    words.insert(words.end(), prefix.begin(), prefix.end());
  }
  return words;
}

Ending Marker::run_judge(const char* verb, const Job& job, const std::string& text,
                         const fs::path& work) const {
  Command command{{root_ / judge_of(job.lab), verb, "--exercise=" + job.exercise,
                   fmt::format("--seed={}", job.seed),
                   fmt::format("--backend={}", backend_name(job.pass)),
                   fmt::format("--time-limit={}", conditions_.sandbox.quota().seconds)}};
  const std::vector<std::string>& flags = conditions_.judge_flags;
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  const std::vector<std::string> source = source_arguments(job, text, work);
  command.arguments.insert(command.arguments.end(), source.begin(), source.end());
  // The other cores have jobs of their own.
  if (job.pass == Pass::kWarpsim) command.environment = {"OMP_NUM_THREADS=1"};
  return run_process(command, {.wall_seconds = kJudgeSeconds});
}

fs::path Marker::record_of(const Job& job) const {
  return cache_ / fmt::format("{}-{}-{}-{}-{}.json", fingerprints_.at(job.lab), job.exercise,
                              job.source_id + job.headers_id, job.seed,
                              job.pass == Pass::kGpu ? digest(conditions_.gpu) : "sim");
}

}  // namespace warpbook::grader
