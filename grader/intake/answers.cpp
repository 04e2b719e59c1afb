#include "answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "names.hpp"
#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {

struct AnswerFinder::Candidate {
  const HandedFile* file;
  Claim claim;
};

// What is known of one submission's files while its answers are chosen.
struct AnswerFinder::Search {
  std::vector<HandedFile> files;
  std::vector<HandedFile> clones;
  std::multimap<std::string, const HandedFile*> used;  // By lab.

  bool is_used(const HandedFile* file) const {
    return std::any_of(used.begin(), used.end(),
                       [&](const auto& one) { return one.second == file; });
  }
};

namespace {

void list_files(const Node& node, const fs::path& folder, fs::path clone,
                std::vector<HandedFile>& files, std::vector<HandedFile>& clones) {
  // Moodle's folders have no name of the student's own.
  const fs::path path = folder / (node.name.empty() ? "submission" : node.name);
  if (!node.has_children()) files.push_back({&node, path, clone});
  std::error_code ignored;
  if (!node.on_disk.empty() && fs::is_directory(node.on_disk / ".git", ignored)) {
    clone = node.on_disk;
    clones.push_back({&node, path, clone});
  }
  for (const Node& child : node.children) list_files(child, path, clone, files, clones);
}

Answer in_doubt(const std::string& doubt) {
  return {.kind = Answer::Kind::kInDoubt, .doubt = printable(doubt)};
}

std::string problem_sentence(const HandedFile& file) {
  return fmt::format("{} {}.", file.path.string(), file.node->problem);
}

void add_doubt(Submission& submission, const std::string& sentence) {
  submission.doubt += (submission.doubt.empty() ? "" : " ") + printable(sentence);
}

std::map<std::string, HandInTime> commit_times_of(
    const std::multimap<std::string, const HandedFile*>& used) {
  std::map<std::pair<std::string, fs::path>, std::vector<fs::path>> by_lab_and_clone;
  for (const auto& [lab, file] : used) {
    if (file->clone.empty() || file->node->on_disk.empty()) continue;
    by_lab_and_clone[{lab, file->clone}].push_back(file->node->on_disk);
  }
  std::map<std::string, HandInTime> times;
  for (const auto& [key, files] : by_lab_and_clone) {
    const HandInTime time = commit_time(key.second, files);
    if (time.seconds > times[key.first].seconds) times[key.first] = time;
  }
  return times;
}

}  // namespace

AnswerFinder::AnswerFinder(const Syllabus& syllabus, std::vector<std::string> chosen,
                           const TextStore& store)
    : store_(store),
      recogniser_(syllabus.root, syllabus.labs, std::move(chosen), store),
      questions_(syllabus.questions) {}

Submission AnswerFinder::find(const HandIn& hand_in) const {
  Submission submission{hand_in.student, {}};
  submission.student.name = printable(submission.student.name);
  submission.student.doubt = printable(submission.student.doubt);
  Search search;
  for (const Node& entry : hand_in.entries) list_files(entry, "", "", search.files, search.clones);

  std::map<std::string, std::vector<Candidate>> candidates;
  std::vector<const HandedFile*> unclaimed;
  for (const HandedFile& file : search.files) {
    std::vector<Claim> claims = recogniser_.claims_of(file);
    const bool is_written =
        file.node->kind == Node::Kind::kText && is_answers_file(file.node->name);
    if (is_written) {
      add_written(file, submission, search);
      // Written answers may quote code, but "answer.txt" may as well be the code.
      std::erase_if(claims, [&](const Claim& claim) {
        return claim.basis == Claim::Basis::kMention ||
               lower_case(file.node->name).ends_with(".md");
      });
    }
    for (const Claim& claim : claims) candidates[claim.exercise].push_back({&file, claim});
    const bool may_be_document =
        file.node->kind == Node::Kind::kOther || file.node->kind == Node::Kind::kText;
    if (!is_written && (claims.empty() || may_be_document)) unclaimed.push_back(&file);
  }
  for (const auto& [exercise, files] : candidates)
    submission.answers[exercise] = choose(files, search);

  for (const HandedFile* file : unclaimed) {
    const std::string path = printable(file->path);
    if (search.is_used(file) || recogniser_.is_shipped(*file->node)) continue;
    if (file->node->kind == Node::Kind::kUnreadable) {
      add_doubt(submission, problem_sentence(*file));
    } else if (holds(path, "/.")) {
      continue;
    } else if (file->node->kind != Node::Kind::kSource) {
      submission.others.push_back(path);
      submission.others_digest =
          digest(submission.others_digest + file->node->digest + file->node->source_id);
    } else {
      submission.strays.push_back(path);
      if (!recogniser_.looks_like_coursework(*file->node)) continue;
      add_doubt(submission,
                path + " may answer an exercise, but has no exercise's name or function.");
    }
  }
  for (const HandedFile& clone : search.clones) doubt_branches(clone, submission);
  submission.commit_times = commit_times_of(search.used);
  return submission;
}

