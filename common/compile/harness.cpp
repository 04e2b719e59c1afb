#include "compile/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "compile/compiler.hpp"
#include "system/process.hpp"

namespace warpbook {
namespace {

using Symbols = std::set<std::string>;

// The symbols of those kinds, by nm's letters: U is used, T and the others are defined.
Symbols symbols_of(const fs::path& file, std::string_view kinds, const Program& program,
                   const std::vector<std::string>& sandbox = {}) {
  Command command{.arguments = sandbox, .folder = program.folder, .kept_output = 64 << 20};
  command.arguments.insert(command.arguments.end(),
                           {"nm", "-P", file.extension() == ".so" ? "-D" : "-g", file});
  const Ending ending = run_process(command, {.cpu_seconds = 60});
  if (!ending.succeeded()) throw std::runtime_error("nm could not work\n" + ending.output);
  Symbols symbols;
  std::istringstream lines(ending.output);
  for (std::string line; std::getline(lines, line);) {
    const size_t space = line.find(' ');
    if (space == std::string::npos || kinds.find(line[space + 1]) == std::string::npos) continue;
    symbols.insert(line.substr(0, line.find_first_of("@ ")));
  }
  return symbols;
}

bool starts_with_any(const std::string& name, std::initializer_list<const char*> beginnings) {
  return std::any_of(beginnings.begin(), beginnings.end(),
                     [&](const char* beginning) { return name.starts_with(beginning); });
}

bool is_harness_name(const std::string& symbol) {
  return starts_with_any(symbol, {"warpsim_", "warpbook_export_", "__wrap_", "__real_"});
}

// The word by which a program's text would name this way out of its own work, or nothing.
std::string way_out(const std::string& symbol) {
  static const Symbols whole{"system", "syscall", "ptrace", "mprotect", "fork",   "vfork",
                             "clone",  "popen",   "write",  "writev",   "pwrite", "read",
                             "close",  "remove",  "unlink", "link",     "creat",  "environ"};
  if (whole.contains(symbol) || is_harness_name(symbol) ||
      starts_with_any(symbol, {"dl", "exec", "posix_spawn", "getenv", "secure_getenv", "setenv",
                               "putenv", "unsetenv", "__environ", "open", "__open", "fopen",
                               "freopen", "fdopen", "rename", "symlink", "dup", "send", "recv"})) {
    return symbol;
  }
  const auto holds = [&](const char* part) { return symbol.find(part) != std::string::npos; };
  if (symbol.starts_with("_ZNSt") && (holds("fstream") || holds("filebuf"))) return "fstream";
  if (symbol.starts_with("_ZNSt10filesystem")) return "filesystem";
  return starts_with_any(symbol, {"_ZN8warpbook6Server", "_ZN8warpbook8GpuTimer"}) ? symbol : "";
}

Symbols ways_out(const Symbols& used, const std::string& text) {
  Symbols ways;
  for (const std::string& symbol : used) {
    const std::string way = way_out(symbol);
    // These libraries look for a profiler by themselves, with getenv and dlopen.
    const bool is_the_librarys = starts_with_any(way, {"dl", "getenv"}) &&
                                 uses_template_library(text) && text.find(way) == std::string::npos;
    if (!way.empty() && !is_the_librarys) ways.insert(way);
  }
  return ways;
}

// The linker drops all that the lab's functions cannot reach.
Symbols used_outside_main(const Program& program, const fs::path& exports, const Options& options) {
  write_file(program.folder / "reached.map", "{ global: warpbook_export_*; local: *; };\n");
  build_step("reach",
             {{"g++", "-shared", "-Wl,--gc-sections,--version-script=reached.map", "-o",
               "reached.so", "exercise.o", exports}},
             version_of(program.folder / "exercise.o") + version_of(exports), program, options);
  return symbols_of("reached.so", "Uw", program, options.sandbox);
}

Symbols replaced_functions(const Program& program, const Options& options) {
  static const Symbols of_harness = [&] {
    Symbols all = symbols_of(top_folder() / "build/lib/libworker.a", "UT", program);
    all.merge(symbols_of(top_folder() / "build/lib/libwarpsim.so", "UT", program));
    return all;
  }();
  Symbols defined = symbols_of("exercise.o", "TDBRi", program, options.sandbox);
  // A weak C++ symbol is an inline function or a template, of which any file may hold a copy.
  for (const std::string& weak : symbols_of("exercise.o", "WV", program, options.sandbox)) {
    if (!weak.starts_with("_Z")) defined.insert(weak);
  }
  std::erase_if(defined, [](const std::string& symbol) {
    return !of_harness.contains(symbol) && !is_harness_name(symbol);
  });
  return defined;
}

}  // namespace

std::vector<std::string> disguised_lines(const OwnFile& file) {
  std::vector<std::string> doubts;
  const auto add = [&](int line, const char* what) {
    doubts.push_back(fmt::format("{}:{} {}.", file.path.filename().string(), line, what));
  };
  const std::string path = file.path;
  const auto lies_in = [&](const char* folder) { return path.find(folder) != std::string::npos; };
  if (lies_in("/include/") && (lies_in("/cub/") || lies_in("/thrust/"))) {
    add(1, "lies in a folder that is named like CUB's or Thrust's");
  }
  const std::vector<Token> tokens = tokens_of(file.text);
  const auto argument = [&](size_t i) {
    const bool exists =
        i < tokens.size() && tokens[i].is_in_directive && !tokens[i].starts_directive;
    return exists ? tokens[i].text : "";
  };
  const auto is_number = [](const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.starts_directive && (argument(i + 1) == "line" || is_number(argument(i + 1)))) {
      const size_t number = i + (argument(i + 1) == "line" ? 2 : 1);
      const bool only_renumbers = is_number(argument(number)) && argument(number + 1).empty();
      if (!only_renumbers) add(token.line, "gives its lines another file's name");
    }
    const auto holds = [&](const char* part) { return token.text.find(part) != std::string::npos; };
    if (token.is_string() && (holds(".loc ") || holds(".loc\\t") || holds(".file "))) {
      add(token.line, "holds a .loc or .file directive, which gives its lines another name");
    }
  }
  for (const Include& include : includes_of(file.text)) {
    if (include.name.empty()) add(include.line, "includes a file whose name a macro gives");
  }
  return doubts;
}

std::vector<std::string> reaches_for_harness(const Program& program, const fs::path& exports,
                                             const Options& options) {
  std::vector<std::string> doubts;
  for (const std::string& symbol : replaced_functions(program, options)) {
    doubts.push_back(fmt::format("It defines {}, on which the checks rely.", symbol));
  }
  const std::string text = joined_text(program.own_files);
  if (ways_out(symbols_of("exercise.o", "Uw", program, options.sandbox), text).empty()) {
    return doubts;
  }
  for (const std::string& way : ways_out(used_outside_main(program, exports, options), text)) {
    doubts.push_back(fmt::format("It uses {}, with which it could reach the checks.", way));
  }
  return doubts;
}

}  // namespace warpbook
