#include "comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

// Up to this many students can share a text, and it still counts in full.
constexpr double kLargestRing = 3;
// About three statements. It keeps a match of a few lines from looking like a match of a whole
// file.
constexpr double kLeastEvidence = 30;
constexpr double kNearlyVerbatim = 0.8;
constexpr size_t kShortestComment = 30;
constexpr size_t kLeadsForEach = 4;
constexpr double kShareOfStatement = 0.7;

double cosine(double shared, double first, double second) {
  return shared / (std::sqrt(first * second) + kLeastEvidence);
}

bool has_feature(const std::vector<Feature>& sorted, Feature feature) {
  return std::binary_search(sorted.begin(), sorted.end(), feature);
}

std::vector<Feature> own_comments(const std::string& code, const std::vector<std::string>& given) {
  std::vector<Feature> hashes;
  for (const std::string& line : lines_of(code)) {
    const std::string comment = trimmed(line.substr(std::min(line.find("//"), line.size())));
    const auto has_it = [&](const std::string& text) { return holds(text, comment); };
    if (comment.size() < kShortestComment || std::any_of(given.begin(), given.end(), has_it))
      continue;
    hashes.push_back(stable_hash(comment));
  }
  return hashes;
}

}  // namespace

Comparison::Comparison(const std::vector<Specimen>& specimens,
                       const std::vector<std::string>& given)
    : fingerprinter_(given) {
  for (const Specimen& specimen : specimens) {
    Print print{specimen.origin, fingerprinter_.features_of(specimen.code),
                hash_of_code(specimen.code), own_comments(specimen.code, given)};
    for (const Feature feature : print.features) holders_[feature].prints.push_back(prints_.size());
    prints_.push_back(std::move(print));
  }
  for (auto& [feature, holders] : holders_) {
    const auto students = std::count_if(
        holders.prints.begin(), holders.prints.end(),
        [&](size_t print) { return prints_[print].origin != Specimen::Origin::kReference; });
    holders.weight = kLargestRing / std::max<double>(kLargestRing, students);
  }
  for (Print& print : prints_) {
    for (const Feature feature : print.features) print.weight += holders_.at(feature).weight;
  }
}

// A reference that has leaked to much of the class must not be discounted as common.
double Comparison::with_reference(const Print& answer, const Print& reference) const {
  // A short exercise may have just one natural answer, but two people never write the same comment.
  const bool has_its_words =
      std::any_of(answer.comments.begin(), answer.comments.end(),
                  [&](Feature comment) { return is_among(comment, reference.comments); });
  if (answer.code_hash == reference.code_hash && has_its_words) return 1;
  const auto shared =
      std::count_if(answer.features.begin(), answer.features.end(),
                    [&](Feature feature) { return has_feature(reference.features, feature); });
  const double plain = cosine(shared, answer.features.size(), reference.features.size());
  return plain >= kNearlyVerbatim || has_its_words ? plain : 0;
}

std::vector<Likeness> Comparison::closest(double least) const {
  const auto is_closer = [](const Likeness& a, const Likeness& b) {
    return std::tie(b.similarity, a.first, b.second) < std::tie(a.similarity, b.first, a.second);
  };
  std::vector<Likeness> all;
  std::set<std::pair<size_t, size_t>> listed;
  for (size_t first = 0; first < prints_.size(); ++first) {
    const Print& own = prints_[first];
    if (own.origin != Specimen::Origin::kClass) continue;
    std::vector<double> shared(prints_.size());
    for (const Feature feature : own.features) {
      const Holders& holders = holders_.at(feature);
      for (const size_t second : holders.prints) shared[second] += holders.weight;
    }
    std::vector<Likeness> leads;
    for (size_t second = 0; second < prints_.size(); ++second) {
      const Print& other = prints_[second];
      double similarity = cosine(shared[second], own.weight, other.weight);
      if (other.origin == Specimen::Origin::kReference)
        similarity = std::max(similarity, with_reference(own, other));
      if (second != first && similarity >= least) leads.push_back({first, second, similarity});
    }
    std::sort(leads.begin(), leads.end(), is_closer);
    leads.resize(std::min(leads.size(), kLeadsForEach));
    for (const Likeness& lead : leads) {
      if (listed.insert(std::minmax(lead.first, lead.second)).second) all.push_back(lead);
    }
  }
  std::sort(all.begin(), all.end(), is_closer);
  return all;
}

std::vector<bool> Comparison::shared_lines(const std::string& code, size_t other) const {
  std::vector<bool> lines(std::count(code.begin(), code.end(), '\n') + 2);
  for (const Statement& statement : fingerprinter_.statements_of(code)) {
    const auto shared = std::count_if(
        statement.features.begin(), statement.features.end(),
        [&](Feature feature) { return has_feature(prints_[other].features, feature); });
    if (shared < kShareOfStatement * statement.features.size()) continue;
    for (int line = statement.first_line; line <= statement.last_line; ++line) lines[line] = true;
  }
  return lines;
}

}  // namespace warpbook::grader
