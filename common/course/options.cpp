#include "course/options.hpp"

#include "system/process.hpp"

namespace warpbook {

std::string Options::whose() const {
  const std::string reference = tuned ? " TUNED=1" : solution ? " SOLUTION=1" : "";
  return linked == Linked::kOwn ? reference + " OWN=1" : reference;
}

Options options_from_environment() {
  const auto is_on = [](const std::string& name) {
    const std::string value = environment_variable(name.c_str());
    if (!value.empty() && value != "0" && value != "1") {
      throw InputError(name + " is '" + value + "', but must be 1 or 0");
    }
    return value == "1";
  };
  Options options;
  options.backend = choose_backend(environment_variable("BACKEND"));
  options.tuned = is_on("TUNED");
  options.solution = is_on("SOLUTION") || options.tuned;
  if (is_on("OWN")) options.linked = Linked::kOwn;
  return options;
}

}  // namespace warpbook
