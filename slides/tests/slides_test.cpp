// The decks, and the faults in a deck that must stop the build.
#include "system/process.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

// A copy of the checkout that has no solutions/.
class Checkout {
 public:
  Checkout() {
    for (const auto& entry : fs::directory_iterator(".")) {
      const std::string name = entry.path().filename();
      if (name != "solutions" && name != "build" && !name.starts_with('.')) add(name);
    }
    fs::create_directory(path("build"));
    fs::create_directory_symlink(fs::absolute("build/deps"), path("build/deps"));
  }

  fs::path path(const fs::path& name) const { return folder_.path() / name; }
  void add(const fs::path& name) const { fs::copy(name, path(name), fs::copy_options::recursive); }

  Ending make(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "make");
    return run_process({.arguments = arguments, .environment = {"MAKEFLAGS="}, .folder = path("")});
  }

  void write_deck(const std::string& slides) const {
    write_file(path("slides/99-new.typ"),
               "#import \"theme/theme.typ\": *\n#show: deck.with(title: \"New\")\n" + slides);
  }

  int pages(const fs::path& pdf) const {
    const std::string text = read_text(path(pdf));
    return std::stoi(text.substr(text.find("/Count", text.find("/Type/Pages")) + 6, 8));
  }

 private:
  TemporaryFolder folder_;
};

void require_success(const Ending& ending) {
  INFO(ending.output);
  REQUIRE(ending.succeeded());
}

bool has_typst_or_skips() {
  const char* look = "PATH=$PATH:build/deps/bin command -v typst";
  const bool has_typst = run_process({{"bash", "-c", look}}).succeeded();
  if (!has_typst) testing::skip("it needs Typst, or a conda client to install Typst");
  return has_typst;
}

}  // namespace

TEST_CASE("the student's edition needs no solutions, and the instructor's adds slides to it") {
  if (!has_typst_or_skips()) return;
  const Checkout checkout;
  require_success(checkout.make({"student-slides"}));
  checkout.add("solutions");
  int decks = 0;
  for (const auto& entry : fs::directory_iterator("slides")) {
    if (entry.path().extension() != ".typ") continue;
    const std::string pdf = entry.path().stem().string() + ".pdf";
    CAPTURE(pdf);
    require_success(checkout.make({"build/slides/instructor/" + pdf}));
    CHECK(checkout.pages("build/slides/instructor/" + pdf) > checkout.pages("build/slides/" + pdf));
    ++decks;
  }
  CHECK(decks > 0);
}

TEST_CASE("a fault in a deck stops the build, and is named") {
  if (!has_typst_or_skips()) return;
  const Checkout checkout;
  checkout.add("solutions");
  const std::string tree = "\"solutions/02-reductions/3_tree.cu\"";
  const std::string saxpy = "\"slides/examples/saxpy.cu\"";
  const std::vector<std::pair<std::string, std::vector<std::string>>> faults{
      {R"(#slide[A][#lorem(300)]
          #slide(lorem(30))[]
          #slide(point: lorem(30))[C][]
          #slide[D][#drawing(99, tile(0, 0, 30, 30, body: [too wide]))]
          #slide[E][#drawing(99, wire((0, 0), (5, 120)))]
          #slide[F][#drawing(99, note(50, 50, [one]) + note(55, 55, [two]))]
          #slide[G][#raw("m" * 99)])",
       {"slide 2: the body", "slide 3: the title", "slide 4: the point", "slide 5: the box",
        "slide 6: a shape", "slide 7: the note", "slide 8: "}},
      {"#slide[A][#code(" + tree + ")]", {"a slide that students see"}},
      {"#slide[A][#code(" + saxpy + ", function: \"gone\")]", {"function gone is not found"}},
      {"#slide[A][#code(" + saxpy + ", from: \"int main\", to: \"gone\")]", {"not found after"}},
      {"#slide[A][#code(" + saxpy + ", from: \"cudaFree\")]", {"more than once"}},
      {"#slide[A][#speed-chart(\"02-reductions\", \"9_gone\")]", {"has no exercise"}},
      {"#slide[A][#speed-chart(\"02-reductions\", (\"6_fast\", \"gone\"))]", {"has not timed"}}};
  for (const auto& [slides, messages] : faults) {
    checkout.write_deck(slides);
    const Ending ending = checkout.make({"build/slides/99-new.pdf"});
    CHECK_FALSE(ending.succeeded());
    CHECK_FALSE(fs::exists(checkout.path("build/slides/99-new.pdf")));
    for (const std::string& message : messages) CHECK_THAT(ending.output, mentions(message));
  }
}

TEST_CASE("a new deck is found by its file, and builds before its lab has been timed") {
  if (!has_typst_or_skips()) return;
  const Checkout checkout;
  write_file(checkout.path("docs/figures/results.json"), R"({"timings": []})");
  checkout.write_deck("#slide[A][#speed-chart(\"02-reductions\", \"3_tree\")]\n#answer[B][Hidden]");
  require_success(checkout.make({"build/slides/99-new.pdf", "build/slides/instructor/99-new.pdf"}));
  CHECK(checkout.pages("build/slides/99-new.pdf") == 2);
  CHECK(checkout.pages("build/slides/instructor/99-new.pdf") == 3);
}

TEST_CASE("the introduction's programs do what its slides say", "[examples]") {
  const Ending sound =
      run_process({.arguments = {"build/bin/warpsim", "slides/examples/saxpy.cu"}});
  require_success(sound);
  CHECK_THAT(sound.output, mentions("agrees with the CPU"));
  const Ending racy = run_process({.arguments = {"build/bin/warpsim", "slides/examples/race.cu"}});
  CHECK_FALSE(racy.succeeded());
  CHECK_THAT(racy.output, mentions("race.cu:10"));
}

TEST_CASE("the models behind the worked examples agree with the labs") {
  if (!has_typst_or_skips()) return;
  const Checkout checkout;
  checkout.write_deck("#include \"tests/models.typ\"");
  require_success(checkout.make({"build/slides/99-new.pdf"}));
}

}  // namespace warpbook
