#include "questions.hpp"

#include <algorithm>
#include <regex>

#include "compile/own_files.hpp"
#include "plain_text.hpp"
#include "system/text.hpp"

namespace warpbook::grader {
namespace {

// std::regex recurses for each letter, so it sees only a line's beginning.
constexpr size_t kLabelBytes = 40;

struct Label {
  int number = 0;
  size_t length = 0;
};

Label label_of(const std::string& line, const std::regex& form) {
  const std::string start = line.substr(0, kLabelBytes);
  std::smatch part;
  if (!std::regex_search(start, part, form, std::regex_constants::match_continuous)) return {};
  return {std::stoi(part[1]), static_cast<size_t>(part.length())};
}

// Headings such as "## Question 3" and "Q3:" where there are any, and otherwise a list: "3." or
// "**3. Title.**". A list must ascend, which tells it from a list inside an answer.
NumberedTexts split_numbered(const std::vector<std::string>& lines) {
  static const std::regex heading(
      R"((?:#+ *(?:question|answer|q)?|\**(?:question|q)) *(\d\d?)(?:[.:)*]+ *| *$))",
      std::regex::icase);
  static const std::regex item(R"((?:\*\*)?(\d\d?)[.):](?:\*\*)?(?: +|$))");
  const bool has_headings = std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    return label_of(line, heading).number > 0;
  });
  NumberedTexts texts;
  int current = 0;
  for (const std::string& line : lines) {
    const Label label = label_of(line, has_headings ? heading : item);
    const bool starts = label.number > (has_headings ? 0 : current);
    if (starts) current = label.number;
    const bool is_bold = starts && line.starts_with("**") && holds(line.substr(label.length), "**");
    texts[current] += (is_bold ? "**" : "") + line.substr(starts ? label.length : 0) + "\n";
  }
  for (auto& entry : texts) entry.second = trimmed(replace_all(entry.second, "\n   ", "\n"));
  std::erase_if(texts, [](const auto& entry) { return entry.second.empty(); });
  return texts;
}

}  // namespace

NumberedTexts questions_of(const fs::path& root, const std::string& lab) {
  const auto lines = lines_of(as_utf8(text_if_readable(root / "labs" / lab / "README.md")));
  const auto first = std::find(lines.begin(), lines.end(), "## Questions");
  if (first == lines.end()) return {};
  const auto last = std::find_if(first + 1, lines.end(),
                                 [](const std::string& line) { return line.starts_with("## "); });
  NumberedTexts questions = split_numbered({first + 1, last});
  questions.erase(0);
  return questions;
}

NumberedTexts model_answers_of(const fs::path& root, const std::string& lab) {
  // A page wraps its own lines, but not those of a list, a table or code.
  static const std::regex wrapping(R"(([^\n|])\n(?![-\n| ]))");
  NumberedTexts answers =
      split_numbered(lines_of(as_utf8(text_if_readable(root / "solutions" / lab / "ANSWERS.md"))));
  for (auto& [number, text] : answers) {
    if (!holds(text, "```")) text = std::regex_replace(text, wrapping, "$1 ");
  }
  return answers;
}

NumberedTexts written_answers_in(const std::string& text, const NumberedTexts& questions) {
  std::string asked;
  for (const auto& question : questions) asked += bare_name(question.second);
  std::vector<std::string> lines = lines_of(text);
  std::erase_if(lines, [&](const std::string& line) {
    const bool is_title = line.starts_with("# ") && holds(lower_case(line), "answers");
    const bool is_comment = line.starts_with("<!--") && line.ends_with("-->");
    return is_title || is_comment || (line.starts_with('>') && holds(asked, bare_name(line)));
  });
  NumberedTexts answers;
  for (const auto& [number, answer] : split_numbered(lines)) {
    // What answers no question is still shown to the instructor.
    std::string& kept = answers[questions.contains(number) ? number : 0];
    kept += (kept.empty() ? "" : "\n\n") + answer;
  }
  return answers;
}

std::string question_name(const std::string& lab, int number) {
  return lab + "/question-" + std::to_string(number);
}

}  // namespace warpbook::grader
