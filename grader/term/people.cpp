#include "people.hpp"

#include <algorithm>

#include "system/text.hpp"
#include "text/plain_text.hpp"

namespace warpbook::grader {
namespace {

std::vector<Student> students_of(const Record& record) {
  return record.members.empty() ? std::vector{record.student} : record.members;
}

bool differ(const std::string& first, const std::string& second) {
  return !first.empty() && !second.empty() && first != second;
}

}  // namespace

// Moodle gives a student a new id for each assignment, and numbers groups apart from students.
std::string identity_of(const Student& student) {
  if (student.platform == Platform::kCanvas) return "canvas " + student.id;
  return (student.platform == Platform::kMoodle ? "moodle " : "plain ") + student.id + " " +
         student.name;
}

std::string Person::canvas_id() const {
  for (const Student& alias : known_as) {
    if (alias.platform == Platform::kCanvas) return alias.id;
  }
  return is_on_roster ? known_as.front().id : "";
}

template <typename Test>
std::set<size_t> People::those(Test test) const {
  std::set<size_t> found;
  for (size_t i = 0; i < people_.size(); ++i) {
    if (test(people_[i])) found.insert(i);
  }
  return found;
}

People::People(const std::vector<Record>& records, const Roster& roster) {
  find_shared_names(records);
  for (const RosterRow& row : roster) enrol(row);
  for (size_t i = 0; i < records.size(); ++i) {
    owners_.push_back(find_owners(records[i], roster));
    for (const size_t owner : owners_.back()) people_[owner].records.push_back(i);
  }
  std::map<std::string, size_t> bearers;
  for (const Person& person : people_) ++bearers[person.student.name];
  for (Person& person : people_) {
    const Student& student = person.student;
    person.label = student.name;
    if (bearers[student.name] > 1)
      person.label += " (" + (student.email.empty() ? student.id : student.email) + ")";
  }
  for (size_t i = 0; i < records.size(); ++i) {
    labels_.push_back(owners_[i].size() == 1 ? people_[*owners_[i].begin()].label
                                             : records[i].student.name);
  }
}

std::set<size_t> People::called(const std::string& name) const {
  auto exactly = those([&](const Person& person) {
    return std::any_of(person.known_as.begin(), person.known_as.end(), [&](const Student& alias) {
      return alias.name == name || alias.id == name || alias.email == lower_case(name);
    });
  });
  if (!exactly.empty()) return exactly;
  return those([&](const Person& person) { return person.names.contains(bare_name(name)); });
}

std::set<size_t> People::in_team(const std::string& name) const {
  return those([&](const Person& person) { return person.teams.contains(bare_name(name)); });
}

// A name is shared if two students of one lab have it.
void People::find_shared_names(const std::vector<Record>& records) {
  std::map<std::string, std::vector<std::pair<const Record*, Student>>> by_lab_and_name;
  for (const Record& record : records) {
    for (const Student& student : students_of(record)) {
      auto& namesakes = by_lab_and_name[record.lab + "/" + bare_name(student.name)];
      for (const auto& [other_record, other] : namesakes) {
        const bool came_together =
            other_record->run == record.run && other_record->download == record.download;
        const bool is_other =
            came_together ? identity_of(other) != identity_of(student)
                          : other.platform == student.platform && differ(other.id, student.id);
        if (is_other) shared_names_.insert(bare_name(student.name));
      }
      namesakes.emplace_back(&record, student);
    }
  }
}

// A student may have several rows, for several clones.
void People::enrol(const RosterRow& row) {
  const Student& student = row.student;
  const auto same = those([&](const Person& person) {
    if (!student.id.empty()) return person.student.id == student.id;
    return person.student.email == student.email && person.student.name == student.name;
  });
  const size_t index = by_row_[&row] = same.empty() ? people_.size() : *same.begin();
  if (same.empty()) people_.push_back({.student = student, .is_on_roster = true});
  Person& person = people_[index];
  person.known_as.push_back(student);
  if (!row.clone.empty()) person.known_as.push_back({row.clone});
  person.names.insert(bare_name(student.name));
  if (const size_t comma = student.name.find(','); comma != std::string::npos) {
    person.names.insert(bare_name(student.name.substr(comma) + student.name.substr(0, comma)));
  }
  if (!row.team.empty()) person.teams.insert(bare_name(row.team));
}

std::set<size_t> People::find_owners(const Record& record, const Roster& roster) {
  std::set<size_t> owners;
  if (record.members.empty() && record.student.platform == Platform::kNone) {
    for (const RosterRow* row : rows_behind(record.student.name, roster))
      owners.insert(by_row_.at(row));
  }
  if (!owners.empty()) return owners;
  for (const Student& student : students_of(record)) owners.insert(find_or_add(student));
  return owners;
}

size_t People::find_or_add(const Student& student) {
  const auto is_other = [&](const Person& person) {
    return differ(person.student.email, student.email) ||
           (student.platform == Platform::kCanvas && differ(person.canvas_id(), student.id));
  };
  std::set<size_t> found = those([&](const Person& person) {
    return (student.platform == Platform::kCanvas && person.canvas_id() == student.id) ||
           (!student.email.empty() && person.student.email == student.email) ||
           (student.platform == Platform::kNone && !student.id.empty() && person.is_on_roster &&
            person.student.id == student.id);
  });
  const auto known = by_identity_.find(identity_of(student));
  if (found.empty() && known != by_identity_.end()) found = {known->second};
  bool is_namesake = false;
  if (found.empty()) {
    found = called(student.name);
    std::erase_if(found, [&](size_t person) { return is_other(people_[person]); });
    is_namesake =
        found.size() > 1 || (!found.empty() && shared_names_.contains(bare_name(student.name)));
  }
  if (found.empty() || is_namesake) {
    found = {people_.size()};
    people_.push_back({.student = student, .is_namesake = is_namesake});
  }
  add_alias(*found.begin(), student);
  return *found.begin();
}

void People::add_alias(size_t index, const Student& student) {
  Person& person = people_[index];
  by_identity_[identity_of(student)] = index;
  person.known_as.push_back(student);
  if (!bare_name(student.name).empty()) person.names.insert(bare_name(student.name));
  if (person.student.id.empty()) person.student.id = student.id;
  if (person.student.email.empty()) person.student.email = student.email;
}

}  // namespace warpbook::grader
