#include "fingerprint.hpp"

#include <algorithm>
#include <map>

#include "system/text.hpp"
#include "text/plain_text.hpp"
#include "values.hpp"

namespace warpbook::grader {
namespace {

constexpr size_t kLongestChain = 16;
constexpr size_t kLongestStatement = 200;  // In tokens, as is the next.
constexpr size_t kShortestGiven = 7;

Feature mixed(std::initializer_list<Feature> parts) {
  Feature hash = 0;
  for (const Feature part : parts) {
    hash = (hash + part + 1) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 31;
  }
  return hash;
}

bool is_associative(const std::string& label) {
  return label == "+" || label == "*" || label == "&" || label == "|" || label == "^" ||
         label == "&&";
}

bool is_unordered(const std::string& label) {
  return is_associative(label) || label == "==" || label == "?" || label == "call";
}

// (a + b) + c and a + (b + c) are both one sum of three.
std::vector<size_t> chained_operands(const std::vector<Value>& values, const Value& value) {
  std::vector<size_t> operands = value.operands;
  for (size_t i = 0, steps = 0;
       is_associative(value.label) && i < operands.size() && steps < kLongestChain;) {
    const Value& inner = values[operands[i]];
    if (inner.label != value.label || inner.operands.size() != 2) {
      ++i;
      continue;
    }
    operands[i] = inner.operands[0];
    operands.push_back(inner.operands[1]);
    ++steps;
  }
  return operands;
}

// The tokens, with every name that is not called as a V.
std::string shape_of(std::span<const Token> tokens) {
  std::string shape = " ";
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool is_called = i + 1 < tokens.size() && tokens[i + 1].text == "(";
    shape += (tokens[i].is_word() && !is_called ? "V" : tokens[i].text) + " ";
  }
  return shape;
}

std::span<const Token> statement_at(std::span<const Token> tokens, size_t first) {
  first = std::min(first, tokens.size());
  const auto rest = tokens.subspan(first, std::min(kLongestStatement, tokens.size() - first));
  return {rest.begin(), std::find_if(rest.begin(), rest.end(), [](const Token& token) {
            return token.text == ";" || token.text == "{";
          })};
}

}  // namespace

Fingerprinter::Fingerprinter(const std::vector<std::string>& given) {
  std::vector<Feature> features;
  std::string shapes;
  for (const std::string& text : given) {
    const std::vector<Feature> more = features_of(text);
    features.insert(features.end(), more.begin(), more.end());
    shapes += shape_of(plain_tokens(text));
  }
  std::sort(features.begin(), features.end());
  given_features_ = std::move(features);
  given_shapes_ = std::move(shapes);
}

std::vector<Statement> Fingerprinter::statements_of(std::string_view source) const {
  const std::vector<Token> tokens = plain_tokens(source);
  const std::vector<Value> values = values_of(tokens);
  const auto edge = [](const Value& value, size_t place, Feature operand) {
    return mixed({stable_hash(value.label), is_unordered(value.label) ? 0 : place, operand});
  };
  std::vector<std::vector<size_t>> operands;
  std::vector<Feature> wholes;  // Of a value's label with its operands'. A sum has no order.
  for (const Value& value : values) {
    const std::vector<size_t>& own = operands.emplace_back(chained_operands(values, value));
    Feature& whole = wholes.emplace_back(stable_hash(value.label));
    for (size_t k = 0; k < own.size(); ++k)
      whole += edge(value, k, stable_hash(values[own[k]].label));
  }

  std::map<size_t, std::vector<Feature>> by_first_token;
  for (size_t i = 0; i < values.size(); ++i) {
    // One test of two conditions can be split into two tests, so joining them says nothing.
    if (values[i].is_alias || operands[i].empty() || values[i].label == "&&") continue;
    std::vector<Feature>& features = by_first_token[values[i].first_token];
    features.push_back(wholes[i]);
    // A value with one operand alone still matches when another operand was rewritten.
    for (size_t k = 0; k < operands[i].size(); ++k) {
      features.push_back(edge(values[i], k, stable_hash(values[operands[i][k]].label)));
      features.push_back(edge(values[i], k, wholes[operands[i][k]] + 1));
    }
  }

  std::vector<Statement> statements;
  for (auto& [first, features] : by_first_token) {
    const std::span<const Token> own = statement_at(tokens, first);
    if (own.empty() || (own.size() >= kShortestGiven && holds(given_shapes_, shape_of(own))))
      continue;
    std::erase_if(features, [&](Feature feature) {
      return std::binary_search(given_features_.begin(), given_features_.end(), feature);
    });
    if (!features.empty())
      statements.push_back({own.front().line, own.back().line, std::move(features)});
  }
  return statements;
}

std::vector<Feature> Fingerprinter::features_of(std::string_view source) const {
  std::vector<Feature> all;
  for (const Statement& statement : statements_of(source)) {
    all.insert(all.end(), statement.features.begin(), statement.features.end());
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

uint64_t hash_of_code(std::string_view source) {
  uint64_t hash = 0;
  for (const Token& token : tokens_of(source)) hash = mixed({hash, stable_hash(token.text)});
  return hash;
}

}  // namespace warpbook::grader
