// A file can hold other device code for each GPU, under #if __CUDA_ARCH__. Its mark must not depend
// on which GPU happens to be there, so warpsim checks every version that any GPU would get.
#pragma once

#include <vector>

#include "compile/program.hpp"

namespace warpbook {

// Every nvcc that we support can compile for this one, and so every machine can check it.
inline constexpr int kNewestChecked = 90;

// The compute capabilities, such as 75 and 80, at which the file has a version that none before
// had. The first is the oldest that it can be compiled for. The last may be past kNewestChecked.
std::vector<int> architectures_of(const Lab& lab, const Program& program, const Options& options);

}  // namespace warpbook
