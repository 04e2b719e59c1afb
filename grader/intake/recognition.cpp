#include "recognition.hpp"

#include <algorithm>
#include <functional>

#include "compile/own_files.hpp"
#include "compile/tokens.hpp"
#include "names.hpp"
#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

using Basis = Claim::Basis;

// Each name that stands in "TYPE name(...) {". Braces are not counted, as they may not match.
std::set<std::string> defined_functions(const std::string& source) {
  const std::vector<Token> tokens = tokens_of(source);
  std::set<std::string> names;
  std::vector<size_t> open;
  for (size_t i = 2; i + 1 < tokens.size(); ++i) {
    if (tokens[i].text == "(") open.push_back(i);
    if (tokens[i].text != ")" || open.empty()) continue;
    const Token& type = tokens[open.back() - 2];
    const Token& name = tokens[open.back() - 1];
    open.pop_back();
    const bool has_body = tokens[i + 1].text == "{" || tokens[i + 1].text == "noexcept";
    const bool has_type = (type.is_word() && type.text != "else") || holds("*&>", type.text);
    if (has_body && has_type && name.is_word()) names.insert(name.text);
  }
  return names;
}

}  // namespace

Recogniser::Recogniser(const fs::path& root, const std::vector<Lab>& labs,
                       std::vector<std::string> chosen, const TextStore& store)
    : labs_(labs), chosen_(std::move(chosen)), store_(store) {
  for (const Lab& lab : labs) learn(root, lab);
}

void Recogniser::learn(const fs::path& root, const Lab& lab) {
  std::string skeletons;
  for (const Exercise& exercise : lab.exercises) {
    const std::string skeleton = saved_text(read_text(skeleton_file(root, lab, exercise)));
    known_[full_name(lab, exercise)] = {exercise.name, store_.add(skeleton),
                                        defined_functions(skeleton)};
    skeletons += skeleton;
  }
  const fs::path folder = root / "labs" / lab.name;
  const bool is_flat = judge_folder(root, lab.name).filename() != "judge";
  std::string contracts;
  for (const fs::path& header : exercise_headers(root, lab.name)) {
    const std::string name = header.filename();
    const bool is_given = header.parent_path().filename() == "given";
    // Any other is left from the instructor's own try at the lab.
    if (!is_flat && !is_given && !holds(skeletons, '"' + name + '"')) continue;
    if (!is_given) contracts += read_text(header);
    headers_.emplace(lab.name, name);
    shipped_.insert(name);
    const fs::path inside = header.lexically_relative(folder);
    given_[lab.name].insert({name, inside});
    for (const Lab& other : labs_) given_[other.name].insert("../" / (lab.name / inside));
  }
  std::set<std::string>& given = given_[lab.name];
  for (const fs::path& header : headers_in(root / "common/device")) {
    given.insert("device" / header.filename());
  }
  // Two exercises' own helpers may have one name, but what the contract declares is one's alone.
  for (const Exercise& exercise : lab.exercises) {
    std::erase_if(known_[full_name(lab, exercise)].functions,
                  [&](const std::string& name) { return !holds(contracts, " " + name + "("); });
  }
  const std::string readme = saved_text(text_if_readable(folder / "README.md"));
  readme_bytes_[std::string(first_line(readme))] = readme.size();
  shipped_.insert({"README.md", "lab.toml", "Makefile", "LICENSE", "dependencies.txt"});
  for (const fs::path& file : fs::directory_iterator(judge_folder(root, lab.name))) {
    if (file.extension() != ".cu") shipped_.insert(file.filename());
  }
}

