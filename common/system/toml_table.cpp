#include "system/toml_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <locale>
#include <sstream>
#include <toml.hpp>

#include "system/text.hpp"

namespace warpbook {
namespace {

// Ubuntu 22.04 and 24.04 package toml11 3, and newer systems 4.
#if TOML11_VERSION_MAJOR >= 4
size_t line_of(const toml::source_location& place) {
  return place.first_line_number();
}
size_t line_of(const toml::syntax_error& error) {
  // Of the places that an error points to, such as both uses of a key, the last is at fault.
  size_t line = 1;
  for (const auto& place : error.errors().at(0).locations()) {
    line = std::max(line, line_of(place.first));
  }
  return line;
}
#else
size_t line_of(const toml::source_location& place) {
  return place.line();
}
size_t line_of(const toml::syntax_error& error) {
  return line_of(error.location());
}
#endif

// The library's message starts "[error] toml::its_function: complaint", and then quotes the file.
std::string_view complaint_in(const toml::syntax_error& error) {
  const std::string_view line = first_line(error.what());
  const size_t colon = line.find(": ");
  return colon == std::string_view::npos ? line : line.substr(colon + 2);
}

// toml11 3.7 aborts on some text that is not UTF-8, and no version names that as the cause.
void require_utf8(const fs::path& file, const std::string& text) {
  const std::u8string bytes(text.begin(), text.end());
  const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const auto valid =
      text.begin() + decoder.length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size());
  if (valid == text.end()) return;
  throw InputError(fmt::format("{}:{}: this is not UTF-8 text. Save the file as UTF-8",
                               file.string(), 1 + std::count(text.begin(), valid, '\n')));
}

int64_t seconds_at(const toml::local_date& date, const toml::local_time& time) {
  using namespace std::chrono;
  const sys_days midnight = year(date.year) / (date.month + 1) / date.day;
  return (midnight + hours(time.hour) + minutes(time.minute) + seconds(time.second))
      .time_since_epoch()
      .count();
}

}  // namespace

struct TomlTable::Data {
  std::string file;
  std::shared_ptr<const toml::value> document;  // Owns `table`.
  const toml::value* table;

  const toml::value* find(const std::string& key) const {
    return table->contains(key) ? &table->at(key) : nullptr;
  }

  template <typename T>
  std::optional<T> value(const TomlTable& owner, const std::string& key, toml::value_t type,
                         const std::string& expected) const {
    const toml::value* found = find(key);
    if (found == nullptr) return std::nullopt;
    if constexpr (std::is_same_v<T, double>) {
      if (found->is_integer()) return static_cast<double>(found->as_integer());
    }
    if (found->type() != type) owner.reject(key, fmt::format("{} must be {}", key, expected));
    return toml::get<T>(*found);
  }

  template <typename T>
  std::optional<T> bounded(const TomlTable& owner, const std::string& key, toml::value_t type,
                           const char* kind, T least, T most) const {
    const std::string expected = fmt::format("{} from {} to {}", kind, least, most);
    std::optional<T> found = value<T>(owner, key, type, expected);
    if (found && !(*found >= least && *found <= most)) {
      owner.reject(key, fmt::format("{} must be {}", key, expected));
    }
    return found;
  }

  std::span<const toml::value> list(const TomlTable& owner, const std::string& key,
                                    toml::value_t type, const char* expected) const {
    const toml::value* found = find(key);
    if (found == nullptr) return {};
    const auto fits = [type](const toml::value& item) { return item.type() == type; };
    if (!found->is_array() || !std::ranges::all_of(found->as_array(), fits)) {
      owner.reject(key, fmt::format("{} must be a list of {}", key, expected));
    }
    return found->as_array();
  }

  TomlTable child(const toml::value* inner) const {
    return TomlTable(std::make_shared<Data>(Data{file, document, inner}));
  }
};

TomlTable TomlTable::read(const fs::path& file) {
  return parse(read_text(file), file);
}

