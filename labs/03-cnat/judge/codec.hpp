// `make compress` and `make decompress`, with exercise 4 doing the work on the device.
//
// What the exercise returns is checked as in `make run`, so faulty code gives a message and never a
// faulty file.
#pragma once

#include "exercise/cases.hpp"

namespace cnat {

/// A raw or .npy file of float32 values to a .cnat file. The rounding follows the options' seed.
warpbook::Converted compress(warpbook::Workbench& bench, const warpbook::fs::path& input,
                             const warpbook::fs::path& output);

/// A .cnat file to .npy, in the first array's shape, if `output` is named so. Else to raw values.
warpbook::Converted decompress(warpbook::Workbench& bench, const warpbook::fs::path& input,
                               const warpbook::fs::path& output);

}  // namespace cnat
