#include "compile/compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "compile/architectures.hpp"
#include "course/failure.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

constexpr Limits kCompileLimits{.cpu_seconds = 180, .wall_seconds = 1800, .idle_seconds = 120};
constexpr size_t kShownLines = 30;

// The answer, and all that it can include besides the toolkit's and the system's headers.
std::string all_inputs(const Lab& lab, const Program& program) {
  std::string text = joined_text(program.own_files);
  const auto add = [&](const std::vector<fs::path>& headers) {
    for (const fs::path& header : headers) text += read_text(header);
  };
  add(headers_in(top_folder() / "common/device"));
  for (const fs::path& other :
       std::set<fs::path>(fs::directory_iterator(top_folder() / "labs"), {})) {
    if (other.filename() <= lab.name) add(exercise_headers(top_folder(), other.filename()));
  }
  return text;
}

// nvcc splits its arguments at commas and passes them through a shell. So it runs in the top
// folder, and what lies inside that is named from there.
std::string path_for_nvcc(const fs::path& path) {
  const fs::path inside = path.lexically_relative(top_folder());
  return inside.empty() || *inside.begin() == ".." ? path : inside;
}

// The path is at fault, and the compiler's words would blame the student's file.
void refuse_in_path(const std::string& path, std::initializer_list<const char*> signs) {
  for (const char* sign : signs) {
    if (path.find(sign) == std::string::npos) continue;
    throw InputError(fmt::format(
        "the path {} holds the sign {}, which the CUDA tools cannot work with.\nNothing is wrong "
        "with your code. Rename that folder or file.",
        path, sign));
  }
}

void check_paths(const Program& program) {
  // These would split the search path of libraries.
  refuse_in_path(top_folder(), {":", ";"});
  // nvcc also puts the source's whole path into a command, where it must at least be well-formed.
  refuse_in_path(fs::canonical(program.source), {"`", "$(", "${"});
  for (const fs::path& path : {program.source, program.folder}) {
    refuse_in_path(path_for_nvcc(path), {"$", "`", "\"", "\\"});
  }
}

std::vector<std::string> nvcc_command(const Lab& lab, const Program& program, const char* verb,
                                      const fs::path& output) {
  return {"env",
          "--chdir",
          top_folder(),
          toolkit().nvcc,
          "-std=c++20",
          "-O1",
          "--expt-relaxed-constexpr",
          "-Icommon",
          "-Ilabs/" + lab.name,
          "-Ilabs/" + lab.name + "/given",
          "-Ibuild/include/" + lab.name,
          verb,
          path_for_nvcc(program.source),
          "-o",
          path_for_nvcc(output)};
}

std::vector<std::string> compile_command(const Lab& lab, const Program& program,
                                         const Options& options) {
  std::vector<std::string> words = nvcc_command(lab, program, "-c", program.folder / "exercise.o");
  words.insert(words.end(),
               {options.debug ? "-G" : "-lineinfo", "--no-compress",
                // g++ 12 sees an unset variable in CUB's scan, where there is none.
                "-Xcompiler=-fPIC,-ffunction-sections,-Wall,-Wno-maybe-uninitialized,-gdwarf-4,-g1",
                fmt::format("-gencode=arch=compute_{0},code=compute_{0}", program.architecture)});
  if (program.has_native_code) {
    words.push_back(
        fmt::format("-gencode=arch=compute_{0},code=sm_{0}", options.backend.architecture));
  }
  return words;
}

void choose_architecture(const Lab& lab, Program& program, const Options& options) {
  const std::vector<int> all = options.architecture != 0 ? std::vector{options.architecture}
                                                         : architectures_of(lab, program, options);
  program.architecture = all.front();
  program.has_native_code = options.backend.architecture >= program.architecture;
  std::copy_if(all.begin() + 1, all.end(), std::back_inserter(program.other_architectures),
               [](int architecture) { return architecture <= kNewestChecked; });
  if (all.back() <= kNewestChecked) return;
  program.doubts.push_back(
      fmt::format("It has other code for compute capability {}, and warpsim checks only up to {}.",
                  capability_text(all.back()), capability_text(kNewestChecked)));
}

