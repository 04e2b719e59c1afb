// A term's students and their grades: the ledger, read under each lab's settings. It runs nothing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "grades.hpp"

namespace warpbook::grader {

// The roster and the settings that a ledger names.
Roster stored_roster(const Ledger& ledger, const TextStore& store);
Settings stored_settings(const StoredFile& file, const Syllabus& syllabus, const TextStore& store);

class Term {
 public:
  // An autograder sees one student of the class, and nobody marks written work there.
  enum class Place { kInstructor, kAutograder };

  // Refers to its arguments, and gives each student a folder in `ledger`. Results and entries may
  // change afterwards, but records may not be added. Throws InputError if the settings give a mark
  // to a student who is not in the class.
  Term(const Syllabus& syllabus, Ledger& ledger, const TextStore& store,
       Place place = Place::kInstructor);

  size_t size() const { return rows_.size(); }

  // The students come sorted by name. Work without a result needs review. Throws InputError if a
  // mark by hand is more than its item's points.
  StudentGrade grade(size_t index) const;

  // The name of the record's student, or its team's.
  const std::string& label_of(const Record& record) const;

  bool share_a_student(const Record& first, const Record& second) const;

  // What the instructor should check about the class, its settings and the entries.
  Warnings warnings() const;

 private:
  struct Standing {
    const Record* record = nullptr;
    const Record* team = nullptr;  // Of a member who was regraded alone.
    Lateness lateness = {};
    std::vector<std::string> doubts = {};
    std::map<std::string, double> by_hand = {};  // From the settings.
  };
  struct StudentRow {
    size_t person = 0;
    std::string folder = {};
    std::map<std::string, Standing> labs = {};
  };

  const std::set<size_t>& owners_of(const Record& record) const;
  void claim_folders();
  static bool may_have_written(const Record& record);
  void look_up(const std::string& name, const std::string& lab, const std::string& table,
               bool must_exist);
  void resolve_names(const std::string& lab);
  void settle(StudentRow& row);
  Standing standing_in(const std::string& lab, const Person& person) const;
  LabGrade grade_lab(const Lab& lab, const StudentRow& row) const;
  void add_questions(LabGrade& grade, const Record* team) const;
  void warn_of_class(const std::string& lab, Warnings& warnings) const;
  void warn_of_entries(const std::string& lab, Warnings& warnings) const;

  const Syllabus& syllabus_;
  Ledger& ledger_;
  const TextStore& store_;
  Place place_;
  Roster roster_;
  People people_;
  std::map<std::string, Settings> settings_;  // By lab.
  // By lab and name: the people behind each name in the settings.
  std::map<std::pair<std::string, std::string>, std::set<size_t>> named_;

  std::map<std::string, std::vector<std::string>> strangers_;  // By lab: those not on the roster.
  std::vector<StudentRow> rows_;
  bool has_weights_ = false;
};

}  // namespace warpbook::grader
