// What must not depend on the version of toml11 that a machine has.
#include "system/toml_table.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

TomlTable read_toml(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a.toml", text);
  return TomlTable::read(folder.path() / "a.toml");
}

}  // namespace

TEST_CASE("TOML may have a BOM, CRLF line ends, and no line end after its last line") {
  const TomlTable table = read_toml("\xEF\xBB\xBFhint = '''\r\none\r\ntwo'''\r\nname = 'José'");
  CHECK(table.text("hint") == "one\ntwo");
  CHECK(table.text("name") == "José");
  CHECK(read_toml("").keys().empty());
  CHECK(read_toml("# only a comment").keys().empty());
}

TEST_CASE("a whole number in TOML serves as a number, but not the other way round") {
  const TomlTable table = read_toml("points = 3\nseed = 3.0\n");
  CHECK(table.number("points", 0, 10) == 3.0);
  CHECK_THROWS_WITH(table.integer("seed", 0, 10), mentions("a.toml:2: seed must be a whole"));
}

TEST_CASE("the keys of a TOML table are sorted, and a list keeps its order") {
  const TomlTable table = read_toml("b = 1\nd = ['y', 'x']\na = 1\n[[c]]\nn = 2\n[[c]]\nn = 1\n");
  CHECK(table.keys() == std::vector<std::string>{"a", "b", "c", "d"});
  CHECK(table.texts("d") == std::vector<std::string>{"y", "x"});
  CHECK(table.tables("c").at(0).integer("n", 0, 9) == 2);
  CHECK_THROWS_WITH(table.tables("c").at(1).required_text("name"), mentions("a.toml:6: name is"));
}

TEST_CASE("a mistake in TOML gets one line, with its place") {
  const std::string mistake = GENERATE("b =", "b 2", "a = 2", "b = hello", "b = \"open", "[table",
                                       "b = [1 2]", "b = \"C:\\data\"", "b = 1 2");
  CAPTURE(mistake);
  CHECK_THROWS_WITH(
      read_toml("a = 1\n\n" + mistake + "\n"),
      mentions("a.toml:3: this is not valid TOML: ") && !mentions("\n") && !mentions("toml::"));
}

TEST_CASE("TOML in another encoding than UTF-8 is told so") {
  const std::string latin1 = GENERATE("b = 'Jos\xE9'\n", "# Jos\xE9");
  CHECK_THROWS_WITH(read_toml("a = 1\n" + latin1), mentions("a.toml:2: this is not UTF-8"));
}

}  // namespace warpbook
