#include "students.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "names.hpp"
#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {

// For "alice_3_tree.cu" and "3_tree - alice.cu", `rest` is "alice".
struct RollTaker::NameParts {
  std::string exercise;
  std::string rest;
  bool is_prefix = false;
};

namespace {

using Kind = Node::Kind;

template <typename Test>
size_t count_children(const Node& node, Test test) {
  return std::count_if(node.children.begin(), node.children.end(), test);
}

// One student may have a screenshot or a log whose name looks like Canvas's, but not mostly those.
bool is_platform_folder(const Node& node) {
  const auto is_named = [](const Node& child) { return is_platform_name(child.name); };
  const size_t named_work =
      count_children(node, [&](const Node& child) { return is_named(child) && child.has_work(); });
  const size_t other_work = count_children(node, std::mem_fn(&Node::has_work)) - named_work;
  return named_work > 0 ? named_work >= other_work
                        : other_work == 0 && count_children(node, is_named) > 1;
}

bool holds_download(const Node& node) {
  if (!node.has_children() || is_platform_name(node.name)) return false;
  return is_platform_folder(node) || count_children(node, holds_download) > 0;
}

std::string without_separators(const std::string& text) {
  const size_t end = text.find_last_not_of("_-. ");
  if (end == std::string::npos) return "";
  const size_t start = text.find_first_not_of("_- ");
  return text.substr(start, end + 1 - start);
}

}  // namespace

std::optional<RollTaker::NameParts> RollTaker::around_exercise(const std::string& name) const {
  const std::string stem = source_stem(name).value_or("");
  for (const Lab& lab : labs_) {
    for (const Exercise& exercise : lab.exercises) {
      const size_t at = lower_case(stem).rfind(exercise.name);
      if (at == std::string::npos) continue;
      const std::string before = without_separators(stem.substr(0, at));
      const std::string after = without_separators(stem.substr(at + exercise.name.size()));
      return NameParts{exercise.name, before.empty() ? after : before, !before.empty()};
    }
  }
  return std::nullopt;
}

// Whether this entry belongs inside a submission, and so cannot be a whole one.
bool RollTaker::is_coursework(const Node& node) const {
  if (const auto parts = around_exercise(node.name)) return parts->rest.empty();
  const std::string name = without_archive_suffix(node.name);
  const auto is_named = [&](const Lab& lab) { return names_lab(name, lab.name); };
  return node.has_children() &&
         (lower_case(name) == "labs" || std::any_of(labs_.begin(), labs_.end(), is_named));
}

std::optional<OwnedName> RollTaker::plain_owner(const Node& node) const {
  if (node.name.starts_with('.') && !node.has_work()) return std::nullopt;
  // A link is refused, and not ignored, because it may stand for a student's folder.
  const bool may_be_folder = !node.problem.empty() && node.kind != Kind::kHeader;
  if (node.has_children() || (may_be_folder && !source_stem(node.name))) {
    return OwnedName{{without_archive_suffix(node.name)}, node.name};
  }
  const auto parts = around_exercise(node.name);
  if (!parts || parts->rest.empty()) return std::nullopt;
  if (!parts->is_prefix) return OwnedName{{parts->rest}, node.name};
  return OwnedName{{parts->rest}, node.name.substr(lower_case(node.name).rfind(parts->exercise))};
}

// Whether loose files give two owners for one exercise.
bool RollTaker::has_rival_owners(const Node& folder) const {
  std::map<std::string, std::set<std::string>> owners;
  for (const Node& child : folder.children) {
    const auto parts = around_exercise(child.name);
    if (!parts || parts->rest.empty() || holds(lower_case(parts->rest), "copy")) continue;
    owners[parts->exercise].insert(parts->rest);
    if (owners[parts->exercise].size() > 1) return true;
  }
  return false;
}

