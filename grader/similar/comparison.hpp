// How alike the answers to one exercise are. docs/copying.md has the method and its figures.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "fingerprint.hpp"

namespace warpbook::grader {

struct Specimen {
  enum class Origin { kClass, kEarlierYear, kReference };

  std::string owner;
  Origin origin = Origin::kClass;
  std::string code = {};
};

// Two specimens, of which the first is from the class.
struct Likeness {
  size_t first = 0;
  size_t second = 0;
  double similarity = 0;  // From 0 to 1.
};

class Comparison {
 public:
  // `given` is what every student was given: the skeleton and the hints.
  Comparison(const std::vector<Specimen>& specimens, const std::vector<std::string>& given);

  // Each answer of the class with the few specimens that are most like it, if they reach `least`.
  // The most alike come first.
  std::vector<Likeness> closest(double least) const;

  // For each line of `code`, from line 0: whether its statement is in the other specimen too, and
  // was not given.
  std::vector<bool> shared_lines(const std::string& code, size_t other) const;

 private:
  struct Print {
    Specimen::Origin origin;
    std::vector<Feature> features;
    uint64_t code_hash = 0;
    std::vector<Feature> comments;
    double weight = 0;
  };
  struct Holders {
    std::vector<size_t> prints;
    double weight = 1;
  };

  double with_reference(const Print& answer, const Print& reference) const;

  Fingerprinter fingerprinter_;
  std::vector<Print> prints_;
  std::unordered_map<Feature, Holders> holders_;
};

}  // namespace warpbook::grader
