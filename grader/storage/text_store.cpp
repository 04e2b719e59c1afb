#include "text_store.hpp"

#include "system/text.hpp"

namespace warpbook::grader {

TextStore::TextStore(fs::path folder) : folder_(std::move(folder)) {
  fs::create_directories(folder_);
}

std::string TextStore::add(std::string_view text) const {
  for (std::string id = digest(text);; id = digest(id)) {
    if (!fs::exists(folder_ / id)) write_file(folder_ / id, text);
    if (read(id) == text) return id;
  }
}

std::string TextStore::read(const std::string& id) const {
  return read_text(folder_ / id);
}

}  // namespace warpbook::grader
