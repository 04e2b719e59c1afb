#include "warpsim/report/text.hpp"

#include <cxxabi.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <memory>

namespace warpsim {
namespace {

std::string without_brackets(std::string_view name) {
  std::string outside;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) outside += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return outside;
}

}  // namespace

std::string hex(uint64_t value) {
  std::array<char, 16> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), value, 16).ptr;
  return "0x" + std::string(digits.data(), end);
}

std::string bytes_text(uint64_t bytes) {
  return concat(bytes, bytes == 1 ? " byte" : " bytes");
}

std::string short_place(const Place& place) {
  return concat(place.file.substr(place.file.rfind('/') + 1), ":", place.line);
}

std::string source_line(const Place& place) {
  std::ifstream source(place.file);
  std::string text;
  for (int line = 0; line < place.line; ++line) {
    if (!std::getline(source, text)) return "";
  }
  text.erase(text.find_last_not_of(" \t\r") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

std::string demangled(std::string_view mangled) {
  std::string name(mangled);
  if (!name.starts_with("_Z")) return name;  // The demangler would read "f" as "float".
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return full ? full.get() : name;
}

std::string short_name(std::string_view mangled) {
  std::string name = demangled(mangled);
  if (name == mangled) return name;
  name = without_brackets(name);
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace warpsim
