#pragma once

#include <string>
#include <vector>

#include "archive.hpp"
#include "system/files.hpp"
#include "testing/catch.hpp"

namespace ans {

// An input, and the archive that DietGPU wrote for it.
struct Reference {
  Bytes bytes;
  Bytes file;
};

inline constexpr const char* kReferenceFolder = "labs/05-ans/judge/tests/dietgpu";

inline Reference read_reference(const std::string& name) {
  const warpbook::fs::path stem = warpbook::fs::path(kReferenceFolder) / name;
  return {warpbook::read_bytes(stem.string() + ".raw"),
          warpbook::read_bytes(stem.string() + ".ans")};
}

template <class Test>
void for_each_reference(Test test) {
  size_t count = 0;
  for (const auto& entry : warpbook::fs::directory_iterator(kReferenceFolder)) {
    if (entry.path().extension() != ".ans") continue;
    INFO(entry.path().string());
    test(read_reference(entry.path().stem()));
    ++count;
  }
  CHECK(count == 19);
}

}  // namespace ans
