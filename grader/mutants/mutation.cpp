#include "mutation.hpp"

#include <algorithm>
#include <map>

#include "compile/tokens.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

using Kind = Mutant::Kind;

bool is_any_of(const std::string& text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

int nesting(const std::string& sign) {
  return is_any_of(sign, {"(", "[", "{"}) ? 1 : is_any_of(sign, {")", "]", "}"}) ? -1 : 0;
}

// The whole lines around [from, to), as one.
std::string lines_around(const std::string& source, size_t from, size_t to) {
  const size_t start = source.rfind('\n', from - 1) + 1;
  const std::string lines = source.substr(start, source.find('\n', to) - start);
  std::string text;
  size_t last_end = 0;
  for (const Token& token : tokens_of(lines)) {
    text += (!text.empty() && token.offset > last_end ? " " : "") + token.text;
    last_end = token.end;
  }
  return text;
}

class Mutator {
 public:
  explicit Mutator(const std::string& source) : source_(source), tokens_(tokens_of(source)) {}

  std::vector<Mutant> run() {
    for (size_t i = 1; i + 2 < tokens_.size(); ++i) {
      if (text(i) == "static_assert") i = closer(i + 1);
      if (tokens_[i].is_in_directive || !is_in_solution(tokens_[i].offset)) continue;
      if (starts_statement(i)) drop_statement(i);
      if (text(i) == "if" && text(i + 1) == "(") drop_condition(i + 1);
      if (!is_binary(i)) continue;
      if (is_any_of(text(i), {"&&", "||"})) drop_terms(i);
      change_operator(i);
    }
    return std::move(mutants_);
  }

 private:
  const std::string& text(size_t i) const { return tokens_.at(i).text; }

  bool is_in_solution(size_t offset) const {
    const size_t begin = source_.rfind("// BEGIN SOLUTION", offset);
    return begin != std::string::npos && source_.find("// END SOLUTION", begin) > offset;
  }

  bool is_binary(size_t i) const {
    return tokens_[i - 1].end < tokens_[i].offset && tokens_[i].end < tokens_[i + 1].offset;
  }

  // The next token, going by `step`, that is one of `ends` or closes a bracket that lies around.
  size_t boundary(size_t from, int step, std::initializer_list<std::string_view> ends) const {
    size_t i = from;
    for (int depth = 0; i > 0 && i + 1 < tokens_.size(); i += step) {
      if (depth == 0 && is_any_of(text(i), ends)) break;
      depth += step * nesting(text(i));
      if (depth < 0) break;
    }
    return i;
  }
  size_t closer(size_t opening) const { return boundary(opening + 1, 1, {}); }
  size_t opener(size_t closing) const { return boundary(closing - 1, -1, {}); }

  bool starts_statement(size_t i) const {
    if (text(opener(i)) != "{") return false;
    if (text(i - 1) == ")") return is_any_of(text(opener(i - 1) - 1), {"if", "for", "while"});
    // On the same line, that brace closes an initializer.
    if (text(i - 1) == "}") return tokens_[i - 1].line < tokens_[i].line;
    return is_any_of(text(i - 1), {";", "{", "else", "do"}) || tokens_[i - 1].is_in_directive;
  }

  // Only calls and assignments: without a declaration, the rest would not compile.
  void drop_statement(size_t first) {
    const std::string& start = text(first);
    const size_t last = boundary(first, 1, {";"});
    if (text(last) != ";" || !(tokens_[first].is_word() || is_any_of(start, {"*", "++", "--"})) ||
        is_any_of(start,
                  {"if", "for", "while", "do", "else", "return", "switch", "case", "using"})) {
      return;
    }
    const std::string whole =
        source_.substr(tokens_[first].offset, tokens_[last].end - tokens_[first].offset);
    // warpsim reports a failed launch by itself, so this one could never be missed.
    if (is_declaration(first) || whole == "CUDA_CHECK(cudaGetLastError());") return;
    const auto holds = [&](const char* part) { return whole.find(part) != std::string::npos; };
    const bool is_barrier = start.starts_with("__sync") || start.starts_with("__threadfence") ||
                            holds(".sync()") || holds("Synchronize(") || holds("WaitEvent(");
    add(is_barrier ? Kind::kBarrier : Kind::kStatement, first, last, "{}");
  }

  // Two names in a row, as in `float sum`, `std::vector<int> all` or `Item* items`.
  bool is_declaration(size_t first) const {
    size_t i = first + 1;
    while (text(i) == "::" && tokens_[first].is_word()) i += 2;
    if (text(i) == "<") i = boundary(i, 1, {">", ">>", ";"}) + 1;
    return tokens_[first].is_word() && (tokens_.at(i).is_word() || is_any_of(text(i), {"*", "&"}));
  }

  // A condition either lets the work be done, or leaves before it.
  void drop_condition(size_t opening) {
    const size_t closing = closer(opening);
    const size_t body = closing + (text(closing + 1) == "{" ? 2 : 1);
    const bool leaves = is_any_of(text(body), {"return", "break", "continue", "throw"}) ||
                        (body > closing + 1 && text(closer(closing + 1) - 2) == "return");
    add(Kind::kCheck, opening + 1, closing - 1, leaves ? "false" : "true");
  }

  void drop_terms(size_t sign) {
    const size_t before = boundary(sign - 1, -1, {"&&", "||", "=", "return", ",", ";", "?", ":"});
    const size_t after = boundary(sign + 1, 1, {"&&", "||", ",", ";", "?", ":"});
    if (!is_any_of(text(before), {"&&", "||"})) add(Kind::kCheck, before + 1, sign, "");
    add(Kind::kCheck, sign, after - 1, "");
  }

  void change_operator(size_t i) {
    static const std::map<std::string, std::string> bounds{
        {"<", "<="}, {"<=", "<"}, {">", ">="}, {">=", ">"}};
    static const std::map<std::string, std::string> operators{
        {"+", "-"},   {"-", "+"},   {"*", "+"},   {"/", "*"},   {"%", "/"},   {"<<", ">>"},
        {">>", "<<"}, {"&", "|"},   {"|", "&"},   {"^", "|"},   {"==", "!="}, {"!=", "=="},
        {"&&", "||"}, {"||", "&&"}, {"+=", "-="}, {"-=", "+="}, {"|=", "&="}};
    if (bounds.contains(text(i))) add(Kind::kBound, i, i, bounds.at(text(i)));
    if (operators.contains(text(i))) add(Kind::kOperator, i, i, operators.at(text(i)));
  }

  void add(Kind kind, size_t first, size_t last, const std::string& replacement) {
    const size_t from = tokens_.at(first).offset;
    const size_t to = tokens_.at(last).end;
    Mutant mutant{kind, tokens_[first].line, lines_around(source_, from, to), ""};
    mutant.source = source_.substr(0, from) + replacement + source_.substr(to);
    mutant.becomes = lines_around(mutant.source, from, from + replacement.size());
    mutant.occurrence = ++counts_[mutant.was + "\n" + mutant.becomes];
    mutants_.push_back(std::move(mutant));
  }

  const std::string& source_;
  std::vector<Token> tokens_;
  std::vector<Mutant> mutants_;
  std::map<std::string, int> counts_;
};

}  // namespace

std::vector<Mutant> mutants_of(const std::string& solution) {
  return Mutator(solution).run();
}

std::vector<Mutant> sample_of(std::vector<Mutant> mutants, size_t most) {
  const auto rank = [](const Mutant& mutant) {
    // Twice, since the last letters of a text hardly reach the first digits of its digest.
    return digest(digest(std::to_string(mutant.occurrence) + mutant.becomes + mutant.was));
  };
  std::map<Kind, std::vector<std::string>> ranks;
  for (const Mutant& mutant : mutants) ranks[mutant.kind].push_back(rank(mutant));
  std::erase_if(mutants, [&](const Mutant& mutant) {
    if (mutant.kind == Kind::kBarrier || mutant.kind == Kind::kCheck) return false;
    const std::vector<std::string>& rivals = ranks[mutant.kind];
    const std::string own = rank(mutant);
    const auto is_ahead = [&](const std::string& other) { return other < own; };
    return static_cast<size_t>(std::count_if(rivals.begin(), rivals.end(), is_ahead)) >= most;
  });
  return mutants;
}

}  // namespace warpbook::grader
