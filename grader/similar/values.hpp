// A source file as the values that it computes, each an operation on other values. Names, types,
// casts, temporaries and small helper functions leave no trace in it. It is no compiler: it takes
// any text, and passes over what it does not understand.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compile/tokens.hpp"

namespace warpbook::grader {

inline constexpr size_t kNoValue = 0;

struct Value {
  std::string label;                  // An operator, a number, a name of the library's, or "var".
  std::vector<size_t> operands = {};  // A variable that changes has its first value here.
  size_t first_token = 0;             // Of the statement that has it.
  bool is_alias = false;              // It only stands for another value, and is nobody's operand.
};

// The tokens that `values_of` reads: no directive but #define, and no qualifier.
std::vector<Token> plain_tokens(std::string_view source);

std::vector<Value> values_of(std::span<const Token> tokens);

}  // namespace warpbook::grader
