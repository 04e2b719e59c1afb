#pragma once

#include <string>
#include <vector>

#include "system/process.hpp"
#include "system/text.hpp"
#include "testing/catch.hpp"

namespace warpbook {

// An answer to an exercise of lab 2, built in a folder of its own.
class Attempt {
 public:
  explicit Attempt(std::string exercise = "3") : exercise_(std::move(exercise)) {}

  fs::path work() const { return folder_.path() / "work"; }
  void save(const std::string& text) const { write_file(file_, text); }
  void save_beside(const std::string& name, const std::string& text) const {
    write_file(folder_.path() / name, text);
  }

  Command command(const std::string& verb, std::vector<std::string> variables = {}) const {
    variables.insert(variables.end(),
                     {"EX=" + exercise_, "SOLUTION=0", "BACKEND=sim", "SOURCE=" + file_.string()});
    return {.arguments = {"build/labs/02-reductions/judge", verb, "--work", work()},
            .environment = variables};
  }

  // What `make run` prints for this text.
  std::string run(const std::string& text) const {
    save(text);
    return run_process(command("run", {"SEED=1"})).output;
  }

 private:
  std::string exercise_;
  TemporaryFolder folder_;
  fs::path file_ = folder_.path() / "my answer.cu";
};

inline constexpr const char* kTreeSolution = "solutions/02-reductions/3_tree.cu";

inline std::string edited(const std::string& text, const std::string& from, const std::string& to) {
  REQUIRE_THAT(text, testing::mentions(from));
  return replace_all(text, from, to);
}

inline std::string tree_with(const std::string& from, const std::string& to) {
  return edited(read_text(kTreeSolution), from, to);
}

}  // namespace warpbook
