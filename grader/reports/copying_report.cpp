#include "copying_report.hpp"

#include <fmt/format.h>

#include "page.hpp"

namespace warpbook::grader {
namespace {

constexpr const char* kOnlyALead =
    "This is a lead for a person to look at. It is no proof, and it changes no mark.";

std::string similarity_text(const Lead& lead) {
  return fmt::format("{:.2f}", lead.similarity);
}

}  // namespace

Sheet similar_sheet(const std::vector<Lead>& leads) {
  Sheet sheet{{{"student", "other", "exercise", "similarity"}}};
  for (const Lead& lead : leads) {
    sheet.rows.push_back(
        {lead.student.owner, lead.other.owner, lead.exercise, similarity_text(lead)});
  }
  return sheet;
}

fs::path side_by_side_of(size_t index) {
  return fs::path("instructor/similar") / fmt::format("{}.html", index + 1);
}

std::string side_by_side(const Lead& lead) {
  std::string markup =
      html::head(fmt::format("{} and {}", lead.student.owner, lead.other.owner)) +
      html::element(
          "p",
          fmt::format("{}, with a similarity of {}. The coloured statements are in both, "
                      "apart from names and types, and are not from the skeleton or a hint. {}",
                      lead.exercise, similarity_text(lead), kOnlyALead));
  markup += "<div class=\"pair wide\">\n";
  for (const LeadSide* side : {&lead.student, &lead.other}) {
    markup += "<div>" + html::element("h4", side->owner) +
              html::listing(side->code, side->shared_lines) + "</div>\n";
  }
  return markup + "</div>\n<p>" + html::link("../../report.html", "Back to the class") + "</p>\n";
}

std::string leads_section(const std::vector<Lead>& leads, size_t most) {
  if (leads.empty()) return "";
  std::vector<std::string> rows;
  for (size_t i = 0; i < leads.size() && i < most; ++i) {
    const Lead& lead = leads[i];
    rows.push_back(html::cell(lead.student.owner) + html::cell(lead.other.owner) +
                   html::cell(lead.exercise) + "<td class=number>" + similarity_text(lead) +
                   "<td>" + html::link(side_by_side_of(i), "side by side"));
  }
  return html::section("Similar answers", {"Student", "Other", "Exercise", "#Similarity", ""},
                       rows) +
         html::element("p", fmt::format("{} similar.csv lists all {}.", kOnlyALead, leads.size()));
}

}  // namespace warpbook::grader
