// Which records are one person's. It is worked out again in every run, so that a roster which comes
// later still corrects it. Where a name may be either of two people's, it is neither's.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ledger.hpp"
#include "roster.hpp"

namespace warpbook::grader {

// Equal for two submissions that a platform gave the same owner.
std::string identity_of(const Student& student);

struct Person {
  Student student;         // As the gradebook shows them.
  std::string label = {};  // The name, with what tells it from a namesake's.
  bool is_on_roster = false;
  bool is_namesake = false;            // It may be another row's student.
  std::vector<Student> known_as = {};  // In the roster and in each download.
  std::set<std::string> names = {};    // As bare_name gives them.
  std::set<std::string> teams = {};    // The same.
  std::vector<size_t> records = {};

  // The id by which Canvas imports a mark, or nothing.
  std::string canvas_id() const;
};

class People {
 public:
  People(const std::vector<Record>& records, const Roster& roster);

  const std::vector<Person>& all() const { return people_; }
  const std::set<size_t>& owners_of(size_t record) const { return owners_.at(record); }

  // That of the record's student, or its team's name.
  const std::string& label_of(size_t record) const { return labels_.at(record); }

  // Those whom a name, an id or an email address stands for.
  std::set<size_t> called(const std::string& name) const;
  std::set<size_t> in_team(const std::string& name) const;  // On the roster.

 private:
  void find_shared_names(const std::vector<Record>& records);
  void enrol(const RosterRow& row);
  std::set<size_t> find_owners(const Record& record, const Roster& roster);
  size_t find_or_add(const Student& student);
  void add_alias(size_t person, const Student& student);
  template <typename Test>
  std::set<size_t> those(Test test) const;

  std::vector<Person> people_;
  std::vector<std::set<size_t>> owners_;  // By record, as is the next.
  std::vector<std::string> labels_;
  std::map<std::string, size_t> by_identity_;
  std::map<const RosterRow*, size_t> by_row_;
  std::set<std::string> shared_names_;
};

}  // namespace warpbook::grader