TomlTable TomlTable::parse(std::string_view saved, const fs::path& file) {
  // toml11 would keep a CRLF inside a text of several lines.
  const std::string text = saved_text(saved);
  require_utf8(file, text);
  std::istringstream stream(text + "\n");
  try {
    const auto document = std::make_shared<const toml::value>(toml::parse(stream, file.string()));
    return TomlTable(std::make_shared<Data>(Data{file, document, document.get()}));
  } catch (const toml::syntax_error& error) {
    throw InputError(fmt::format("{}:{}: this is not valid TOML: {}", file.string(), line_of(error),
                                 complaint_in(error)));
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names;
  for (const auto& entry : data_->table->as_table()) names.push_back(entry.first);
  std::ranges::sort(names);
  return names;
}

bool TomlTable::has_number(const std::string& key) const {
  const toml::value* found = data_->find(key);
  return found != nullptr && (found->is_integer() || found->is_floating());
}

void TomlTable::allow_only(const std::vector<std::string>& allowed) const {
  for (const std::string& key : keys()) {
    if (std::find(allowed.begin(), allowed.end(), key) != allowed.end()) continue;
    reject(key, fmt::format("\"{}\" is not one of: {}", key, fmt::join(allowed, ", ")));
  }
}

std::optional<std::string> TomlTable::text(const std::string& key) const {
  return data_->value<std::string>(*this, key, toml::value_t::string, "text in quotes");
}

std::string TomlTable::required_text(const std::string& key) const {
  std::string found = text(key).value_or("");
  if (found.empty()) reject(key, key + " is missing or empty");
  return found;
}

std::optional<bool> TomlTable::flag(const std::string& key) const {
  return data_->value<bool>(*this, key, toml::value_t::boolean, "true or false");
}

std::optional<double> TomlTable::number(const std::string& key, double least, double most) const {
  return data_->bounded(*this, key, toml::value_t::floating, "a number", least, most);
}

std::optional<int64_t> TomlTable::integer(const std::string& key, int64_t least,
                                          int64_t most) const {
  return data_->bounded(*this, key, toml::value_t::integer, "a whole number", least, most);
}

std::vector<std::string> TomlTable::texts(const std::string& key) const {
  const toml::value* lone = data_->find(key);
  if (lone != nullptr && lone->is_string()) return {toml::get<std::string>(*lone)};
  std::vector<std::string> items;
  for (const toml::value& item : data_->list(*this, key, toml::value_t::string, "quoted texts")) {
    items.push_back(toml::get<std::string>(item));
  }
  return items;
}

std::optional<ClockTime> TomlTable::time(const std::string& key) const {
  const toml::value* found = data_->find(key);
  if (found == nullptr) return std::nullopt;
  if (found->is_local_date()) return ClockTime{seconds_at(found->as_local_date(), {23, 59, 59})};
  if (found->is_local_datetime()) {
    return ClockTime{seconds_at(found->as_local_datetime().date, found->as_local_datetime().time)};
  }
  if (!found->is_offset_datetime()) {
    reject(key, key + " must be a time such as 2026-10-05 23:59:00, without quotes");
  }
  const toml::offset_datetime& given = found->as_offset_datetime();
  return ClockTime{seconds_at(given.date, given.time),
                   60 * given.offset.hour + given.offset.minute};
}

std::vector<double> TomlTable::numbers(const std::string& key, double least, double most) const {
  const toml::value* found = data_->find(key);
  if (found == nullptr) return {};
  if (!found->is_array()) return {*number(key, least, most)};
  std::vector<double> items;
  for (const toml::value& item : found->as_array()) {
    const double not_whole = item.is_floating() ? item.as_floating() : NAN;
    items.push_back(item.is_integer() ? static_cast<double>(item.as_integer()) : not_whole);
    if (items.back() >= least && items.back() <= most) continue;
    reject(key, fmt::format("{} must hold numbers from {} to {}", key, least, most));
  }
  return items;
}

TomlTable TomlTable::table(const std::string& key) const {
  static const toml::value empty(toml::table{});
  const toml::value* found = data_->find(key);
  if (found != nullptr && !found->is_table()) reject(key, key + " must be a table");
  return data_->child(found != nullptr ? found : &empty);
}

std::vector<TomlTable> TomlTable::tables(const std::string& key) const {
  std::vector<TomlTable> items;
  for (const toml::value& item : data_->list(*this, key, toml::value_t::table, "tables")) {
    items.push_back(data_->child(&item));
  }
  return items;
}

void TomlTable::reject(const std::string& key, const std::string& complaint) const {
  const toml::value* found = data_->find(key);
  const size_t line = line_of((found != nullptr ? found : data_->table)->location());
  throw InputError(fmt::format("{}:{}: {}", data_->file, line, complaint));
}

}  // namespace warpbook
