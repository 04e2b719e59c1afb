// The last step of intake: which of a student's files answers which exercise. Nothing else of a
// submission is ever compiled, but for the student's own headers. Where that is in doubt, the
// answer says so and no file is chosen.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clone.hpp"
#include "recognition.hpp"
#include "students.hpp"
#include "syllabus.hpp"

namespace warpbook::grader {

struct Answer {
  enum class Kind { kMissing, kUntouched, kWritten, kInDoubt };

  Kind kind = Kind::kMissing;
  std::string source_id = {};   // Of a kWritten.
  std::string doubt = {};       // Of a kInDoubt: a sentence that names the cause.
  bool lab_is_unknown = false;  // Of a kInDoubt whose file may as well be another lab's.
  std::string headers_id = {};  // Of a kWritten that includes its own.
  std::vector<std::string> missing_headers = {};  // See Bundle::missing.
  std::string file = {};                          // Its path in the submission.
  bool is_guess = false;   // If so, a failure to compile may only mean that the guess was wrong.
  std::string rival = {};  // The path of another version, which may be the one that was meant.

  bool is_blank() const { return kind == Kind::kMissing || kind == Kind::kUntouched; }
};

struct Submission {
  Student student;
  std::map<std::string, Answer> answers;  // By full name, for the exercises with a file.
  std::string doubt = {};  // Sentences on files that may hold work, but cannot be opened or placed.
  std::vector<std::string> strays = {};  // CUDA files that answer no exercise.
  std::vector<std::string> others = {};  // Files that are neither code nor written answers.
  std::string others_digest = {};
  // The id of the written answers, by lab. The lab is empty where nothing tells it.
  std::map<std::string, std::string> written = {};
  std::map<std::string, HandInTime> commit_times = {};  // By lab.
};

class AnswerFinder {
 public:
  // Refers to `syllabus` and `store`. `chosen` has the labs that are being graded, if that is
  // known.
  AnswerFinder(const Syllabus& syllabus, std::vector<std::string> chosen, const TextStore& store);

  Submission find(const HandIn& hand_in) const;

 private:
  struct Candidate;
  struct Search;

  Answer choose(const std::vector<Candidate>& candidates, Search& search) const;
  Answer choose_among_equals(const std::vector<Candidate>& candidates, Search& search) const;
  void doubt_branches(const HandedFile& clone, Submission& submission) const;
  void add_written(const HandedFile& file, Submission& submission, Search& search) const;
  std::string lab_of_written(const HandedFile& file, const std::string& text) const;

  const TextStore& store_;
  Recogniser recogniser_;
  const std::map<std::string, NumberedTexts>& questions_;  // By lab.
};

}  // namespace warpbook::grader
