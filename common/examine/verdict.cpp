#include "examine/verdict.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "system/text.hpp"

namespace warpbook {

NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::kNeedsReview, "needs-review"},
                                      {Status::kNotStarted, "not-started"},
                                      {Status::kPassed, "passed"},
                                      {Status::kFailed, "failed"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parts, correct, safe, technique)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Credit, correct, safe, technique)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LostMark, cause, text, line, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PeerTiming, name, milliseconds)

namespace {

constexpr std::array<std::pair<const char*, double Timing::*>, 8> kTimingFigures{
    {{"n", &Timing::n},
     {"bytes", &Timing::bytes},
     {"milliseconds", &Timing::milliseconds},
     {"spread", &Timing::spread},
     {"openmp_milliseconds", &Timing::openmp_milliseconds},
     {"copy_milliseconds", &Timing::copy_milliseconds},
     {"upload_milliseconds", &Timing::upload_milliseconds},
     {"download_milliseconds", &Timing::download_milliseconds}}};

}  // namespace

Credit Verdict::credit(const Shares& shares) const {
  const Credit some = shares.partial_credit ? partial : Credit{};
  return {parts.correct ? 1 : some.correct, parts.safe ? 1 : some.safe,
          parts.technique ? 1 : some.technique};
}

double Verdict::share(const Shares& shares) const {
  const Credit earned = credit(shares);
  return (shares.correct * earned.correct + shares.safe * earned.safe +
          shares.technique * earned.technique) /
         100;
}

LostMark lost_mark(const std::string& failure) {
  std::istringstream words{std::string(first_line(failure))};
  std::string cause;
  for (std::string word; words >> word;) {
    if (word.find_first_of("0123456789") == std::string::npos) cause += word + " ";
  }
  return {cause, failure};
}

Verdict not_started(const std::string& why) {
  Verdict verdict;
  verdict.status = Status::kNotStarted;
  verdict.summary = first_line(why);
  if (verdict.summary != why) verdict.feedback = indented(why, 0);
  return verdict;
}

Verdict needs_review(const std::string& summary, const std::string& details) {
  Verdict verdict;
  verdict.status = Status::kNeedsReview;
  verdict.summary = summary;
  verdict.feedback = details;
  return verdict;
}

void to_json(nlohmann::json& json, const Timing& timing) {
  json = {{"label", timing.label}, {"peers", timing.peers}};
  for (const auto& [name, figure] : kTimingFigures) json[name] = timing.*figure;
  if (timing.operations > 0) json["operations"] = timing.operations;
}

void from_json(const nlohmann::json& json, Timing& timing) {
  json.at("label").get_to(timing.label);
  json.at("peers").get_to(timing.peers);
  for (const auto& [name, figure] : kTimingFigures) json.at(name).get_to(timing.*figure);
  timing.operations = json.value("operations", 0.0);
}

void to_json(nlohmann::json& json, const Verdict& verdict) {
  json = {{"status", verdict.status},         {"parts", verdict.parts},
          {"share", verdict.share()},         {"summary", verdict.summary},
          {"notes", verdict.notes},           {"timings", verdict.timings},
          {"feedback", verdict.feedback},     {"partial", verdict.partial},
          {"is_lasting", verdict.is_lasting}, {"losses", verdict.losses}};
}

void from_json(const nlohmann::json& json, Verdict& verdict) {
  json.at("status").get_to(verdict.status);
  json.at("parts").get_to(verdict.parts);
  json.at("summary").get_to(verdict.summary);
  json.at("feedback").get_to(verdict.feedback);
  json.at("notes").get_to(verdict.notes);
  json.at("timings").get_to(verdict.timings);
  verdict.partial = json.value("partial", Credit{});
  verdict.is_lasting = json.value("is_lasting", false);
  verdict.losses = json.value("losses", std::vector<LostMark>{});
}

std::string to_json_text(const Verdict& verdict) {
  return nlohmann::json(verdict).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json_text(const std::vector<Measurement>& measurements) {
  nlohmann::json rows = nlohmann::json::array();
  for (const Measurement& each : measurements) {
    rows.emplace_back(Timing(each))
        .update({{"lab", each.lab}, {"exercise", each.exercise}, {"full_size", each.full_size}});
    if (!each.version.empty()) rows.back()["version"] = each.version;
  }
  return rows.dump();
}

std::vector<Measurement> to_measurements(const nlohmann::json& json) {
  std::vector<Measurement> all;
  for (const nlohmann::json& row : json) {
    all.push_back({row.get<Timing>(), row.at("lab"), row.at("exercise"), row.at("full_size"),
                   row.value("version", "")});
  }
  return all;
}

}  // namespace warpbook
