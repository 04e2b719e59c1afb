// Whose an entry of a Canvas or Moodle download is.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpbook::grader {

enum class Platform { kNone, kCanvas, kMoodle };

// Or a team, until a worksheet or a roster says who is in it.
struct Student {
  std::string name;
  Platform platform = Platform::kNone;
  std::string id = {};  // Canvas's user id, or Moodle's id of a participant or a group.
  bool late = false;    // As Canvas says.
  std::string email = {};
  std::string doubt = {};  // A sentence, if the work may be somebody else's.
};

struct OwnedName {
  Student student;
  std::string own_name;  // What the student called the file. Empty for Moodle's folders.
};

bool is_platform_name(const std::string& name);

// Takes apart the names of a download's entries. Nothing for a name that no platform gave.
//
// A Canvas name may be read in several ways: "team_1_103_9003_a.cu" is from user 103, and
// "ann_11_903_2026_a.cu" from user 11. The other names and `known_ids` decide between them.
std::vector<std::optional<OwnedName>> read_platform_names(const std::vector<std::string>& names,
                                                          const std::set<std::string>& known_ids);

}  // namespace warpbook::grader
