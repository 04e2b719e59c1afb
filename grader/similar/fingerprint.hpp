// The features by which two source files are compared. Each is a hash of one value with those that
// it is computed from, up to two steps back. So the order of statements and of operands is lost.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpbook::grader {

using Feature = uint64_t;

struct Statement {
  int first_line = 0;
  int last_line = 0;
  std::vector<Feature> features = {};
};

class Fingerprinter {
 public:
  // The statements of these texts are passed over, under whatever names they come back.
  explicit Fingerprinter(const std::vector<std::string>& given);

  std::vector<Statement> statements_of(std::string_view source) const;

  // Sorted, and each once.
  std::vector<Feature> features_of(std::string_view source) const;

 private:
  std::string given_shapes_;
  std::vector<Feature> given_features_;
};

// Equal for two texts that differ only in comments and layout.
uint64_t hash_of_code(std::string_view source);

}  // namespace warpbook::grader
