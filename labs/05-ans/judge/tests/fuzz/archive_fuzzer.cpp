// A libFuzzer target for the reader and the CPU decoder. `run`, beside it, builds and starts it.
#include <cstdlib>

#include "baseline.hpp"
#include "system/files.hpp"

// Any file is either refused, or is just what encoding its contents with its own table gives.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const ans::Bytes bytes = ans::decompress({data, size});
  const ans::Archive archive = ans::read_archive({data, size});
  const ans::Archive again =
      ans::compress(bytes, archive.frequencies, ans::options_of(archive.header));
  if (ans::write_archive(again) != ans::write_archive(archive)) std::abort();
  return 0;
} catch (const warpbook::InputError&) {
  return 0;
}
