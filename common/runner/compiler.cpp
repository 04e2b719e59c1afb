#include "runner/compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "runner/failure.hpp"
#include "runner/text.hpp"
#include "runner/verdict.hpp"
#include "system/process.hpp"

namespace warpbook {
namespace {

constexpr Limits kCompileLimits{.cpu_seconds = 180, .wall_seconds = 1200};
constexpr size_t kShownLines = 30;

std::string headers_in(const std::set<fs::path>& folders) {
  std::set<fs::path> headers;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (std::set<fs::path>{".h", ".hpp", ".cuh"}.contains(file.extension())) headers.insert(file);
    }
  }
  std::string text;
  for (const fs::path& header : headers) text += read_text(header);
  return text;
}

// A lab's headers may include those of other labs, as "../NAME/FILE".
std::string headers_for(const Lab& lab, const fs::path& source) {
  const fs::path labs = top_folder() / "labs";
  const std::string own =
      headers_in({top_folder() / "common/device", labs / lab.name, source.parent_path()});
  std::set<fs::path> others;
  for (const fs::path& folder : fs::directory_iterator(labs)) {
    if (own.find("\"../" + folder.filename().string() + "/") == std::string::npos) continue;
    others.insert(folder);
  }
  return own + headers_in(others);
}

std::vector<std::string> compile_command(const Lab& lab, const Program& program,
                                         const Options& options) {
  std::vector<std::string> words{
      WARPBOOK_NVCC, "-std=c++20", "-O1", options.debug ? "-G" : "-lineinfo", "--no-compress",
      "--expt-relaxed-constexpr",
      // g++ 12 sees an unset variable in CUB's scan, where there is none.
      "-Xcompiler=-fPIC,-Wall,-Wno-maybe-uninitialized,-gdwarf-4,-g1",
      "-I" + (top_folder() / "common").string(), "-I" + (top_folder() / "labs" / lab.name).string(),
      "-gencode=arch=compute_75,code=compute_75"};
  if (options.backend.has_gpu()) {
    words.push_back(
        fmt::format("-gencode=arch=compute_{0},code=sm_{0}", options.backend.architecture));
  }
  words.insert(words.end(), {"-c", program.source, "-o", "exercise.o"});
  return words;
}

// Half of a small kernel's compile goes on headers that few files need: <functional>, for device
// lambdas, and <cmath>'s Bessel functions. So a file is first tried without them.
std::vector<std::vector<std::string>> compile_attempts(const std::vector<std::string>& words,
                                                       const std::string& source) {
  std::vector<std::string> lean = words;
  std::vector<std::string> full = words;
  lean.emplace_back("-D_GLIBCXX_BITS_SPECFUN_H");
  full.emplace_back("--extended-lambda");
  for (const char* library : {"<thrust/", "<cub/", "<cuda/"}) {
    if (source.find(library) != std::string::npos) return {full};
  }
  return {lean, full};
}

// The machine's trouble must not be taken for the student's.
bool is_our_fault(const Ending& ending) {
  const auto says = [&](const char* text) { return ending.output.find(text) != std::string::npos; };
  return ending.cause == Ending::Cause::kSignal || says(std::strerror(ENOSPC)) ||
         says(std::strerror(EDQUOT)) || says("signal terminated") || says("died due to signal");
}

}  // namespace

std::string read_source(const fs::path& source) {
  const std::string name = source.filename();
  if (!fs::exists(source)) throw Failure(fmt::format("{} is missing", name));
  if (fs::is_regular_file(source) && fs::file_size(source) > kLargestSource) {
    throw Failure(fmt::format("{} is larger than the limit of 1 MiB", name));
  }
  std::string text = read_text(source);
  // nvcc's own words for this are a page of complaints about stray characters.
  if (text.find('\0') != std::string::npos) {
    throw Failure(fmt::format("{} is UTF-16, or not text at all\nSave it as UTF-8.", name));
  }
  return text;
}

std::string build_step(const std::string& step,
                       const std::vector<std::vector<std::string>>& attempts,
                       const std::string& inputs, const Program& program, const Options& options) {
  const std::vector<std::string>& words = attempts.front();
  const fs::path record = program.folder / (step + ".log");
  const std::string key = digest(fmt::format("{} {}", fmt::join(words, " "), inputs)) + "\n";
  if (fs::exists(record)) {
    const std::string recorded = read_text(record);
    if (recorded.starts_with(key)) return recorded.substr(key.size());
    fs::remove(record);
  }

  Ending ending;
  for (const std::vector<std::string>& attempt : attempts) {
    Command command{
        .arguments = options.sandbox, .environment = {"LC_ALL=C"}, .folder = program.folder};
    command.arguments.insert(command.arguments.end(), attempt.begin(), attempt.end());
    ending = run_process(command, kCompileLimits);
    if (ending.succeeded() || ending.cause != Ending::Cause::kExit) break;
  }
  std::string printed = first_lines(
      replace_all(ending.output, program.source.parent_path().string() + "/", ""), kShownLines);
  if (ending.succeeded()) {
    write_file(record, key + printed);
    return printed;
  }
  const std::string details = ending.cause == Ending::Cause::kExit
                                  ? printed
                                  : fmt::format("The compiler {}.\n{}", ending.describe(), printed);
  if (is_our_fault(ending)) throw std::runtime_error("the compiler could not work\n" + details);
  throw Failure(
      fmt::format("{}\n{}", step == "compile" ? kDoesNotCompile : "does not link", details));
}

Descriptor compile_and_lock(const Lab& lab, Program& program, const Options& options) {
  const std::string text = read_source(program.source);
  fs::create_directories(program.folder);
  Descriptor lock(open(program.folder.c_str(), O_RDONLY | O_CLOEXEC), "open");
  flock(lock.number(), LOCK_EX);
  const auto attempts = compile_attempts(compile_command(lab, program, options), text);
  program.warnings =
      build_step("compile", attempts, text + headers_for(lab, program.source), program, options);
  return lock;
}

}  // namespace warpbook
