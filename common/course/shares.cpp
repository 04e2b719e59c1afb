#include "course/shares.hpp"

#include <fmt/format.h>

#include <cmath>

#include "course/lab.hpp"

namespace warpbook {

Shares read_shares(const TomlTable& marks) {
  marks.allow_only({"correct", "safe", "technique", "partial_credit"});
  Shares shares;
  shares.correct = marks.number("correct", 0, 100).value_or(shares.correct);
  shares.safe = marks.number("safe", 0, 100).value_or(shares.safe);
  shares.technique = marks.number("technique", 0, 100).value_or(shares.technique);
  shares.partial_credit = marks.flag("partial_credit").value_or(shares.partial_credit);
  const double sum = shares.correct + shares.safe + shares.technique;
  if (std::abs(sum - 100) > 1e-6) {
    marks.reject("correct",
                 fmt::format("correct, safe and technique must add up to 100, but {:g} + {:g} + "
                             "{:g} is {:g}",
                             shares.correct, shares.safe, shares.technique, sum));
  }
  return shares;
}

std::string to_toml(const Shares& shares) {
  return fmt::format("[marks]\ncorrect = {}\nsafe = {}\ntechnique = {}\npartial_credit = {}\n",
                     shares.correct, shares.safe, shares.technique, shares.partial_credit);
}

Shares handout_shares() {
  const fs::path file = top_folder() / "marks.toml";
  return fs::exists(file) ? read_shares(TomlTable::read(file).table("marks")) : Shares{};
}

}  // namespace warpbook
