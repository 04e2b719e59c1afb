#include "office.hpp"

#include <fmt/format.h>

#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

std::string function_of(const std::string& exercise) {
  return fmt::format("void do{}(float* x, int n)", exercise.substr(exercise.find('_')));
}

Timing timed_at(double milliseconds, double spread) {
  Timing timed;
  timed.milliseconds = milliseconds;
  timed.spread = spread;
  return timed;
}

std::optional<Result> judged(const Job& job, const std::string& source) {
  const std::string fate = trimmed(source.substr(source.rfind("//") + 2));
  if (fate == "pending") return std::nullopt;
  if (fate == "unsupported") return Result{needs_review("warpsim lacks an instruction")};
  Verdict verdict;
  const bool correct = fate != "wrong" && fate != "half" && fate != "no-compile";
  verdict.parts = {correct, correct && !fate.starts_with("race"),
                   correct && !fate.starts_with("budget")};
  if (fate == "half") verdict.partial = {0.5, 0, 0.5};
  verdict.status = verdict.share() == 1 ? Status::kPassed : Status::kFailed;
  verdict.summary = fate == "no-compile"         ? kDoesNotCompile
                    : fate.starts_with("budget") ? "a budget was missed"
                                                 : fate;
  verdict.feedback = "feedback on " + fate;
  if (verdict.status == Status::kFailed) verdict.losses = {{lost_mark(fate).cause, fate, 2}};
  if (job.pass == Pass::kWarpsim) return Result{verdict};
  Result timed{verdict, verdict};
  timed.verdict.timings = {timed_at(std::stod(fate.substr(fate.rfind(' ') + 1)), 0.06)};
  timed.reference->timings = {timed_at(4, 0.08)};
  return timed;
}

}  // namespace

Office::Office() {
  syllabus_.root = path("workbook");
  syllabus_.labs = {{"01-filter", "", {{"1_global", "", 10, {}, {}}}},
                    {"02-reductions", "", {{"3_tree", "", 10, {}, {}}, {"4_warp", "", 30, {}, {}}}},
                    {"03-cnat", "", {{"1_pack", "", 20, {}, {}}}}};
  write_files(syllabus_.root, {{"labs/02-reductions/README.md",
                                "## Questions\n\n1. Why a tree?\n2. Why a\n   warp?\n"},
                               {"solutions/02-reductions/ANSWERS.md",
                                "# Answers\n\n1. It is shallow.\n2. It needs no barrier.\n"}});
  for (const Lab& lab : syllabus_.labs) {
    const std::string header = lab.name.substr(3) + ".hpp";
    std::string contract;
    for (const Exercise& exercise : lab.exercises) {
      contract += function_of(exercise.name) + ";\n";
      write_files(
          syllabus_.root,
          {{skeleton_file("", lab, exercise),
            fmt::format("#include \"{}\"\n{} {{}}\n", header, function_of(exercise.name))}});
    }
    write_files(syllabus_.root / "labs" / lab.name, {{header, contract}, {"judge/cases.cpp", ""}});
    syllabus_.questions[lab.name] = questions_of(syllabus_.root, lab.name);
  }
}

std::string Office::answer(const std::string& exercise, const std::string& fate) {
  return fmt::format("{} {{\n  x[0] = n;\n}}\n#include <cstdio>\n// {}\n", function_of(exercise),
                     fate);
}

Files Office::lab2(const std::string& prefix, const std::string& tree, const std::string& warp) {
  return {{prefix + "3_tree.cu", answer("3_tree", tree)},
          {prefix + "4_warp.cu", answer("4_warp", warp)}};
}

std::string Office::run(GradingOptions options) {
  options.out = "out";
  for (fs::path* name : {&options.input, &options.out, &options.settings_file, &options.worksheet,
                         &options.roster, &options.results_file, &options.gradescope}) {
    if (!name->empty()) *name = path(*name);
  }
  for (fs::path& name : options.marks) name = path(name);
  for (fs::path& name : options.earlier) name = path(name);
  TermUpdate update(syllabus_, options);
  jobs = open_jobs(update.ledger()).size();
  update.take_results(
      [&](const Job& job) { return judged(job, update.store().read(job.source_id)); }, has_gpu);
  return update.publish("");
}

std::string Office::grade(const Files& files, const std::string& settings, GradingOptions options) {
  if (!files.empty()) {
    options.input = fmt::format("download-{}", ++downloads_);
    write_files(path(options.input), files);
  }
  if (!settings.empty()) {
    options.settings_file = "course.toml";
    put({{"course.toml", settings}});
  }
  return run(std::move(options));
}

Column Office::column(const std::string& header) const {
  const Sheet sheet = parse_csv(read("gradebook.csv"), "");
  Column cells;
  for (size_t i = 1; i < sheet.rows.size(); ++i) {
    const Row& row = sheet.rows[i];
    cells[cells.contains(row[0]) ? row[0] + " " + row[1] : row[0]] =
        row.at(sheet.column({header}).value());
  }
  return cells;
}

void Office::enter(const std::string& student, const std::string& item, const std::string& header,
                   const std::string& value, const fs::path& file) const {
  Sheet sheet = parse_csv(read_text(path(file)), file);
  for (Row& row : sheet.rows) {
    if (row.at(0) != student || !row.at(2).ends_with(item)) continue;
    row.at(sheet.column({header}).value()) = value;
    return write_file(path(file), to_exact_csv(sheet));
  }
  throw std::logic_error("The sheet has no row for " + student + " and " + item);
}

Files operator+(Files first, const Files& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace warpbook::grader
