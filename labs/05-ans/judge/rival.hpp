#pragma once

#include "archive.hpp"
#include "exercise/trial.hpp"

namespace ans {

enum class Direction { kCompress, kDecompress };

// Times nvCOMP on `bytes` beside the trial's last timing, at the chunk size that is fastest in this
// direction, and checks its round trip. Does nothing in a trial that is not timed.
void time_nvcomp(warpbook::Trial& trial, const Bytes& bytes, Direction direction);

}  // namespace ans
