#include "policy.hpp"

#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "system/toolkit.hpp"

namespace warpbook::warden {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> entries;
  std::error_code missing;
  for (const fs::path& entry : fs::directory_iterator(folder, missing)) {
    if (entry.filename().string().starts_with(prefix)) entries.push_back(entry);
  }
  return entries;
}

fs::path program_on(const std::string& search_path, const char* name) {
  std::istringstream folders(search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / name).c_str(), X_OK) == 0) return fs::path(folder) / name;
  }
  throw std::runtime_error(std::string(name) + " is not on the PATH");
}

// Shown read-only, under the same path, if it exists.
void show(Words& mounts, const fs::path& path) {
  append(mounts, {"--dir", path.parent_path() / "", "--ro-bind-try", path, path});
}

void show_compilers(Words& mounts, const fs::path& top, const std::string& search_path) {
  // /usr brings the mounts below it, such as the driver that WSL 2 keeps in /usr/lib/wsl. Debian's
  // package of nvcc cannot work without its profile.
  for (const char* path : {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives",
                           "/etc/ld.so.cache", "/etc/nvcc.profile"}) {
    show(mounts, path);
  }
  const auto prefix_of = [](const fs::path& tool) { return tool.parent_path().parent_path(); };
  const fs::path nvcc = read_toolkit(top / "build").nvcc;
  // nvcc may be named through a link: to a whole toolkit, or in a folder such as ~/bin.
  const fs::path named = fs::is_directory(prefix_of(nvcc) / "nvvm") ? prefix_of(nvcc) : nvcc;
  for (const fs::path& prefix : {prefix_of(fs::canonical(nvcc)),
                                 prefix_of(fs::canonical(program_on(search_path, "g++"))), named}) {
    if (prefix != "/" && !(prefix / "").string().starts_with("/usr/")) show(mounts, prefix);
  }
}

void show_workbook(Words& mounts, const fs::path& top) {
  // The workbook itself may lie under a compiler's folder, solutions and all.
  append(mounts, {"--dir", top, "--tmpfs", top});
  for (const char* part :
       {"common", "build/lib", "build/deps", "build/deps-cuda", "build/include"}) {
    show(mounts, top / part);
  }
  for (const fs::path& lab : entries_of(top / "build/labs")) {
    for (const char* part : {"peers", "exports.o"}) show(mounts, lab / part);
  }
  // The labs as students get them: the files under labs/ may hold the instructor's own answers.
  append(mounts, {"--ro-bind", top / "build/skeletons", top / "labs", "--remount-ro", top});
}

void show_gpu(Words& mounts) {
  // WSL 2 has only dxg. A MIG instance needs its files in nvidia-caps, whose numbers the driver
  // lists under /proc/driver, which every /proc shows.
  Words nodes{"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-caps", "/dev/dxg"};
  for (const std::string node : entries_of("/dev", "nvidia")) {
    if (node.find_first_of("0123456789") == sizeof "/dev/nvidia" - 1) nodes.push_back(node);
  }
  for (const std::string& node : nodes) append(mounts, {"--dev-bind-try", node, node});
  // Newer drivers look there to learn whether their kernel modules are loaded.
  for (const fs::path& module : entries_of("/sys/module", "nvidia")) show(mounts, module);
}

Words bubblewrap(const Confinement& confinement, const fs::path& top, const std::string& path) {
  // bwrap stays inside as process 1, where its environment could be read.
  Words words{"env", "-i", "PATH=" + path, "bwrap", "--die-with-parent", "--new-session"};
  append(words, {"--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"});
  append(words, {"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"});
  show_compilers(words, top, path);
  show_workbook(words, top);
  const fs::path& work = confinement.work;
  append(words, {"--dir", work, "--bind", work, work, "--chdir", work});
  if (confinement.sees_gpu) show_gpu(words);
  // Files in these would take memory that no limit counts. TMPDIR is the work folder.
  for (const char* folder : {"/dev", "/tmp", "/"}) append(words, {"--remount-ro", folder});
  return words;
}

Words as_another_user(const fs::path& work) {
  // From a range that no account has, and all but certain to differ between commands that overlap.
  const uid_t id = 61184 + getpid() % 4096;
  const auto hand_over = [id](const fs::path& path) {
    if (lchown(path.c_str(), id, id) == 0) return;
    throw std::system_error(errno, std::generic_category(), path);
  };
  hand_over(work);
  for (const fs::path& path : fs::recursive_directory_iterator(work)) hand_over(path);
  const std::string number = std::to_string(id);
  return {"setpriv",        "--reuid=" + number, "--regid=" + number,
          "--clear-groups", "--inh-caps=-all",   "--no-new-privs"};
}

Words within_limits(const Confinement& confinement, const std::string& path) {
  const std::string work = confinement.work;
  // The data limit, unlike the one on address space, ignores what CUDA reserves and never touches.
  Words words{"prlimit", "--data=" + std::to_string(confinement.memory_mib << 20),
              "--fsize=" + std::to_string(confinement.disk_mib << 20),
              "--nproc=" + std::to_string(confinement.processes)};
  append(words, {"env", "-i", "LC_ALL=C", "PATH=" + path, "HOME=" + work, "TMPDIR=" + work});
  for (const char* name : {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "NVCC_PREPEND_FLAGS",
                           "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    if (const char* value = std::getenv(name)) words.push_back(std::string(name) + "=" + value);
  }
  return words;
}

}  // namespace

Words prepare(const Confinement& confinement) {
  const fs::path top = fs::read_symlink("/proc/self/exe").parent_path().parent_path().parent_path();
  const char* inherited = std::getenv("PATH");
  const std::string path = std::string(inherited != nullptr ? inherited : "/usr/bin:/bin") + ":" +
                           (top / "build/deps/bin").string();
  Words words;
  if (confinement.in_bubblewrap) {
    words = bubblewrap(confinement, top, path);
  } else if (geteuid() == 0) {
    fs::current_path(confinement.work);
  } else {
    throw std::runtime_error("only root can run a command as another user");
  }
  if (geteuid() == 0) append(words, as_another_user(confinement.work));
  append(words, within_limits(confinement, path));
  return words;
}

}  // namespace warpbook::warden
