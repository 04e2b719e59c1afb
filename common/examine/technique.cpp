#include "examine/technique.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "system/text.hpp"

namespace warpbook {
namespace {

double sum_of(const Counters& counters, const std::vector<std::string>& names) {
  double sum = 0;
  for (const std::string& name : names) {
    if (const auto found = counters.find(name); found != counters.end()) sum += found->second;
  }
  return sum;
}

void add(Counters& sums, const Counters& more) {
  for (const auto& [name, count] : more) sums[name] += count;
}

// The sample's calls that the budget covers, added up, with "call" and "element" as counters.
Activity gather(const Budget& budget, const Sample& sample) {
  Activity all;
  if ((sample.is_probe || !budget.case_name.empty()) && budget.case_name != sample.case_name)
    return all;
  for (const Call& call : sample.calls) {
    if (!budget.function.empty() && budget.function != call.function) continue;
    add(all.totals, call.activity.totals);
    if (budget.linked) add(all.totals, call.activity.linked);
    add(all.totals, {{"call", 1}, {"element", static_cast<double>(sample.n)}});
    for (const auto& [line, counters] : call.activity.lines) add(all.lines[line], counters);
  }
  return all;
}

// A misspelt counter would count as 0 for ever. A report that has a kernel lists them all.
void expect_known_counters(const Budget& budget, const Counters& totals) {
  if (!totals.contains("launches")) return;
  for (const auto* names : {&budget.counters, &budget.per}) {
    for (const std::string& name : *names) {
      if (!totals.contains(name)) throw std::logic_error("warpsim has no counter " + name);
    }
  }
}

// The line that goes furthest past the limit, or 0 if none does.
int worst_line(const Budget& budget, const Activity& activity, double limit, bool too_high) {
  int worst = 0;
  double worst_excess = 0;
  for (const auto& [line, counters] : activity.lines) {
    const double over = sum_of(counters, budget.counters) - limit * sum_of(counters, budget.per);
    const double excess = too_high ? over : -over;
    if (excess > worst_excess) {
      worst = line;
      worst_excess = excess;
    }
  }
  return worst;
}

std::string figure(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

// For a budget on global_load_sectors or global_store_sectors.
std::string describe_sectors(const Budget& budget, const Counters& counters,
                             const std::string& where) {
  const std::string& sectors = budget.counters.front();
  const double requests = sum_of(counters, {replace_all(sectors, "sectors", "requests")});
  const double ideal = sum_of(counters, {replace_all(sectors, "sectors", "ideal_sectors")});
  return fmt::format("{} sectors per request{}; {} would do",
                     figure(sum_of(counters, {sectors}) / requests), where,
                     figure(ideal / requests));
}

std::optional<LostMark> check_one(const Budget& budget, const Activity& activity) {
  const double count = sum_of(activity.totals, budget.counters);
  const double per = sum_of(activity.totals, budget.per);
  // Multiplied out, so that a ratio of nothing to nothing meets any budget.
  const bool too_high = budget.max && count > *budget.max * per;
  const bool too_low = budget.min && count < *budget.min * per;
  if (!too_high && !too_low) return std::nullopt;

  const double limit = too_high ? *budget.max : *budget.min;
  const int line = worst_line(budget, activity, limit, too_high);
  const std::string where = line == 0 ? "" : fmt::format(" at line {}", line);
  const Counters& there = line == 0 ? activity.totals : activity.lines.at(line);
  std::string text = replace_all(budget.say, "{value}", figure(count / per));
  text = replace_all(text, "{percent}", figure(100 * count / per) + "%");
  text = replace_all(text, "{limit}", figure(limit));
  text = replace_all(text, "{where}", where);
  return LostMark{budget.say,
                  replace_all(text, "{sectors}", describe_sectors(budget, there, where)), line};
}

}  // namespace

bool applies_to(const Budget& budget, const std::vector<Sample>& samples) {
  return std::any_of(samples.begin(), samples.end(),
                     [&](const Sample& sample) { return !gather(budget, sample).totals.empty(); });
}

std::optional<LostMark> check_budget(const Budget& budget, const std::vector<Sample>& samples) {
  if (!applies_to(budget, samples)) {
    throw std::logic_error("this budget applies to no call: " + budget.say);
  }
  for (const Sample& sample : samples) {
    const Activity activity = gather(budget, sample);
    if (activity.totals.empty()) continue;
    expect_known_counters(budget, activity.totals);
    if (std::optional<LostMark> missed = check_one(budget, activity)) return missed;
  }
  return std::nullopt;
}

}  // namespace warpbook
