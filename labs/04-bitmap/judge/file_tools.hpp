// `make compress` and `make decompress`, and the files that INPUT= may name.
#pragma once

#include <string>

#include "bitmaps.hpp"
#include "exercise/cases.hpp"
#include "wah_file.hpp"

namespace wah {

struct Source {
  Content content;
  Bitmap bitmap;
  std::string remarks;  // lines about what a list held besides distinct positions
};

// A .txt or .csv file as a list of positions, and any other as bytes. Throws InputError.
Source read_source(const warpbook::fs::path& path);

// The lab's two Converters. They run exercise 5.
warpbook::Converted compress_file(warpbook::Workbench& bench, const warpbook::fs::path& input,
                                  const warpbook::fs::path& output);
warpbook::Converted decompress_file(warpbook::Workbench& bench, const warpbook::fs::path& input,
                                    const warpbook::fs::path& output);

}  // namespace wah