// In a handout, a slow file that is still the spare skeleton is known to be not started.
void skip_slow_skeleton(const fs::path& source, const std::string& text) {
  const fs::path spare = source.parent_path() / ".skeletons" / source.filename();
  const size_t call = text.find("warpbook::todo();");
  if (call == std::string::npos || !uses_template_library(text)) return;
  if (!fs::exists(spare) || read_text(spare) != text) return;
  const std::string_view before(text.data(), call);
  throw Unstarted(fmt::format("{}:{} still calls todo()", source.filename().string(),
                              1 + std::count(before.begin(), before.end(), '\n')));
}

// Most of a small kernel's compile goes on headers that few files need: <functional>, for device
// lambdas, <cmath>'s Bessel functions, and the parallel and std::ranges parts of <algorithm>. So a
// file is first tried without them.
std::vector<std::vector<std::string>> compile_attempts(const std::vector<std::string>& words,
                                                       const std::string& source) {
  std::vector<std::string> lean = words;
  std::vector<std::string> full = words;
  lean.insert(lean.end(),
              {"-D_GLIBCXX_BITS_SPECFUN_H", "-D_PSTL_GLUE_ALGORITHM_DEFS_H", "-D_RANGES_ALGO_H"});
  full.emplace_back("--extended-lambda");
  if (uses_template_library(source)) return {full};
  return {lean, full};
}

// The machine's trouble must not be taken for the student's.
bool is_our_fault(const Ending& ending) {
  const auto says = [&](const char* text) { return ending.output.find(text) != std::string::npos; };
  const bool never_ran =
      ending.cause == Ending::Cause::kExit && (ending.code == 126 || ending.code == 127);
  return never_ran || ending.cause == Ending::Cause::kSignal ||
         ending.cause == Ending::Cause::kStalled || says(std::strerror(ENOSPC)) ||
         says(std::strerror(EDQUOT)) || says(std::strerror(ENOMEM)) || says("out of memory") ||
         says("bad_alloc") || says("signal terminated") || says("died due to signal");
}

}  // namespace

std::string without_folder(std::string_view text, const fs::path& source) {
  const std::string shorter = replace_all(text, source.parent_path().string() + "/", "");
  return replace_all(shorter, path_for_nvcc(source), source.filename().string());
}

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

std::string version_of(const fs::path& file) {
  return fmt::format("{} ", fs::last_write_time(file).time_since_epoch().count());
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
  std::string printed = first_lines(without_folder(ending.output, program.source), kShownLines);
  if (ending.succeeded()) {
    write_file(record, key + printed);
    return printed;
  }
  const std::string details = ending.cause == Ending::Cause::kExit
                                  ? printed
                                  : fmt::format("The compiler {}.\n{}", ending.describe(), printed);
  if (is_our_fault(ending)) throw std::runtime_error("the compiler could not work\n" + details);
  throw Failure(fmt::format("{}\n{}", step == "compile" ? kDoesNotCompile : kDoesNotLink, details));
}

fs::path preprocess(const Lab& lab, const Program& program, const Options& options,
                    int architecture) {
  const std::string step = fmt::format("preprocess-{}", architecture);
  fs::path output = program.folder / (step + ".ii");
  std::vector<std::string> words = nvcc_command(lab, program, "-E", output);
  // Not -arch alone, since an older nvcc does not know the newer GPUs.
  words.insert(words.end(),
               {"-arch=compute_75", fmt::format("-Xcompiler=-U__CUDA_ARCH__,-D__CUDA_ARCH__={0}0,"
                                                "-U__CUDA_ARCH_LIST__,-D__CUDA_ARCH_LIST__={0}0",
                                                architecture)});
  build_step(step, {words}, all_inputs(lab, program), program, options);
  return output;
}

Descriptor compile_and_lock(const Lab& lab, Program& program, const Options& options) {
  const std::string text = read_source(program.source);
  check_paths(program);
  skip_slow_skeleton(program.source, text);
  fs::create_directories(program.folder);
  // A file that is open for writing, because NFS locks nothing else.
  const int flags = O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  Descriptor lock(open((program.folder / "lock").c_str(), flags, 0666), "cannot lock the build");
  flock(lock.number(), LOCK_EX);
  program.own_files = own_files(program.source);
  choose_architecture(lab, program, options);
  const auto attempts =
      compile_attempts(compile_command(lab, program, options), joined_text(program.own_files));
  program.warnings = build_step("compile", attempts, all_inputs(lab, program), program, options);
  return lock;
}

}  // namespace warpbook
