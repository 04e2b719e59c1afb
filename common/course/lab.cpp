#include "course/lab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "system/toml_table.hpp"

namespace warpbook {
namespace {

constexpr double kLargestBudget = 1e18;

Budget read_budget(const TomlTable& table) {
  table.allow_only(
      {"counter", "per", "min", "max", "function", "case", "required", "linked", "say"});
  Budget budget{.counters = table.texts("counter"),
                .per = table.texts("per"),
                .min = table.number("min", 0, kLargestBudget),
                .max = table.number("max", 0, kLargestBudget),
                .function = table.text("function").value_or(""),
                .case_name = table.text("case").value_or(""),
                .required = table.flag("required").value_or(false),
                .linked = table.flag("linked").value_or(false),
                .say = table.required_text("say")};
  if (budget.counters.empty() || budget.per.empty() || !(budget.min || budget.max)) {
    table.reject("counter", "a budget needs counter, per, and min or max");
  }
  return budget;
}

// The shared budgets that `user` names in `uses`.
std::vector<Budget> shared_budgets_of(const TomlTable& user, const TomlTable& shared) {
  std::vector<Budget> budgets;
  for (const std::string& name : user.texts("uses")) {
    const std::vector<TomlTable> tables = shared.tables(name);
    if (tables.empty()) user.reject("uses", fmt::format("budgets.toml has no '{}'", name));
    for (const TomlTable& table : tables) budgets.push_back(read_budget(table));
  }
  return budgets;
}

std::vector<Budget> read_budgets(const TomlTable& exercise, const TomlTable& shared) {
  std::vector<Budget> budgets = shared_budgets_of(exercise, shared);
  for (const TomlTable& table : exercise.tables("budget")) {
    if (table.texts("uses").empty()) {
      budgets.push_back(read_budget(table));
      continue;
    }
    table.allow_only({"uses", "function", "case", "linked"});
    for (Budget& budget : shared_budgets_of(table, shared)) {
      budget.function = table.text("function").value_or("");
      budget.case_name = table.text("case").value_or(budget.case_name);
      budget.linked = table.flag("linked").value_or(budget.linked);
      budgets.push_back(budget);
    }
  }
  return budgets;
}

Exercise read_exercise(const TomlTable& table, const TomlTable& shared_budgets) {
  table.allow_only({"name", "title", "points", "hints", "uses", "budget", "links"});
  const std::optional<double> points = table.number("points", 0, kMostPoints);
  if (!points) table.reject("points", "points is missing");
  return {.name = table.required_text("name"),
          .title = table.required_text("title"),
          .points = *points,
          .hints = table.texts("hints"),
          .budgets = read_budgets(table, shared_budgets),
          .links = table.texts("links")};
}

// Parsing takes longer than reading, and each link of a lab loads another lab again.
TomlTable parsed_once(const fs::path& file) {
  static std::mutex guard;
  static std::map<std::pair<fs::path, std::string>, TomlTable> known;
  const std::pair key(file, read_text(file));
  const std::scoped_lock lock(guard);
  const auto found = known.find(key);
  if (found != known.end()) return found->second;
  return known.emplace(key, TomlTable::parse(key.second, file)).first->second;
}

}  // namespace

const Exercise& Lab::exercise(const std::string& choice) const {
  std::string names;
  for (const Exercise& candidate : exercises) {
    const std::string& full = candidate.name;
    if (choice == full || choice == candidate.file() || full.starts_with(choice + "_") ||
        full.ends_with("_" + choice)) {
      return candidate;
    }
    names += " " + full;
  }
  throw InputError(fmt::format("{} has no exercise '{}'. It has:{}", name, choice, names));
}

const fs::path& top_folder() {
  static const fs::path kTop = [] {
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    while (folder.has_relative_path() && !fs::exists(folder / "common/course")) {
      folder = folder.parent_path();
    }
    if (!folder.has_relative_path())
      throw InputError("this program is not inside Warpbook's folder");
    return folder;
  }();
  return kTop;
}

const Toolkit& toolkit() {
  static const Toolkit kFound = read_toolkit(top_folder() / "build");
  return kFound;
}

fs::path judge_folder(const fs::path& root, const std::string& lab) {
  const fs::path folder = root / "labs" / lab;
  return fs::is_directory(folder / "judge") ? folder / "judge" : folder;
}

std::vector<fs::path> exercise_headers(const fs::path& root, const std::string& lab) {
  std::vector<fs::path> headers = headers_in(root / "labs" / lab);
  const std::vector<fs::path> given = headers_in(root / "labs" / lab / "given");
  headers.insert(headers.end(), given.begin(), given.end());
  return headers;
}

fs::path fastest_solution(const fs::path& root, const std::string& lab, const std::string& file) {
  const fs::path folder = root / "solutions" / lab;
  std::error_code unreadable;  // as in an installed copy, for anybody but its owner
  return fs::exists(folder / "tuned" / file, unreadable) ? folder / "tuned" / file : folder / file;
}

fs::path skeleton_file(const fs::path& root, const Lab& lab, const Exercise& exercise) {
  return root / "build/skeletons" / lab.name / exercise.file();
}

Lab load_lab(const fs::path& root, const std::string& name) {
  const TomlTable shared_budgets = parsed_once(root / "common/course/budgets.toml");
  const TomlTable top = parsed_once(root / "labs" / name / "lab.toml");
  top.allow_only({"title", "builds_on", "exercise"});
  Lab lab{.name = name, .title = top.required_text("title"), .exercises = {}};
  lab.builds_on = top.texts("builds_on");
  for (const std::string& earlier : lab.builds_on) {
    if (earlier < name && fs::exists(root / "labs" / earlier / "lab.toml")) continue;
    top.reject("builds_on", fmt::format("'{}' is not the folder of an earlier lab", earlier));
  }
  for (const TomlTable& exercise : top.tables("exercise")) {
    lab.exercises.push_back(read_exercise(exercise, shared_budgets));
  }
  return lab;
}

std::vector<Lab> find_labs(const fs::path& root) {
  std::vector<Lab> labs;
  for (const fs::directory_entry& folder : fs::directory_iterator(root / "labs")) {
    if (fs::exists(folder.path() / "lab.toml")) {
      labs.push_back(load_lab(root, folder.path().filename()));
    }
  }
  std::sort(labs.begin(), labs.end(), [](const Lab& a, const Lab& b) { return a.name < b.name; });
  return labs;
}

}  // namespace warpbook