// A student may have forgotten to merge.
void AnswerFinder::doubt_branches(const HandedFile& clone, Submission& submission) const {
  if (clone.node->children.empty())
    add_doubt(submission, clone.path.string() + " is a clone with no files checked out.");
  for (const fs::path& path : files_on_other_branches(clone.clone)) {
    const Node file{path.filename(), Node::Kind::kSource};
    if (!source_stem(file.name)) continue;
    for (const Claim& claim : recogniser_.claims_of({&file, clone.path / path})) {
      if (claim.lab_is_unknown || !submission.answers[claim.exercise].is_blank()) continue;
      submission.answers[claim.exercise] =
          in_doubt(path.string() + " has been changed only on a branch that is not checked out.");
    }
  }
}

// The files with the strongest basis decide, unless they are all unchanged skeletons.
Answer AnswerFinder::choose(const std::vector<Candidate>& candidates, Search& search) const {
  std::map<Claim::Basis, std::vector<Candidate>> by_basis;
  for (const Candidate& candidate : candidates) {
    if (recogniser_.is_skeleton(candidate.claim.exercise, *candidate.file->node)) continue;
    by_basis[candidate.claim.basis].push_back(candidate);
  }
  if (by_basis.empty()) return {Answer::Kind::kUntouched};
  const std::vector<Candidate>& best = by_basis.begin()->second;
  Answer answer = choose_among_equals(best, search);
  for (const auto& [basis, others] : by_basis) {
    if (basis > Claim::Basis::kGuess) break;
    for (const Candidate& other : others) {
      const Node& node = *other.file->node;
      // A report may quote the code.
      if (search.is_used(other.file) || node.name.ends_with(".md")) continue;
      if (node.source_id != best[0].file->node->source_id)
        answer.rival = printable(other.file->path);
    }
  }
  return answer;
}

Answer AnswerFinder::choose_among_equals(const std::vector<Candidate>& candidates,
                                         Search& search) const {
  Answer written{Answer::Kind::kWritten};
  std::map<std::string, std::string> path_by_text;  // Copies of one text are one candidate.
  for (const auto& [file, claim] : candidates) {
    const std::string path = file->path;
    if (!file->node->problem.empty()) return in_doubt(problem_sentence(*file));
    if (claim.lab_is_unknown) {
      Answer answer = in_doubt(
          path + " could belong to several labs: give --lab, or put it in its lab's folder.");
      answer.lab_is_unknown = true;
      return answer;
    }
    if (claim.basis == Claim::Basis::kMention) {
      return in_doubt(path + " seems to hold this exercise, but is not a .cu file.");
    }
    const std::string lab = lab_of(claim.exercise);
    const Bundle whole = bundle(*file, search.files, recogniser_.given_headers(lab), store_);
    if (!whole.doubt.empty()) return in_doubt(whole.doubt);
    for (const HandedFile* used : whole.used) search.used.emplace(lab, used);
    written.source_id = store_.add(whole.source);
    written.headers_id = store_headers(whole.headers, store_);
    written.missing_headers.clear();
    for (const std::string& name : whole.missing)
      written.missing_headers.push_back(printable(name));
    written.file = printable(path);
    written.is_guess = claim.basis >= Claim::Basis::kGuess;
    path_by_text.emplace(written.source_id + written.headers_id, path);
  }
  if (path_by_text.size() == 1) return written;

  std::set<std::string> paths;
  for (const auto& candidate : path_by_text) paths.insert(candidate.second);
  return in_doubt(fmt::format("Different files answer this exercise: {}. Keep one of them.",
                              fmt::join(paths, " and ")));
}

// Two files for one lab are both shown, so that the instructor chooses.
void AnswerFinder::add_written(const HandedFile& file, Submission& submission,
                               Search& search) const {
  const std::string text = replace_all(store_.read(file.node->source_id), "\r", "\n");
  const std::string lab = lab_of_written(file, text);
  if (written_answers_in(text, lab.empty() ? NumberedTexts{} : questions_.at(lab)).empty()) return;
  std::string& id = submission.written[lab];
  const std::string earlier = id.empty() ? "" : store_.read(id);
  if (!holds(earlier, text)) id = store_.add(earlier.empty() ? text : earlier + "\n" + text);
  search.used.emplace(lab, &file);
}

std::string AnswerFinder::lab_of_written(const HandedFile& file, const std::string& text) const {
  for (const auto& lab : questions_) {
    if (holds(first_line(text), lab.first)) return lab.first;
  }
  for (fs::path folder = file.path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    for (const auto& lab : questions_) {
      if (names_lab(without_archive_suffix(folder.filename()), lab.first)) return lab.first;
    }
  }
  return "";
}

}  // namespace warpbook::grader