bool RollTaker::is_class(const Node& node, bool is_wrapped) const {
  if (is_platform_folder(node) || count_children(node, holds_download) > 0) return true;
  const auto is_packed = [&](const Node& child) {
    return !source_stem(child.name) && !is_coursework(child) && plain_owner(child);
  };
  const size_t packed = count_children(node, is_packed);
  const size_t packed_work = count_children(node, [&](const Node& child) {
    return is_packed(child) && child.has_work() && !child.name.starts_with('.');
  });
  // A class may have a stray file, or a student called Ans.
  const size_t coursework = count_children(node, [&](const Node& c) { return is_coursework(c); });
  if (coursework > 0) return packed_work > 2 * coursework;
  if (has_rival_owners(node) || packed_work > 1) return true;

  const size_t prefixed = count_children(node, [&](const Node& child) {
    const auto parts = around_exercise(child.name);
    return parts && parts->is_prefix;
  });
  const size_t loose =
      count_children(node, [](const Node& child) { return source_stem(child.name); });
  // Inside "ann", "my_3_tree.cu" is still Ann's.
  return loose == 0 ? packed > 0 : prefixed == loose && !is_wrapped;
}

// The only entry of `node` that is somebody's, if that is a folder whose name says nothing more.
Node* RollTaker::wrapped_by(Node& node) const {
  Node* only = nullptr;
  for (Node& child : node.children) {
    if (is_coursework(child) || is_platform_name(child.name) || source_stem(child.name))
      return nullptr;
    if (!plain_owner(child)) continue;
    if (only != nullptr || !child.has_children()) return nullptr;
    only = &child;
  }
  return only;
}

Roll RollTaker::split(Node top) const {
  Node* inner = &top;
  const bool is_one_students = is_platform_name(top.name) && !is_platform_folder(top);
  while (Node* next = is_one_students ? nullptr : wrapped_by(*inner)) inner = next;
  if (!is_one_students && is_class(*inner, inner != &top)) return split_class(std::move(*inner));

  // A folder around one submission is a class of one. An archive's own name is the better guide.
  if (top.kind == Kind::kFolder && inner != &top) return split_class(std::move(top));
  std::optional<OwnedName> owner = read_platform_names({top.name}, known_ids_)[0];
  const auto parts = around_exercise(top.name);
  if (!owner && (!parts || parts->is_prefix)) owner = plain_owner(top);
  if (owner) top.name = owner->own_name;
  return {{{{owner ? owner->student : Student{"student"}, {std::move(top)}}}}, {}, true};
}

Roll RollTaker::split_class(Node top) const {
  Roll roll;
  add_class(std::move(top), roll);
  return roll;
}

void RollTaker::add_class(Node top, Roll& roll) const {
  std::vector<std::string> names;
  for (const Node& entry : top.children) names.push_back(entry.name);
  const auto platform_owners = read_platform_names(names, known_ids_);

  std::map<std::tuple<std::string, std::string>, HandIn> by_student;
  for (size_t i = 0; i < names.size(); ++i) {
    Node& entry = top.children[i];
    if (holds_download(entry)) {
      add_class(std::move(entry), roll);
      continue;
    }
    std::optional<OwnedName> owner = platform_owners[i] ? platform_owners[i] : plain_owner(entry);
    if (!owner && entry.has_work() && entry.kind != Kind::kHeader) {
      const std::string doubt =
          entry.name + " does not say whose it is. Put it in its owner's folder.";
      owner = OwnedName{{.name = entry.name, .doubt = doubt}, entry.name};
    }
    if (!owner) {
      roll.ignored.push_back(entry.name);
      continue;
    }
    const Student& student = owner->student;
    HandIn& hand_in =
        by_student.try_emplace({student.name, student.id}, HandIn{student, {}}).first->second;
    hand_in.student.late |= student.late;
    entry.name = owner->own_name;
    if (!entry.problem.empty() && entry.kind != Kind::kHeader) entry.kind = Kind::kUnreadable;
    hand_in.entries.push_back(std::move(entry));
  }
  if (by_student.empty()) return;
  Download& download = roll.downloads.emplace_back();
  for (auto& entry : by_student) download.push_back(std::move(entry.second));
}

}  // namespace warpbook::grader
