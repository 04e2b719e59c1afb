// What can be told from a file's name: what kind of file it is, and which lab it is for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpbook::grader {

// A source file's name without its extensions and the suffix that a resubmission or a second
// download gains: "3_Tree-1.cu", "3_Tree (2).CU" and "3_Tree.cu.txt" all give "3_Tree".
// Nothing for a name that is not a CUDA source file's.
std::optional<std::string> source_stem(const std::string& name);

bool is_header(const std::string& name);

// Such as "answers.md" or "Lab 2 Answers (1).txt".
bool is_answers_file(const std::string& name);

// Whether it is a program, a script, a log or the like, which holds no answer.
bool is_build_product(const std::string& name);

// A file's name in lower case, and without what a platform or a browser adds: "My-1.cuh" is
// "my.cuh".
std::string as_written(const std::string& name);

// "alice.tar.gz" and "alice.tar (1).gz" give "alice". Any other name stays as it is.
std::string without_archive_suffix(const std::string& name);
bool is_archive(const std::string& name);

// Whether a folder's name points to `lab`. For "03-cnat": "03-cnat", "cnat", "lab3", "Lab 03-CNAT".
bool names_lab(std::string_view folder, std::string_view lab);

// Whether an entry was left by an operating system or a tool: ".git", "._3_tree.cu", "__MACOSX".
// Not every hidden name is, since a student's name may start with a dot.
bool is_litter(std::string_view name);

// Whether it is hidden, or a copy that an editor or `make restore` made.
bool is_backup(std::string_view name);

}  // namespace warpbook::grader
