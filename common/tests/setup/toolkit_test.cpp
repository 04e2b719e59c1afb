// How make finds, checks and installs the CUDA Toolkit. Scripts stand in for nvcc and micromamba.
#include <fmt/format.h>
#include <sys/utsname.h>

#include "system/process.hpp"
#include "system/text.hpp"
#include "system/toolkit.hpp"
#include "testing/catch.hpp"

namespace warpbook {
namespace {

using testing::mentions;

void write_script(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  write_file(file, "#!/usr/bin/env bash\n" + text + "\n");
  fs::permissions(file, fs::perms::owner_all);
}

// An nvcc that gives its release, and for a compile names the header that it would have read.
void write_toolkit(const fs::path& folder, const std::string& release,
                   const fs::path& libraries = "lib64", const std::string& on_compile = "") {
  write_script(folder / "bin/nvcc", fmt::format(R"sh(
    [[ $1 != --version ]] || exec echo "Cuda compilation tools, release {}, V0"
    {}
    while [[ $1 != -MF ]]; do shift; done
    echo "    $(dirname "$0")/../include/cuda_runtime.h" >"$2")sh",
                                                release, on_compile));
  fs::create_directories(folder / "include");
  fs::create_directories(folder / libraries);
  for (const char* name : {"libcudart.so", "libcurand.so"})
    write_file(folder / libraries / name, "");
}

// A checkout with only the shared rules, on a machine whose usr/bin comes first on the PATH.
class Machine {
 public:
  explicit Machine(const std::string& checkout = "warpbook") : top_(path(checkout)) {
    fs::create_directories(top_);
    fs::create_directory_symlink(fs::absolute("common"), top_ / "common");
    fs::copy_file("dependencies.txt", top_ / "dependencies.txt");
    write_file(top_ / "Makefile",
               "include common/make/config.mk\n"
               "version: ; @$(NVCC) --version\n"
               "host: ; @$(CXX) $(CPPFLAGS) -include cstdlib -fsyntax-only -x c++ /dev/null\n");
    write_toolkit(path("channel"), "12.8", "lib");
    write_script(path("usr/bin/micromamba"), "while [[ $1 != --prefix ]]; do shift; done\ncp -r " +
                                                 quoted_for_shell(path("channel")) + " \"$2\"");
  }

  fs::path path(const fs::path& name) const { return fs::canonical(folder_.path()) / name; }
  const fs::path& top() const { return top_; }
  Toolkit found() const { return read_toolkit(top_ / "build"); }

  Ending make(const std::vector<std::string>& arguments = {"version"}) const {
    Command command{{"env", "-uNVCC", "-uMAKEFLAGS", "make", "STANDARD_NVCC=/no/such/nvcc"},
                    {"PATH=" + path("usr/bin").string() + ":" + environment_variable("PATH")},
                    top_};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return run_process(command);
  }

  std::string refusal_of(const fs::path& nvcc) const {
    const Ending ending = make({"version", "NVCC=" + path(nvcc).string()});
    CHECK_FALSE(ending.succeeded());
    CHECK_FALSE(fs::exists(top_ / "build/deps-cuda"));
    return ending.output;
  }

 private:
  TemporaryFolder folder_;
  fs::path top_;
};

}  // namespace

TEST_CASE("a toolkit that is laid out as Debian's package is found") {
  utsname system{};
  REQUIRE(uname(&system) == 0);
  const fs::path libraries = fs::path("lib") / (std::string(system.machine) + "-linux-gnu");
  const Machine machine;
  write_toolkit(machine.path("usr"), "12.0", libraries);
  fs::create_directory(machine.path("usr/lib64"));
  CHECK_THAT(machine.make().output, mentions("release 12.0"));
  CHECK(machine.found().version == 12000);
  CHECK(machine.found().headers == machine.path("usr/include"));
  CHECK(machine.found().libraries == machine.path("usr") / libraries);
  CHECK(machine.make({"host", "CUDA_INCLUDE=/usr/include"}).succeeded());
}

TEST_CASE("an nvcc that is too old is replaced once, unless the user named it") {
  const Machine machine("Ann's labs, 2");
  write_toolkit(machine.path("usr"), "11.5");
  CHECK_THAT(machine.refusal_of("usr/bin/nvcc"), mentions("CUDA 11.5, which is too old"));

  CHECK_THAT(machine.make().output, mentions("Installing") && mentions("release 12.8"));
  CHECK(machine.found().nvcc == machine.top() / "build/deps-cuda/bin/nvcc");
  CHECK(machine.found().libraries == machine.top() / "build/deps-cuda/lib");
  const auto checked_at = fs::last_write_time(machine.top() / "build/toolkit.mk");
  CHECK_THAT(machine.make().output, !mentions("Installing") && mentions("release 12.8"));
  CHECK((fs::last_write_time(machine.top() / "build/toolkit.mk") == checked_at));

  const std::string named = "NVCC=" + machine.path("usr/bin/nvcc").string();
  CHECK_THAT(machine.make({"version", named}).output, mentions("too old"));
}

TEST_CASE("when nvcc cannot be installed, the next make tries again") {
  const Machine machine;
  write_toolkit(machine.path("usr"), "11.5");
  fs::rename(machine.path("channel"), machine.path("offline"));
  CHECK_THAT(machine.make().output, mentions("too old") && mentions("Remedy: install the CUDA"));
  fs::rename(machine.path("offline"), machine.path("channel"));
  CHECK_THAT(machine.make().output, mentions("release 12.8"));
}

TEST_CASE("a path that the toolkit cannot be used from is named as the cause") {
  const Machine machine("a$b");
  write_toolkit(machine.path("c$d"), "13.0");
  CHECK_THAT(machine.refusal_of("c$d/bin/nvcc"), mentions("c$d/bin/nvcc holds the sign '$'"));
  write_toolkit(machine.path("my cuda"), "13.0");
  CHECK_THAT(machine.refusal_of("my cuda/bin/nvcc"), mentions("holds the sign ' '"));

  write_toolkit(machine.path("usr"), "11.5");
  CHECK_THAT(machine.make().output, mentions("holds the sign '$'") && !mentions("Installing"));
  write_toolkit(machine.path("usr"), "13.0");
  CHECK_THAT(machine.make().output, mentions("release 13.0"));
}

TEST_CASE("a toolkit that cannot compile, or lacks a library, is told apart from a missing one") {
  const Machine machine;
  write_toolkit(machine.path("fussy"), "12.0", "lib",
                "echo '#error -- unsupported GNU version! gcc versions later than 12 are not "
                "supported! The nvcc flag'; exit 1");
  CHECK_THAT(machine.refusal_of("fussy/bin/nvcc"),
             mentions("refuses this machine's C++ compiler") && mentions("later than 12") &&
                 mentions("NVCC_CCBIN"));
  write_toolkit(machine.path("broken"), "12.0", "lib", "echo 'cicc: fatal error'; exit 1");
  CHECK_THAT(machine.refusal_of("broken/bin/nvcc"),
             mentions("cannot compile even an empty file") && mentions("cicc: fatal error"));
  write_toolkit(machine.path("partial"), "12.0");
  fs::remove(machine.path("partial/lib64/libcurand.so"));
  CHECK_THAT(machine.refusal_of("partial/bin/nvcc"), mentions("is not complete"));
}

}  // namespace warpbook
