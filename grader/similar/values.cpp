#include "values.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

namespace warpbook::grader {
namespace {

using Words = std::set<std::string, std::less<>>;

const Words kQualifiers = {"const",      "constexpr",    "static",     "inline",
                           "extern",     "noexcept",     "mutable",    "typename",
                           "typedef",    "__restrict__", "__restrict", "__forceinline__",
                           "__inline__", "__noinline__", "__host__",   "__device__",
                           "__global__", "explicit",     "public",     "private"};
const Words kAttributes = {"__launch_bounds__", "__align__", "alignas", "__attribute__",
                           "static_assert"};
const Words kTypeWords = {"bool",  "char",   "double",   "float", "int",     "long",
                          "short", "signed", "unsigned", "void",  "volatile"};
const std::map<std::string, std::string, std::less<>> kSpellings = {
    {"and", "&&"}, {"or", "||"},     {"not", "!"},   {"->", "."},
    {"NULL", "0"}, {"nullptr", "0"}, {"false", "0"}, {"true", "1"}};
const std::map<std::string, int, std::less<>> kPrecedence = {
    {"||", 3},  {"&&", 4}, {"|", 5},  {"^", 6},  {"&", 7},  {"==", 8},
    {"!=", 8},  {"<", 9},  {">", 9},  {"<=", 9}, {">=", 9}, {"<<", 10},
    {">>", 10}, {"+", 11}, {"-", 11}, {"*", 12}, {"/", 12}, {"%", 12}};
const Words kBuiltIn = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
const Words kAssignments = {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
constexpr int kAssigning = 1;
constexpr int kChoosing = 2;
constexpr int kUnary = 13;
constexpr size_t kMostResults = 8;
constexpr int kDeepestNesting = 100;
constexpr size_t kLongestType = 40;  // In tokens.

bool is_type_word(const std::string& word) {
  return kTypeWords.contains(word) || word.ends_with("_t");
}

// Of a name that is used without a call, and that has not been declared so far.
bool is_library_name(const std::string& word) {
  const bool is_constant = word.size() > 1 && word[0] == 'k' && std::isupper(word[1]) != 0;
  return is_constant || word.starts_with("cuda") || kBuiltIn.contains(word) ||
         std::isupper(word[0]) != 0;
}

// NOLINTBEGIN(misc-no-recursion): kDeepestNesting limits it.
class ValueReader {
 public:
  explicit ValueReader(std::span<const Token> tokens) : tokens_(tokens) {}

  std::vector<Value> read() {
    while (at_ < tokens_.size()) statement();
    for (const size_t call : calls_) bind(call);
    for (const auto& [variable, definitions] : definitions_) {
      values_[variable].operands = {definitions.front()};
      values_[variable].is_alias = definitions.size() == 1 && values_[variable].label == "var";
    }
    for (Value& value : values_) {
      for (size_t& operand : value.operands) operand = value.is_alias ? operand : resolved(operand);
    }
    return std::move(values_);
  }

 private:
  struct Function {
    std::vector<size_t> parameters;
    std::vector<size_t> results;
    bool is_bound = false;
  };

  const std::string& peek(size_t ahead = 0) const {
    static const std::string end = ";";
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : end;
  }
  bool is_word(size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() && tokens_[at_ + ahead].is_word();
  }
  bool take(std::string_view text) {
    const bool is_there = at_ < tokens_.size() && peek() == text;
    at_ += is_there;
    return is_there;
  }
  size_t add(std::string label, std::vector<size_t> operands = {}) {
    values_.push_back({std::move(label), std::move(operands), start_});
    return values_.size() - 1;
  }
  size_t resolved(size_t value) const {
    for (int step = 0; step < kDeepestNesting && values_[value].is_alias; ++step)
      value = values_[value].operands[0];
    return value;
  }

  // The length of "<...>" if it can be a template's arguments, or 0.
  size_t template_length(size_t ahead) const {
    int depth = 0;
    for (size_t i = ahead; peek(ahead) == "<" && i < ahead + kLongestType; ++i) {
      const std::string& text = peek(i);
      if (text == ";" || text == "(" || text == ")" || text == "&&" || text == "||" ||
          text == "?" || text == "{")
        break;
      depth += text == "<" ? 1 : text == ">" ? -1 : text == ">>" ? -2 : 0;
      if (depth <= 0) return i + 1 - ahead;
    }
    return 0;
  }

  // The length of the type that a declaration here begins with, or 0.
  size_t type_length() const {
    size_t name = 0;
    for (size_t i = 0; i < kLongestType;) {
      if (is_word(i)) {
        name = i > 0 && peek(i - 1) != "::" ? i : 0;
        i += 1 + template_length(i + 1);
      } else if (i > 0 && (peek(i) == "::" || peek(i) == "*" || peek(i) == "&")) {
        ++i;
      } else {
        const bool may_be_product =
            name == 2 && !is_word(1) && !is_type_word(peek()) && !std::isupper(peek()[0]);
        return name + 1 == i && (!may_be_product || peek(i) == "=") ? name : 0;
      }
    }
    return 0;
  }

  void statement() {
    const size_t before = start_ = at_;
    if (++depth_ > kDeepestNesting) {
      ++at_;
    } else if (take("{")) {
      scopes_.emplace_back();
      while (at_ < tokens_.size() && !take("}")) statement();
      scopes_.pop_back();
    } else if (peek(1) == "(" &&
               (peek() == "if" || peek() == "while" || peek() == "for" || peek() == "switch")) {
      guarded_statement();
    } else if (take("return")) {
      if (peek() != ";") functions_[function_].results.push_back(expression(kAssigning));
      take(";");
    } else if (take("define")) {
      macro();
    } else if (take("template")) {
      declare_names(template_length(0));
    } else if (peek() == "auto" && (peek(1) == "[" || peek(2) == "[")) {
      size_t length = 1;
      while (peek(length) != "]" && peek(length) != ";") ++length;
      const size_t first = values_.size();
      declare_names(length + 1);
      const size_t last = values_.size();
      const size_t whole = take("=") ? expression(kAssigning) : kNoValue;
      for (size_t part = first; part < last; ++part) definitions_[part] = {add(".", {whole})};
    } else if (peek() == "struct" || peek() == "class" || peek() == "enum" ||
               peek() == "namespace" || peek() == "using") {
      type_definition();
    } else if (!take(":") && !take("else") && !take("do") && !take("case") && !take("break") &&
               !take("continue") && !take("goto")) {
      simple_statement();
      take(";");
    }
    --depth_;
    at_ = std::min(std::max(at_, before + 1), tokens_.size());
  }

  // Those of a template's parameters, or of a structured binding.
  void declare_names(size_t length) {
    for (const size_t end = at_ + length; at_ < end; ++at_) {
      if (is_word() && !is_word(1)) scopes_.back()[peek()] = add("var");
    }
  }

  // A loop is the same whether it is written with for or with while.
  void guarded_statement() {
    const bool is_for = peek() == "for";
    at_ += 2;
    scopes_.emplace_back();
    simple_statement();
    if (take(";") || take(":")) simple_statement();
    if (is_for && take(";")) simple_statement();
    take(")");
    statement();
    if (take("else")) statement();
    scopes_.pop_back();
  }

  void type_definition() {
    const bool has_members = peek() == "struct" || peek() == "class";
    const bool is_enum = peek() == "enum";
    if (peek() == "using" && peek(2) == "=") own_types_.insert(peek(1));
    if (has_members && is_word(1) && peek(2) != "{" && peek(2) != ":") {
      ++at_;  // It only names a variable's type.
      return;
    }
    if (has_members || is_enum) own_types_.insert(peek(peek(1) == "class" ? 2 : 1));
    while (peek() != "{" && peek() != ";") ++at_;
    if (is_enum) {
      for (; peek() != ";"; ++at_) {
        if (is_word() && (peek(1) == "," || peek(1) == "=" || peek(1) == "}"))
          scopes_.back()[peek()] = add("enum");
      }
    } else if (take("{") && has_members) {
      const bool was_in_struct = std::exchange(is_in_struct_, true);
      while (at_ < tokens_.size() && !take("}")) statement();
      is_in_struct_ = was_in_struct;
      if (is_word()) own_types_.insert(peek());
    }
  }

  void macro() {
    const bool has_parameters = peek(1) == "(" && tokens_[at_].end == tokens_[at_ + 1].offset;
    if (has_parameters) return function(true);
    const size_t name = scopes_.front()[peek()] = add("var");
    ++at_;
    definitions_[name] = {expression(kAssigning)};
  }

  void function(bool is_macro) {
    const std::string outer = std::exchange(function_, peek());
    const bool was_in_struct = std::exchange(is_in_struct_, false);
    ++at_;
    scopes_.emplace_back();
    functions_[function_] = {parameters(), {}};
    if (is_macro) {
      functions_[function_].results = {expression(kAssigning)};
    } else {
      if (take(":") || take(".")) skip_to_body();
      statement();
    }
    scopes_.pop_back();
    function_ = outer;
    is_in_struct_ = was_in_struct;
  }

  // Past a constructor's initializers, or a trailing return type.
  void skip_to_body() {
    while (peek() != ";" && (peek() != "{" || (peek(2) == "}" && peek(3) != ";"))) ++at_;
  }

  std::vector<size_t> parameters() {
    std::vector<size_t> found;
    for (take("("); peek() != ";" && peek() != "{" && !take(")");) {
      const bool is_name =
          is_word() && (peek(1) == "," || peek(1) == ")" || peek(1) == "=" || peek(1) == "[");
      if (is_name) found.push_back(scopes_.back()[peek()] = add("var"));
      at_ += std::max<size_t>(1, template_length(0));
    }
    return found;
  }

  bool is_function_here() const {
    size_t ahead = 1;
    for (int depth = 0; peek(1) == "(" && peek(ahead) != ";" && (ahead == 1 || depth > 0);
         ++ahead) {
      depth += peek(ahead) == "(" ? 1 : peek(ahead) == ")" ? -1 : 0;
    }
    return ahead > 1 && (peek(ahead) == "{" || function_.empty());
  }

  void simple_statement() {
    if (peek() == ";" || peek() == ")") return;
    const size_t length = type_length();
    if (is_in_struct_ && own_types_.contains(peek()) && peek(1) == "(") return function(false);
    if (length == 0) {
      do {
        expression(kAssigning);
      } while (take(","));
      return;
    }
    const bool is_shared = peek() == "__shared__" || peek() == "__constant__";
    const std::string type = own_types_.contains(peek()) || is_shared ? "" : peek();
    at_ += length;
    start_ = at_;
    if (is_in_struct_) members_.insert(peek());
    if (is_function_here()) return function(false);
    do {
      while (take("*") || take("&")) {
      }
      if (!is_word()) break;
      if (is_in_struct_) members_.insert(peek());
      const std::string& name = tokens_[at_++].text;
      const size_t value = add(is_shared ? "shared" : "var");
      while (take("[")) definitions_[value].push_back(add("array", list("]")));
      if (take("=")) {
        definitions_[value].push_back(expression(kAssigning));
      } else if (peek() == "(" || peek() == "{") {
        const std::vector<size_t> arguments = list(tokens_[at_++].text == "(" ? ")" : "}");
        definitions_[value].push_back(arguments.size() == 1 ? arguments[0] : add(type, arguments));
      }
      scopes_.back()[name] = value;
    } while (take(","));
  }

  std::vector<size_t> list(std::string_view closing) {
    std::vector<size_t> items;
    while (peek() != ";" && !take(closing)) {
      const size_t before = at_;
      items.push_back(expression(kAssigning));
      if (!take(",") && at_ == before) ++at_;
    }
    return items;
  }

  size_t assign(size_t target, size_t value) {
    const Value& place = values_[target];
    if (place.label != "var") return add("store", {target, value});
    definitions_[target].push_back(value);
    return add("=", {target, value});
  }

  // A test is the same as its opposite, since swapping the branches turns one into the other.
  size_t binary(const std::string& sign, size_t left, size_t right) {
    if (sign == ">" || sign == "<=") return add("<", {right, left});
    if (sign == ">=") return add("<", {left, right});
    if (sign == "||" || sign == "&&") return add("&&", {left, right});
    if (sign == "-") return add("+", {left, add("-", {right})});
    if (sign != "==" && sign != "!=") return add(sign, {left, right});
    if (values_[left].label == "0") return right;
    return values_[right].label == "0" ? left : add("==", {left, right});
  }

  size_t expression(int least) {
    if (depth_ > kDeepestNesting) return kNoValue;
    ++depth_;
    size_t left = with_suffixes(operand());
    for (;;) {
      const std::string& sign = peek();
      if (const auto found = kPrecedence.find(sign);
          found != kPrecedence.end() && found->second >= least) {
        ++at_;
        left = binary(sign, left, expression(found->second + 1));
      } else if (least <= kChoosing && take("?")) {
        const size_t chosen = expression(kAssigning);
        take(":");
        left = add("?", {left, chosen, expression(kChoosing)});
      } else if (least <= kAssigning && kAssignments.contains(sign)) {
        ++at_;
        const size_t right = expression(kAssigning);
        left = assign(left,
                      sign == "=" ? right : binary(sign.substr(0, sign.size() - 1), left, right));
      } else {
        --depth_;
        return left;
      }
    }
  }

  size_t stepped(size_t target, const std::string& sign) {
    assign(target, binary(sign.substr(1), target, add("1")));
    return target;
  }

  bool takes_cast() {
    size_t length = 1;
    bool has_type = false;
    for (;
         length < kLongestType && (is_word(length) || peek(length) == "*" || peek(length) == "::");
         ++length) {
      has_type |= is_type_word(peek(length)) || own_types_.contains(peek(length));
      if (peek(length) == "sizeof") return false;
    }
    if (peek() != "(" || peek(length) != ")" || (!has_type && peek(length - 1) != "*"))
      return false;
    at_ += length + 1;
    return true;
  }

  size_t operand() {
    const std::string& text = peek();
    if (takes_cast() || take("!") || take("+") || take("*")) return expression(kUnary);
    if (text == "~" && (peek(1) == "0" || peek(1) == "0u" || peek(1) == "0U")) {
      at_ += 2;
      return add(std::to_string(double{~0U}));
    }
    if (take("-") || take("~")) return add(text, {expression(kUnary)});
    if (take("++") || take("--")) return stepped(expression(kUnary), text);
    if (take("&")) {
      const size_t place = expression(kUnary);
      if (values_[place].label == "[]") values_[place].label = "+";
      return place;
    }
    if (take("(") || take("{")) {
      const std::vector<size_t> items = list(text == "(" ? ")" : "}");
      return items.size() == 1 ? items[0] : add("", items);
    }
    if (take("[")) return lambda();
    if (is_word()) return named();
    if (at_ >= tokens_.size()) return kNoValue;
    if (tokens_[at_].is_string()) {
      ++at_;
      return add("text");
    }
    if (std::isdigit(static_cast<unsigned char>(text[0])) == 0) return kNoValue;
    std::string digits = tokens_[at_++].text;
    std::erase(digits, '\'');
    const double number = std::strtod(digits.c_str(), nullptr);
    return add(number == 0 ? "0" : number == 1 ? "1" : std::to_string(number));
  }

  size_t lambda() {
    list("]");
    const std::string outer = std::exchange(function_, "lambda");
    scopes_.emplace_back();
    if (peek() == "(") parameters();
    while (peek() != "{" && peek() != ";") ++at_;
    statement();
    scopes_.pop_back();
    function_ = outer;
    return add("lambda");
  }

  size_t named() {
    while ((peek(1) == "::" && is_word(2)) || (is_type_word(peek()) && is_word(1)))
      at_ += peek(1) == "::" ? 2 : 1;
    const std::string& name = tokens_[at_++].text;
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return found->second;
    }
    const size_t length = template_length(0);
    if (functions_.contains(name) || peek(length) == "(" || peek(length) == "<<<" ||
        peek(length) == "::" || peek(length) == "{")
      at_ += length;
    if (is_type_word(name) || name.ends_with("_cast"))
      return peek() == "(" || peek() == "{" ? operand() : add("type");
    if (take("<<<")) add("launch", list(">>>"));
    if (own_types_.contains(name)) return add("type");
    if (!take("(")) return add(is_library_name(name) ? name : "var");
    calls_.push_back(add(name, list(")")));
    return calls_.back();
  }

  size_t with_suffixes(size_t value) {
    for (;;) {
      const std::string& text = peek();
      if (take("[")) {
        std::vector<size_t> operands = list("]");
        operands.insert(operands.begin(), value);
        value = add("[]", operands);
      } else if ((text == "." || text == "::") && is_word(1)) {
        value = add(members_.contains(peek(1)) && !kBuiltIn.contains(values_[value].label)
                        ? "."
                        : "." + peek(1),
                    {value});
        at_ += 2;
      } else if (value != kNoValue && take("(")) {
        std::vector<size_t> operands = list(")");
        operands.insert(operands.begin(), value);
        value = add("()", operands);
      } else if (take("++") || take("--")) {
        stepped(value, text);
      } else {
        return value;
      }
    }
  }

  // A call of the author's own function gives it its arguments, and stands for its only result.
  void bind(size_t call) {
    const auto found = functions_.find(values_[call].label);
    if (found == functions_.end()) return;
    Function& called = found->second;
    Value& value = values_[call];
    for (size_t i = 0;
         !called.is_bound && i < std::min(called.parameters.size(), value.operands.size()); ++i) {
      std::vector<size_t>& definitions = definitions_[called.parameters[i]];
      definitions.insert(definitions.begin(), value.operands[i]);
    }
    called.is_bound = true;
    value.label = "call";
    value.operands.assign(called.results.begin(),
                          called.results.begin() + std::min(called.results.size(), kMostResults));
    value.is_alias = called.results.size() == 1;
  }

  std::span<const Token> tokens_;
  size_t at_ = 0;
  size_t start_ = 0;
  int depth_ = 0;
  bool is_in_struct_ = false;
  std::string function_;
  std::vector<Value> values_ = {Value{""}};
  std::vector<std::map<std::string, size_t>> scopes_ = {{}};
  std::map<size_t, std::vector<size_t>> definitions_;  // By variable.
  std::map<std::string, Function> functions_;
  std::vector<size_t> calls_;
  Words own_types_;
  Words members_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Token> plain_tokens(std::string_view source) {
  const std::vector<Token> all = tokens_of(source);
  std::vector<Token> kept;
  bool is_macro = false;
  for (size_t i = 0; i < all.size(); ++i) {
    Token token = all[i];
    if (is_macro && (token.starts_directive || !token.is_in_directive)) {
      kept.push_back({.text = ";", .line = all[i - 1].line});
      is_macro = false;
    }
    if (token.starts_directive)
      is_macro = i + 1 < all.size() && all[i + 1].text == "define" && all[i + 1].is_in_directive;
    if (token.starts_directive || (token.is_in_directive && !is_macro) ||
        kQualifiers.contains(token.text))
      continue;
    if (token.text == "[" && i + 4 < all.size() && all[i + 1].text == "[" &&
        all[i + 3].text == "]") {
      i += 4;  // Such as [[nodiscard]].
      continue;
    }
    if (token.is_word() && i + 1 < all.size() && all[i + 1].text == "::") {
      ++i;
      continue;
    }
    if (kAttributes.contains(token.text)) {
      for (int depth = 0; i + 1 < all.size() && (depth > 0 || all[i].text != ")");) {
        ++i;
        depth += all[i].text == "(" ? 1 : all[i].text == ")" ? -1 : 0;
      }
      continue;
    }
    if (const auto other = kSpellings.find(token.text); other != kSpellings.end())
      token.text = other->second;
    kept.push_back(std::move(token));
  }
  return kept;
}

std::vector<Value> values_of(std::span<const Token> tokens) {
  return ValueReader(tokens).read();
}

}  // namespace warpbook::grader
