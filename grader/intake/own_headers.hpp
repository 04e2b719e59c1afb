// Finds the headers of a student's own that an answer includes. Platforms flatten folders and
// rename files, and Windows ignores letter case, so a header is looked for by its name and not by
// its path.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "marking/marker.hpp"
#include "tree.hpp"

namespace warpbook::grader {

// A file in a submission.
struct HandedFile {
  const Node* node;
  fs::path path;
  fs::path clone = {};  // The Git repository of the student's own that holds it, if one does.
};

struct Bundle {
  std::string source;  // With each #include of an own header naming it as `headers` does.
  Headers headers = {};
  std::vector<std::string> missing = {};  // Included with quotes, and neither given nor handed in.
  std::string doubt = {};                 // A sentence, if a header cannot be told or read.
  std::vector<const HandedFile*> used = {};  // The source and its headers.
};

// `given` has each name by which the lab's exercises can include a header of the workbook's. A
// student's copy of one of those is never used.
Bundle bundle(const HandedFile& source, const std::vector<HandedFile>& files,
              const std::set<std::string>& given, const TextStore& store);

}  // namespace warpbook::grader
