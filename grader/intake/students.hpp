// The second step of intake: which parts of the tree are whose.
#pragma once

#include <string>
#include <vector>

#include "course/lab.hpp"
#include "names.hpp"
#include "tree.hpp"

namespace warpbook::grader {

struct HandIn {
  Student student;
  std::vector<Node> entries;  // Under the names that the student gave them.
};

struct Roll {
  std::vector<HandIn> hand_ins;      // Sorted by name.
  std::vector<std::string> ignored;  // Entries beside the submissions that are nobody's.
};

// Takes `top` as one submission if, below any wrapper folders, it holds exercise files or labs'
// folders. Otherwise it is a class, as for split_class.
Roll split_students(Node top, const std::vector<Lab>& labs);

// Takes each entry of `top` as a student's: a folder, an archive, a file named by Canvas or Moodle,
// or a loose file like "alice_3_tree.cu". Entries of one student are put together.
Roll split_class(Node top, const std::vector<Lab>& labs);

}  // namespace warpbook::grader
