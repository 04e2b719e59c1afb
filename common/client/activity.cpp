#include "client/activity.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "system/files.hpp"
#include "system/text.hpp"

namespace warpbook {
namespace {

void add_numbers(Counters& sums, const nlohmann::json& object) {
  for (const auto& item : object.items()) {
    if (item.value().is_number()) sums[item.key()] += item.value().get<double>();
  }
}

// Linked code that is sound by itself goes wrong when it is given too little room, or unset data.
// So the finding stands, but it must say where to look.
void blame_the_call(Finding& finding) {
  const fs::path file = finding.file;
  const fs::path folder = file.parent_path();
  const fs::path lab = folder.filename() == "tuned" ? folder.parent_path() : folder;
  finding.linked_file = file.lexically_relative(lab.parent_path());
  finding.text =
      indented(replace_all(finding.text, finding.file, finding.linked_file), 0) +
      "Your code calls that file. Check the pointers, the sizes and the stream that you pass.";
}

}  // namespace

Activity parse_activity(std::string report, const std::string& source,
                        const std::vector<std::string>& linked) {
  const auto is_in_linked_file = [&](const nlohmann::json& place) {
    const std::string file = place.value("file", "");
    return std::any_of(linked.begin(), linked.end(), [&](const std::string& part) {
      return file.find(part) != std::string::npos;
    });
  };
  const nlohmann::json json = nlohmann::json::parse(report);
  const std::string folder = fs::path(source).parent_path().string() + "/";
  Activity activity;
  for (const nlohmann::json& finding : json.at("findings")) {
    activity.findings.push_back({finding.at("kind"), finding.value("file", ""),
                                 finding.value("line", 0),
                                 replace_all(finding.at("text").get<std::string>(), folder, "")});
    if (is_in_linked_file(finding)) blame_the_call(activity.findings.back());
  }
  add_numbers(activity.totals, json.at("host"));
  for (const nlohmann::json& kernel : json.at("kernels")) {
    const nlohmann::json& lines = kernel.at("lines");
    const bool is_linked = std::any_of(lines.begin(), lines.end(), is_in_linked_file);
    add_numbers(is_linked ? activity.linked : activity.totals, kernel);
    for (const nlohmann::json& line : lines) {
      if (line.at("file") == source) add_numbers(activity.lines[line.at("line")], line);
    }
  }
  if (const auto probe = json.find("probe"); probe != json.end()) {
    activity.probe = {probe->at("reached"), probe->at("gave_up"), probe->at("furthest")};
  }
  activity.report = std::move(report);
  return activity;
}

}  // namespace warpbook
