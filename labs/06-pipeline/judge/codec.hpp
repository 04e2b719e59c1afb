// `make compress` and `make decompress`. README.md gives the file's layout and the settings.
#pragma once

#include <string_view>

#include "baseline.hpp"
#include "exercise/cases.hpp"

namespace pipeline {

// What THRESHOLD= and LAYERS= say. Empty text gives a scale of 1, and one layer. Both throw
// InputError for anything else that is not a scale, or sizes that add up to n.
float parse_scale(std::string_view text);
Layers parse_layers(std::string_view text, size_t n);

warpbook::Converted compress(warpbook::Workbench& bench, const warpbook::fs::path& input,
                             const warpbook::fs::path& output);
warpbook::Converted decompress(warpbook::Workbench& bench, const warpbook::fs::path& input,
                               const warpbook::fs::path& output);

}  // namespace pipeline