std::vector<Claim> Recogniser::claims_of(const HandedFile& file) const {
  const Node& node = *file.node;
  if (shipped_.contains(node.name)) return {};
  const std::optional<std::string> stem = source_stem(node.name);
  const std::set<std::string>& defined = functions_in(node);
  const bool is_hidden = std::any_of(++file.path.begin(), file.path.end(),
                                     [](const fs::path& part) { return is_backup(part.string()); });
  const auto claims = [&](Basis basis, const std::function<bool(const Known&)>& test) {
    std::vector<Claim> found;
    for (const auto& [exercise, known] : known_) {
      if (test(known))
        found.push_back({exercise, is_hidden ? std::max(basis, Basis::kBackup) : basis});
    }
    narrow_to_one_lab(found, file);
    return found;
  };
  const auto is_named = [&](const Known& known) { return stem && lower_case(*stem) == known.name; };
  const auto is_defined = [&](const Known& known) {
    return std::any_of(known.functions.begin(), known.functions.end(),
                       [&](const std::string& name) { return defined.contains(name); });
  };
  const auto both = [](std::vector<Claim> first, const std::vector<Claim>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };

  const auto sure =
      claims(Basis::kName, [&](const Known& k) { return is_named(k) && is_defined(k); });
  if (!sure.empty()) {
    // Some students write a whole lab in its first file.
    return both(sure, claims(Basis::kBackup,
                             [&](const Known& k) { return !is_named(k) && is_defined(k); }));
  }
  const auto by_functions = claims(stem ? Basis::kFunctions : Basis::kGuess, is_defined);
  if (!by_functions.empty()) {
    std::vector<Claim> named = claims(Basis::kGuess, is_named);
    std::erase_if(named, std::mem_fn(&Claim::lab_is_unknown));
    return both(by_functions, named);
  }
  if (auto by_name = claims(Basis::kName, is_named); !by_name.empty()) return by_name;
  if (stem) {
    return claims(Basis::kGuess,
                  [&](const Known& k) { return holds(bare_name(*stem), bare_name(k.name)); });
  }
  const std::string text = node.kind == Node::Kind::kText ? store_.read(node.source_id) : "";
  return claims(Basis::kMention, [&](const Known& known) {
    if (holds(lower_case(node.name), known.name) && !is_build_product(node.name)) return true;
    return holds(text, "__global__") &&
           std::any_of(known.functions.begin(), known.functions.end(),
                       [&](const std::string& name) { return holds(text, name + "("); });
  });
}

bool Recogniser::is_shipped(const Node& file) const {
  if (file.name != "README.md" || file.source_id.empty()) return shipped_.contains(file.name);
  const std::string text = store_.read(file.source_id);
  const auto own = readme_bytes_.find(std::string(first_line(text)));
  return own != readme_bytes_.end() ? text.size() <= own->second
                                    : holds(first_line(text), "Warpbook");
}

bool Recogniser::looks_like_coursework(const Node& source) const {
  if (source.source_id.empty()) return true;
  const auto is_lab_of_it = [&](const Lab& lab) { return includes_header_of(source, lab.name); };
  return !functions_in(source).contains("main") ||
         std::any_of(labs_.begin(), labs_.end(), is_lab_of_it);
}

const std::set<std::string>& Recogniser::functions_in(const Node& file) const {
  const auto [entry, is_new] = functions_.try_emplace(file.source_id);
  if (is_new && !file.source_id.empty())
    entry->second = defined_functions(store_.read(file.source_id));
  return entry->second;
}

bool Recogniser::includes_header_of(const Node& source, const std::string& lab) const {
  if (source.source_id.empty()) return false;
  const std::string text = store_.read(source.source_id);
  const auto headers = headers_.equal_range(lab);
  return std::any_of(headers.first, headers.second,
                     [&](const auto& header) { return holds(text, '"' + header.second + '"'); });
}

void Recogniser::narrow_to_one_lab(std::vector<Claim>& claims, const HandedFile& file) const {
  const auto is_unclear = [&] {
    return !claims.empty() && lab_of(claims.front().exercise) != lab_of(claims.back().exercise);
  };
  // Keeps the labs that pass the test, unless none does.
  const auto narrow = [&](const std::function<bool(const std::string&)>& test) {
    const auto passes = [&](const Claim& claim) { return test(lab_of(claim.exercise)); };
    if (is_unclear() && std::any_of(claims.begin(), claims.end(), passes)) {
      std::erase_if(claims, std::not_fn(passes));
    }
  };
  for (fs::path folder = file.path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    narrow([&](const std::string& lab) {
      return names_lab(without_archive_suffix(folder.filename()), lab);
    });
  }
  narrow([&](const std::string& lab) { return includes_header_of(*file.node, lab); });
  narrow([&](const std::string& lab) { return is_among(lab, chosen_); });
  for (Claim& claim : claims) claim.lab_is_unknown = is_unclear();
}

}  // namespace warpbook::grader
