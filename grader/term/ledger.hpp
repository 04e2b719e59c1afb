// All that a results folder remembers of its term. Every file in the folder is written from this
// and from the texts that it names by id. A run saves it once, in one step, so a run that is killed
// leaves the term as it was.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "intake/answers.hpp"

namespace warpbook::grader {

using Warnings = std::vector<std::string>;

// One exercise of a record. Its result stays until it is handed in again, even if the workbook
// changes meanwhile.
struct Work {
  Answer answer;
  std::string result_id = {};
  bool is_settled = false;
  bool is_kept = false;  // It is from an earlier submission, as the latest one lacks it.
  // The first release's folders tell the share of the points that was earned, but not by which
  // file.
  bool is_carried = false;
  double carried_share = 0;
  bool is_teams = false;          // See TeamLink.
  std::string team_version = {};  // Of the team's file that this one was graded in place of.
};

// What the instructor wrote into marks.csv.
struct Entry {
  std::string points = {};
  std::string comment = {};
  bool is_carried = false;  // From the first release, and kept until the settings give this mark.
};

// A member who was regraded alone has the team's work wherever the regrade has none. That is copied
// again in every run, since the team and its work may change.
struct TeamLink {
  bool is_set = false;
  std::string key = {};  // Of the team's record.
  bool has_its_written = false;
  bool has_its_doubt = false;
};

// What one student or team handed in for one lab.
struct Record {
  std::string lab;
  Student student;
  std::vector<Student> members = {};  // Of a team, as they were when it handed in.
  TeamLink team = {};
  std::string key = {};  // Of its rows in marks.csv.
  int run = 0;
  int changed_in = 0;                      // The last run that brought other files.
  int download = 0;                        // Within that run.
  bool is_regrade = false;                 // It was given to the grader alone.
  std::vector<std::string> versions = {};  // A digest of its files in each download of the class.

  std::map<std::string, Work> work = {};  // By an exercise's full name.
  std::string written_id = {};
  std::string doubt = {};  // If set, every exercise without a file of its own needs review.
  std::vector<std::string> notes = {};
  std::vector<std::string> unmarked_files = {};
  std::string unmarked_digest = {};
  HandInTime time = {};
  std::map<std::string, Entry> entries = {};  // By an item's full name.

  bool has_work() const;
};

// Labs that have one mark on the platform.
struct Assignment {
  std::vector<std::string> labs;
  std::string name = {};
  std::string worksheet_id = {};
  std::string grade_column = {};
};

struct StoredFile {
  std::string path = {};
  std::string id = {};  // Empty if there is none.
};

struct TermLab {
  StoredFile settings = {};
  uint32_t seed = 0;
  bool has_deadline = false;
  bool is_stray = false;  // Nobody chose it, and few students worked on it.
};

struct EarlierAnswer {
  std::string student;
  std::string exercise;
  std::string source_id;
  std::string headers_id;
};

struct Change {
  int run = 0;
  std::string student;
  std::string item;
  std::string before;
  std::string after;
};

// An item as the instructor could see it.
struct Sight {
  std::string automatic;
  std::string work_id;  // Empty if it is not known.

  bool operator==(const Sight&) const = default;
};

struct HandBasis {
  std::string entry;  // The points and the comment by hand, or empty if there are none.
  Sight when_given;
  Sight last_run;
};

template <typename Value>
using ByFolderAndItem = std::map<std::string, std::map<std::string, Value>>;

struct Ledger {
  int run = 0;
  int earlier_run = 0;  // The one that undoing this goes back to.
  std::map<std::string, TermLab> labs;
  std::vector<Assignment> assignments;  // The one that was graded last is at the end.
  std::vector<Record> records;          // A student's later record for a lab hides an earlier one.
  StoredFile settings;                  // The last that were given.
  StoredFile roster;
  std::vector<EarlierAnswer> earlier;

  std::map<std::string, std::string> folders;  // By a student's identity.
  ByFolderAndItem<std::string> published;
  ByFolderAndItem<HandBasis> hand_bases;
  std::vector<Change> changes;
  std::map<std::string, std::map<std::string, Entry>> spare_entries;  // By a removed record's key.
  std::set<std::string> merged_sheets;  // Ids of those that --marks gave.
};

// `state` is the results folder's hidden one.
bool has_ledger(const fs::path& state);
Ledger read_ledger(const fs::path& state);
void write_ledger(const fs::path& state, const Ledger& ledger);

// The term as it was one run before `ledger`, but with all that the instructor has entered since.
Ledger undone(const fs::path& state, const Ledger& ledger);

}  // namespace warpbook::grader
