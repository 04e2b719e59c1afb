#include "answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "system/text.hpp"

namespace warpbook::grader {

struct AnswerFinder::File {
  const Node* node;
  fs::path path;
  bool lab_is_unknown = false;
};

namespace {

void for_each_file(const Node& node, const fs::path& folder,
                   const std::function<void(const Node&, const fs::path&)>& visit) {
  if (!node.has_children()) visit(node, folder / node.name);
  for (const Node& child : node.children) for_each_file(child, folder / node.name, visit);
}

// Keeps the labs that pass the test, unless none does.
void narrow(std::vector<const Lab*>& labs, const std::function<bool(const Lab*)>& test) {
  if (labs.size() > 1 && std::any_of(labs.begin(), labs.end(), test)) {
    std::erase_if(labs, std::not_fn(test));
  }
}

Answer in_doubt(const std::string& doubt) {
  return {.kind = Answer::Kind::kInDoubt, .doubt = doubt};
}

std::string problem_sentence(const Node& node, const fs::path& path) {
  return fmt::format("{} {}.", path.string(), node.problem);
}

}  // namespace

Answer Submission::answer(const std::string& exercise) const {
  const auto found = answers.find(exercise);
  const Answer given = found != answers.end() ? found->second : Answer{};
  const bool is_blank =
      given.kind == Answer::Kind::kMissing || given.kind == Answer::Kind::kUntouched;
  return is_blank && !unreadable.empty() ? in_doubt(unreadable) : given;
}

AnswerFinder::AnswerFinder(const fs::path& root, const std::vector<Lab>& labs,
                           std::vector<std::string> chosen, const TextStore& store)
    : labs_(labs), chosen_(std::move(chosen)), store_(store) {
  for (const Lab& lab : labs) {
    for (const Exercise& exercise : lab.exercises) {
      skeleton_ids_[full_name(lab, exercise)] =
          store.add(saved_text(read_text(skeleton_file(root, lab, exercise))));
    }
    for (const fs::path& header : exercise_headers(root, lab.name)) {
      headers_.emplace(lab.name, header.filename());
    }
  }
}

Submission AnswerFinder::find(const HandIn& hand_in) const {
  Submission submission{hand_in.student, {}, {}, {}};
  std::map<std::string, std::vector<File>> candidates;
  const auto sort_file = [&](const Node& node, const fs::path& path) {
    if (node.kind == Node::Kind::kOther) return;
    const std::optional<std::string> stem = source_stem(node.name);
    if (!stem) {
      submission.unreadable += (submission.unreadable.empty() ? "" : " ");
      submission.unreadable += problem_sentence(node, path);
      return;
    }
    const std::string exercise = lower_case(*stem);
    const std::vector<const Lab*> labs = labs_of({&node, path}, exercise);
    if (labs.empty()) submission.strays.push_back(path);
    for (const Lab* lab : labs) {
      candidates[lab->name + "/" + exercise].push_back({&node, path, labs.size() > 1});
    }
  };
  for (const Node& entry : hand_in.entries) for_each_file(entry, "", sort_file);
  for (const auto& [exercise, files] : candidates) {
    submission.answers[exercise] = choose(exercise, files);
  }
  return submission;
}

std::vector<const Lab*> AnswerFinder::labs_of(const File& file, const std::string& exercise) const {
  std::vector<const Lab*> labs;
  for (const Lab& lab : labs_) {
    if (skeleton_ids_.contains(lab.name + "/" + exercise)) labs.push_back(&lab);
  }
  for (fs::path folder = file.path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    const std::string name = without_archive_suffix(folder.filename());
    narrow(labs, [&](const Lab* lab) { return names_lab(name, lab->name); });
  }
  narrow(labs, [&](const Lab* lab) { return includes_header_of(*file.node, *lab); });
  narrow(labs, [&](const Lab* lab) {
    return std::find(chosen_.begin(), chosen_.end(), lab->name) != chosen_.end();
  });
  return labs;
}

bool AnswerFinder::includes_header_of(const Node& source, const Lab& lab) const {
  if (source.kind != Node::Kind::kSource) return false;
  const std::string text = store_.read(source.source_id);
  const auto headers = headers_.equal_range(lab.name);
  return std::any_of(headers.first, headers.second, [&](const auto& header) {
    return text.find('"' + header.second + '"') != std::string::npos;
  });
}

Answer AnswerFinder::choose(const std::string& exercise,
                            const std::vector<File>& candidates) const {
  std::map<std::string, std::string> path_by_text;  // Copies of one text are one candidate.
  for (const File& file : candidates) {
    if (file.node->kind == Node::Kind::kUnreadable) {
      return in_doubt(problem_sentence(*file.node, file.path));
    }
    if (file.node->source_id == skeleton_ids_.at(exercise)) continue;
    if (file.lab_is_unknown) {
      Answer answer = in_doubt(
          fmt::format("{} could belong to several labs: give --lab, or put it in its lab's folder.",
                      file.path.string()));
      answer.lab_is_unknown = true;
      return answer;
    }
    path_by_text.emplace(file.node->source_id, file.path);
  }
  if (path_by_text.empty()) return {Answer::Kind::kUntouched};
  if (path_by_text.size() == 1) return {Answer::Kind::kWritten, path_by_text.begin()->first};

  std::vector<std::string> paths;
  paths.reserve(path_by_text.size());
  for (const auto& candidate : path_by_text) paths.push_back(candidate.second);
  std::sort(paths.begin(), paths.end());
  return in_doubt(fmt::format("Different files answer this exercise: {}. Keep one of them.",
                              fmt::join(paths, " and ")));
}

}  // namespace warpbook::grader
