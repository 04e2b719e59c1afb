// The commands that span all the labs, and so need no lab's judge.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>
#include <string_view>

#include "course/links.hpp"
#include "examine/progress.hpp"
#include "terminal/table.hpp"

namespace warpbook {
namespace {

// Shows the verdicts that `make run` gave, and so answers at once.
void show_progress() {
  const Shares shares = handout_shares();
  std::string next;
  for (const Lab& lab : find_labs(top_folder())) {
    std::vector<Row> rows;
    std::string changed;
    double earned = 0;
    double points = 0;
    for (const Exercise& exercise : lab.exercises) {
      const Progress progress(lab, exercise, {});
      const std::optional<Verdict> verdict = progress.last_verdict();
      points += exercise.points;
      if (next.empty() && (!progress.has_passed() || progress.has_changed())) next = lab.name;
      if (!verdict) continue;
      rows.push_back({&exercise, *verdict, false, shares});
      earned += verdict->share(shares) * exercise.points;
      if (progress.has_changed()) changed += " " + exercise.name;
    }
    fmt::print("{}: {}, {:.4g} of {:g} points\n{}", lab.name, lab.title, earned, points,
               marks_table(rows, wants_colour()));
    if (const size_t unrun = lab.exercises.size() - rows.size(); unrun > 0) {
      fmt::print("  {} of {} exercises not run yet\n", unrun, lab.exercises.size());
    }
    if (!changed.empty()) fmt::print("  Changed since their last run:{}\n", changed);
  }
  fmt::print("\n{}\n", next.empty() ? "Every exercise passes."
                                    : fmt::format("Next: cd labs/{} && make run", next));
}

// Only flags that clangd and Visual Studio Code both understand.
void write_compile_commands() {
  const fs::path& top = top_folder();
  const fs::path cuda = toolkit().headers;
  nlohmann::json commands = nlohmann::json::array();
  for (const fs::path& file : fs::recursive_directory_iterator(top)) {
    const fs::path name = file.lexically_relative(top);
    const bool is_kernel = file.extension() == ".cu";
    if (*name.begin() == "build" || (!is_kernel && file.extension() != ".cpp")) continue;
    std::vector<std::string> words{is_kernel ? toolkit().nvcc : "g++", "-std=c++20", "-Icommon",
                                   "-Igrader"};
    for (const fs::path& part : name.parent_path()) {
      if (!fs::exists(top / "labs" / part / "lab.toml")) continue;
      words.push_back("-Ilabs/" + part.string() + "/judge");
      std::vector<std::string> labs = foundations_of(top, load_lab(top, part));
      labs.insert(labs.begin(), part);
      for (const std::string& lab : labs) {
        words.insert(words.end(), {"-Ilabs/" + lab, "-Ilabs/" + lab + "/given"});
      }
    }
    for (const fs::path& headers : {top / "build/deps/include", cuda, cuda / "cccl"}) {
      // Naming the system's own folder would break the C++ library's #include_next.
      if (headers != "/usr/include") words.insert(words.end(), {"-isystem", headers});
    }
    words.insert(words.end(), {"-c", name});
    commands.push_back({{"directory", top}, {"file", name}, {"arguments", words}});
  }
  write_file(top / "compile_commands.json", commands.dump(1) + "\n");
  fmt::print("Wrote compile_commands.json\n");
}

// For make, which cannot read TOML. common/make/labs.mk says what each line means.
void print_lab_facts() {
  const fs::path& top = top_folder();
  std::vector<std::string> earlier;
  for (const Lab& lab : find_labs(top)) {
    std::set<std::string> links;
    for (const Exercise& exercise : lab.exercises) {
      for (const Link& link : links_of(top, lab, exercise)) {
        if (link.lab.name != lab.name) links.insert(link.lab.name + "/" + link.exercise.name);
      }
    }
    const std::vector<std::string> needed = foundations_of(top, lab);
    // A flat lab may use any earlier one without saying so.
    const bool is_silent =
        lab.builds_on.empty() && judge_folder(top, lab.name).filename() != "judge";
    fmt::print("{0}.needs := {1}\n{0}.builds_on := {2}\n{0}.links := {3}\n", lab.name,
               fmt::join(needed, " "), fmt::join(is_silent ? earlier : needed, " "),
               fmt::join(links, " "));
    earlier.insert(earlier.begin(), lab.name);
  }
}

}  // namespace
}  // namespace warpbook

int main(int argc, char** argv) try {
  const std::string_view command = argc >= 2 ? argv[1] : "";
  if (command == "progress") {
    warpbook::show_progress();
  } else if (command == "compile-commands") {
    warpbook::write_compile_commands();
  } else if (command == "lab-facts") {
    warpbook::print_lab_facts();
  } else if (command == "marks" && argc == 3) {
    // All of a course's settings that students may see.
    const auto settings = warpbook::TomlTable::read(argv[2]);
    fmt::print("{}", warpbook::to_toml(warpbook::read_shares(settings.table("marks"))));
  } else {
    throw warpbook::InputError(
        "the command must be progress, compile-commands, lab-facts or marks FILE");
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "Error: {}\n", error.what());
  return 2;
}
