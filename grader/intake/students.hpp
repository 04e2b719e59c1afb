// The second step of intake: which parts of the tree are whose.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "course/lab.hpp"
#include "platform_names.hpp"
#include "tree.hpp"

namespace warpbook::grader {

struct HandIn {
  Student student;
  std::vector<Node> entries;  // Under the names that the student gave them.
};

// What was handed in for one assignment, sorted by name.
using Download = std::vector<HandIn>;

struct Roll {
  std::vector<Download> downloads = {};
  std::vector<std::string> ignored = {};  // Entries beside the submissions that hold no work.
  bool is_one_submission = false;
};

class RollTaker {
 public:
  // Refers to `labs`. `known_ids` are the Canvas ids of the class, as far as they are known.
  RollTaker(const std::vector<Lab>& labs, std::set<std::string> known_ids = {})
      : labs_(labs), known_ids_(std::move(known_ids)) {}

  // Takes `top` as one submission if, below any wrapper folders, it holds exercise files or labs'
  // folders. Otherwise it is a class, as for split_class.
  Roll split(Node top) const;

  // Takes each entry of `top` as a student's: a folder, an archive, a file named by Canvas or
  // Moodle, or a loose file like "alice_3_tree.cu". Entries of one student are put together. An
  // entry that is itself a platform's download is split in the same way.
  Roll split_class(Node top) const;

 private:
  struct NameParts;

  std::optional<NameParts> around_exercise(const std::string& name) const;
  bool is_coursework(const Node& node) const;
  std::optional<OwnedName> plain_owner(const Node& node) const;
  bool has_rival_owners(const Node& folder) const;
  bool is_class(const Node& node, bool is_wrapped) const;
  Node* wrapped_by(Node& node) const;
  void add_class(Node top, Roll& roll) const;

  const std::vector<Lab>& labs_;
  std::set<std::string> known_ids_;
};

}  // namespace warpbook::grader
