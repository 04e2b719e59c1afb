#include "system/toml_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

namespace warpbook {

struct TomlTable::Data {
  std::string file;
  std::shared_ptr<const toml::table> document;  // Owns `table`. Copies would lose line numbers.
  const toml::table* table;

  template <typename T>
  std::optional<T> value(const TomlTable& owner, const std::string& key,
                         const std::string& expected) const {
    const toml::node* node = table->get(key);
    if (node == nullptr) return std::nullopt;
    std::optional<T> found = std::is_same_v<T, double> ? node->value<T>() : node->value_exact<T>();
    if (!found) owner.reject(key, fmt::format("{} must be {}", key, expected));
    return found;
  }

  template <typename T>
  std::optional<T> bounded(const TomlTable& owner, const std::string& key, const char* kind,
                           T least, T most) const {
    const std::string expected = fmt::format("{} from {} to {}", kind, least, most);
    std::optional<T> found = value<T>(owner, key, expected);
    if (found && !(*found >= least && *found <= most)) {
      owner.reject(key, fmt::format("{} must be {}", key, expected));
    }
    return found;
  }

  const toml::array& list(const TomlTable& owner, const std::string& key, toml::node_type type,
                          const char* expected) const {
    static const toml::array empty;
    if (!table->contains(key)) return empty;
    const toml::array* found = table->get_as<toml::array>(key);
    if (found == nullptr || !(found->empty() || found->is_homogeneous(type))) {
      owner.reject(key, fmt::format("{} must be a list of {}", key, expected));
    }
    return *found;
  }

  TomlTable child(const toml::table* inner) const {
    return TomlTable(std::make_shared<Data>(Data{file, document, inner}));
  }
};

TomlTable TomlTable::read(const fs::path& file) {
  try {
    const auto document = std::make_shared<toml::table>(toml::parse(read_text(file)));
    return TomlTable(std::make_shared<Data>(Data{file, document, document.get()}));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names;
  for (const auto& entry : *data_->table) names.emplace_back(entry.first.str());
  return names;
}

void TomlTable::allow_only(const std::vector<std::string>& allowed) const {
  for (const std::string& key : keys()) {
    if (std::find(allowed.begin(), allowed.end(), key) != allowed.end()) continue;
    reject(key, fmt::format("\"{}\" is not one of: {}", key, fmt::join(allowed, ", ")));
  }
}

std::optional<std::string> TomlTable::text(const std::string& key) const {
  return data_->value<std::string>(*this, key, "text in quotes");
}

std::string TomlTable::required_text(const std::string& key) const {
  std::string found = text(key).value_or("");
  if (found.empty()) reject(key, key + " is missing or empty");
  return found;
}

std::optional<bool> TomlTable::flag(const std::string& key) const {
  return data_->value<bool>(*this, key, "true or false");
}

std::optional<double> TomlTable::number(const std::string& key, double least, double most) const {
  return data_->bounded(*this, key, "a number", least, most);
}

std::optional<int64_t> TomlTable::integer(const std::string& key, int64_t least,
                                          int64_t most) const {
  return data_->bounded(*this, key, "a whole number", least, most);
}

std::vector<std::string> TomlTable::texts(const std::string& key) const {
  if (const auto* lone = data_->table->get_as<std::string>(key)) return {lone->get()};
  std::vector<std::string> items;
  for (const toml::node& item : data_->list(*this, key, toml::node_type::string, "quoted texts")) {
    items.push_back(item.as_string()->get());
  }
  return items;
}

TomlTable TomlTable::table(const std::string& key) const {
  static const toml::table empty;
  const toml::node* node = data_->table->get(key);
  if (node != nullptr && !node->is_table()) reject(key, key + " must be a table");
  return data_->child(node != nullptr ? node->as_table() : &empty);
}

std::vector<TomlTable> TomlTable::tables(const std::string& key) const {
  std::vector<TomlTable> items;
  for (const toml::node& item : data_->list(*this, key, toml::node_type::table, "tables")) {
    items.push_back(data_->child(item.as_table()));
  }
  return items;
}

void TomlTable::reject(const std::string& key, const std::string& complaint) const {
  const toml::node* node = data_->table->get(key);
  const auto line = (node != nullptr ? node : data_->table)->source().begin.line;
  throw InputError(fmt::format("{}:{}: {}", data_->file, line, complaint));
}

}  // namespace warpbook
