// The last step of intake: which of a student's files answers which exercise. Nothing else of a
// submission is ever used, but for the student's own headers. Where that is in doubt, the answer
// says so and no file is chosen.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "own_headers.hpp"
#include "storage/text_store.hpp"
#include "students.hpp"

namespace warpbook::grader {

// An exercise's name across the workbook, such as "02-reductions/3_tree".
inline std::string full_name(const Lab& lab, const Exercise& exercise) {
  return lab.name + "/" + exercise.name;
}

struct Answer {
  enum class Kind { kMissing, kUntouched, kWritten, kInDoubt };

  Kind kind = Kind::kMissing;
  std::string source_id = {};   // Of a kWritten.
  std::string doubt = {};       // Of a kInDoubt: a sentence that names the cause.
  bool lab_is_unknown = false;  // Of a kInDoubt whose file may as well be another lab's.
  std::string headers_id = {};  // Of a kWritten that includes its own.
  std::vector<std::string> missing_headers = {};  // See Bundle::missing.
};

struct Submission {
  Student student;
  std::map<std::string, Answer> answers;  // By full name, for the exercises with a file.
  std::string unreadable;                 // Sentences on what could not be opened, if anything.
  std::vector<std::string> strays;        // CUDA files with no exercise's name.

  // An exercise without a file is missing, or in doubt if something could not be opened.
  Answer answer(const std::string& exercise) const;
};

class AnswerFinder {
 public:
  // `labs` are all those under `root`, and `chosen` the names of those being graded (empty: all).
  // The finder refers to `labs` and `store`.
  AnswerFinder(const fs::path& root, const std::vector<Lab>& labs, std::vector<std::string> chosen,
               const TextStore& store);

  // Matches files to exercises by name. Where labs share the name, it asks in turn the folders that
  // the file is in, the lab header that it includes, and which labs are being graded.
  Submission find(const HandIn& hand_in) const;

 private:
  struct File;

  std::vector<const Lab*> labs_of(const File& file, const std::string& exercise) const;
  bool includes_header_of(const Node& source, const Lab& lab) const;
  Answer choose(const std::string& exercise, const std::vector<File>& candidates,
                const std::vector<HandedFile>& all) const;

  const std::vector<Lab>& labs_;
  std::vector<std::string> chosen_;
  const TextStore& store_;
  std::map<std::string, std::string> skeleton_ids_;
  std::multimap<std::string, std::string> headers_;     // By lab.
  std::map<std::string, std::set<std::string>> given_;  // By lab: see bundle().
};

}  // namespace warpbook::grader
