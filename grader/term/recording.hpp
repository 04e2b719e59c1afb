// Enters what was handed in into the ledger: which labs a download is for, and what it replaces.
// Nothing that was marked before is dropped because a later download lacks it.
#pragma once

#include <string>
#include <vector>

#include "people.hpp"
#include "worksheet.hpp"

namespace warpbook::grader {

struct Delivery {
  std::vector<std::vector<Submission>> downloads = {};
  bool is_lone = false;                  // It is one student's submission, as for a regrade.
  std::vector<std::string> chosen = {};  // The labs that --lab names.
  std::vector<std::string> listed = {};  // Those that the settings list.
  std::string worksheet_id = {};
  std::string grade_column = {};
  bool has_roster = false;  // This run was given one.
  HandInTime time = {};     // Of a lone submission, if its platform tells.
};

class Recorder {
 public:
  // Refers to all of its arguments.
  Recorder(const Syllabus& syllabus, Ledger& ledger, const TextStore& store, Warnings& warnings)
      : syllabus_(syllabus), ledger_(ledger), store_(store), warnings_(warnings) {}

  // Returns the labs that this run is about, whose assignment is then the ledger's last. With no
  // download, they are the chosen or listed ones, or else those of the last assignment.
  std::vector<std::string> record(const Delivery& delivery);

  // Removes a student's or a team's records for these labs, or for all if none is given.
  void forget(const std::string& name, const std::vector<std::string>& labs);

 private:
  using Submissions = std::vector<Submission>;
  // When some labs are taken for part of an assignment that has more.
  enum class Part { kNever, kOfGradedLabs, kAlways };

  std::vector<std::string> add_downloads(const Delivery& delivery);
  std::vector<std::string> choose_labs(const Delivery& delivery);
  std::vector<std::string> labs_in(const Submissions& download, const Delivery& delivery);
  bool is_in_term(const std::string& lab) const;
  Assignment& assignment_for(const std::vector<std::string>& labs, Part part);
  void note_strays(const Submissions& download, const std::vector<std::string>& labs,
                   const Delivery& delivery);
  void add_worksheet(Assignment& assignment, const Delivery& delivery);
  void check_worksheet(const Delivery& delivery);
  std::vector<Student> known_members(const Record& record, const Roster& roster) const;
  void name_teams(const std::vector<std::string>& labs, const Delivery& delivery);
  void follow_teams();
  void recall_name(Record& record) const;
  void enter(std::vector<Record> incoming);
  void warn_of_newcomers(const People& people, size_t old_count);

  const Syllabus& syllabus_;
  Ledger& ledger_;
  const TextStore& store_;
  Warnings& warnings_;
};

// The assignment's worksheet, if it has one.
std::optional<MoodleWorksheet> stored_worksheet(const Assignment& assignment,
                                                const TextStore& store);

}  // namespace warpbook::grader
