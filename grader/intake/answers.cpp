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
    std::string skeletons;
    for (const Exercise& exercise : lab.exercises) {
      const std::string skeleton = saved_text(read_text(skeleton_file(root, lab, exercise)));
      skeleton_ids_[full_name(lab, exercise)] = store.add(skeleton);
      skeletons += skeleton;
    }
    const bool is_flat = judge_folder(root, lab.name).filename() != "judge";
    for (const fs::path& header : exercise_headers(root, lab.name)) {
      const std::string name = header.filename();
      // Any other is left from the instructor's own try at the lab.
      if (is_flat || header.parent_path().filename() == "given" ||
          skeletons.find('"' + name + '"') != std::string::npos) {
        headers_.emplace(lab.name, name);
        const fs::path inside = header.lexically_relative(root / "labs" / lab.name);
        given_[lab.name].insert(name);
        given_[lab.name].insert(inside);
        for (const Lab& other : labs) given_[other.name].insert("../" / (lab.name / inside));
      }
    }
    std::set<std::string>& given = given_[lab.name];
    for (const fs::path& header : headers_in(root / "common/device")) {
      given.insert("device" / header.filename());
    }
  }
}

Submission AnswerFinder::find(const HandIn& hand_in) const {
  Submission submission{hand_in.student, {}, {}, {}};
  std::map<std::string, std::vector<File>> candidates;
  std::vector<HandedFile> all;
  const auto sort_file = [&](const Node& node, const fs::path& path) {
    const std::optional<std::string> stem = source_stem(node.name);
    if (stem || node.kind == Node::Kind::kHeader) all.push_back({&node, path});
    if (node.kind == Node::Kind::kOther || node.kind == Node::Kind::kHeader) return;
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
    submission.answers[exercise] = choose(exercise, files, all);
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

Answer AnswerFinder::choose(const std::string& exercise, const std::vector<File>& candidates,
                            const std::vector<HandedFile>& all) const {
  Answer written{Answer::Kind::kWritten};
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
    const Bundle whole =
        bundle({file.node, file.path}, all, given_.at(fs::path(exercise).parent_path()), store_);
    if (!whole.doubt.empty()) return in_doubt(whole.doubt);
    written.source_id = store_.add(whole.source);
    written.headers_id = store_headers(whole.headers, store_);
    written.missing_headers = whole.missing;
    path_by_text.emplace(written.source_id + written.headers_id, file.path);
  }
  if (path_by_text.empty()) return {Answer::Kind::kUntouched};
  if (path_by_text.size() == 1) return written;

  std::vector<std::string> paths;
  paths.reserve(path_by_text.size());
  for (const auto& candidate : path_by_text) paths.push_back(candidate.second);
  std::sort(paths.begin(), paths.end());
  return in_doubt(fmt::format("Different files answer this exercise: {}. Keep one of them.",
                              fmt::join(paths, " and ")));
}

}  // namespace warpbook::grader
