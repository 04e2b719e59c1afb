#include "students.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "system/text.hpp"

namespace warpbook::grader {
namespace {

using Kind = Node::Kind;

// What stands before an exercise's name: "alice_" for "alice_3_tree.cu" and "" for "3_tree.cu".
std::optional<std::string> before_exercise(const std::string& name, const std::vector<Lab>& labs) {
  const std::string stem = source_stem(name).value_or("");
  for (const Lab& lab : labs) {
    for (const Exercise& exercise : lab.exercises) {
      if (lower_case(stem).ends_with(exercise.name)) {
        return stem.substr(0, stem.size() - exercise.name.size());
      }
    }
  }
  return std::nullopt;
}

// Whether this entry belongs inside a submission, and so cannot be a whole one.
bool is_coursework(const Node& node, const std::vector<Lab>& labs) {
  if (before_exercise(node.name, labs) == "") return true;
  const std::string name = without_archive_suffix(node.name);
  return node.has_children() &&
         (lower_case(name) == "labs" || std::any_of(labs.begin(), labs.end(), [&](const Lab& lab) {
            return names_lab(name, lab.name);
          }));
}

std::optional<PlatformName> owner_of(const Node& node, const std::vector<Lab>& labs) {
  if (auto named = parse_platform_name(node.name)) return named;
  if (node.has_children() || (node.kind == Kind::kUnreadable && !source_stem(node.name))) {
    return PlatformName{{without_archive_suffix(node.name)}, node.name};
  }
  // A link is refused, and not ignored, because it may stand for a student's folder.
  if (node.kind == Kind::kOther && !node.problem.empty()) {
    return PlatformName{{node.name}, node.name};
  }
  const std::string prefix = before_exercise(node.name, labs).value_or("");
  const size_t end = prefix.find_last_not_of("_-. ");
  if (end == std::string::npos) return std::nullopt;
  return PlatformName{{prefix.substr(0, end + 1)}, node.name.substr(prefix.size())};
}

// The only entry of `node` that is somebody's, if that is a folder whose name says nothing more.
Node* wrapped_by(Node& node, const std::vector<Lab>& labs) {
  Node* only = nullptr;
  for (Node& child : node.children) {
    if (is_coursework(child, labs) || parse_platform_name(child.name)) return nullptr;
    if (!owner_of(child, labs)) continue;
    if (only != nullptr || !child.has_children()) return nullptr;
    only = &child;
  }
  return only;
}

bool is_class(const Node& node, const std::vector<Lab>& labs) {
  const auto any_child = [&](auto test) {
    return std::any_of(node.children.begin(), node.children.end(), test);
  };
  if (any_child([](const Node& child) { return parse_platform_name(child.name); })) return true;
  return !any_child([&](const Node& child) { return is_coursework(child, labs); }) &&
         any_child([&](const Node& child) { return owner_of(child, labs); });
}

}  // namespace

Roll split_students(Node top, const std::vector<Lab>& labs) {
  Node* inner = &top;
  while (Node* next = wrapped_by(*inner, labs)) inner = next;
  if (is_class(*inner, labs)) return split_class(std::move(*inner), labs);

  // A folder around one submission is a class of one. An archive's own name is the better guide.
  if (top.kind == Kind::kFolder && inner != &top) return split_class(std::move(top), labs);
  const PlatformName owner = owner_of(top, labs).value_or(PlatformName{{"student"}, top.name});
  top.name = owner.own_name;
  return {{{owner.student, {std::move(top)}}}, {}};
}

Roll split_class(Node top, const std::vector<Lab>& labs) {
  Roll roll;
  std::map<std::tuple<std::string, std::string>, HandIn> by_student;
  for (Node& entry : top.children) {
    const std::optional<PlatformName> owner = owner_of(entry, labs);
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
  for (auto& [key, hand_in] : by_student) roll.hand_ins.push_back(std::move(hand_in));
  return roll;
}

}  // namespace warpbook::grader
