// Which exercises a file may answer. Its functions say more than its name, which students and
// platforms change.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "own_headers.hpp"
#include "syllabus.hpp"

namespace warpbook::grader {

struct Claim {
  // The strongest first.
  enum class Basis {
    kName,       // It has the exercise's name.
    kFunctions,  // A .cu file under another name defines the exercise's functions.
    kGuess,      // Another kind of file does, or only the name is like the exercise's.
    kBackup,     // The same, in a hidden file or an editor's copy.
    kMention,    // It names those functions in a form that cannot be compiled, such as a notebook.
  };

  std::string exercise;  // Its full name.
  Basis basis = Basis::kName;
  bool lab_is_unknown = false;
};

class Recogniser {
 public:
  // `labs` are all those under `root`, and `chosen` the names of those being graded (empty: all).
  // It refers to `labs` and `store`.
  Recogniser(const fs::path& root, const std::vector<Lab>& labs, std::vector<std::string> chosen,
             const TextStore& store);

  // Where several labs fit, it asks in turn the folders that the file is in, the lab header that it
  // includes, and which labs are being graded.
  std::vector<Claim> claims_of(const HandedFile& file) const;

  // Whether a file with no claim still looks like an attempt at an exercise.
  bool looks_like_coursework(const Node& source) const;

  bool is_skeleton(const std::string& exercise, const Node& source) const {
    return known_.at(exercise).skeleton_id == source.source_id;
  }

  // Whether it is one of the workbook's own files, other than an exercise.
  bool is_shipped(const Node& file) const;

  // Each name by which the lab's exercises can include a header of the workbook's.
  const std::set<std::string>& given_headers(const std::string& lab) const {
    return given_.at(lab);
  }

 private:
  struct Known {
    std::string name;
    std::string skeleton_id;
    std::set<std::string> functions;
  };

  void learn(const fs::path& root, const Lab& lab);
  const std::set<std::string>& functions_in(const Node& file) const;
  bool includes_header_of(const Node& source, const std::string& lab) const;
  void narrow_to_one_lab(std::vector<Claim>& claims, const HandedFile& file) const;

  const std::vector<Lab>& labs_;
  std::vector<std::string> chosen_;
  const TextStore& store_;
  std::map<std::string, Known> known_;                  // By an exercise's full name.
  std::multimap<std::string, std::string> headers_;     // By lab.
  std::map<std::string, std::set<std::string>> given_;  // By lab.
  std::map<std::string, size_t> readme_bytes_;          // By its first line.
  std::set<std::string> shipped_;                       // The names of the labs' other files.
  mutable std::map<std::string, std::set<std::string>> functions_;  // By a text's id.
};

}  // namespace warpbook::grader
