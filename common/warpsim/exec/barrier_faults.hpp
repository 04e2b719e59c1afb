// Judges a block whose threads do not all reach the same __syncthreads().
//
// Since Volta a barrier counts the threads that have not exited, wherever they wait. So returning
// early works, and so does giving whole warps roles that each have their own barriers. These are
// told from the faults that look like them.
#pragma once

#include "warpsim/exec/state.hpp"

namespace warpsim::exec {

// `group` is about to join other threads at a barrier of the whole block.
void judge_arrival(Warp& warp, const Group& group, const BarrierState& barrier);

// A barrier of the whole block is about to open.
void judge_exited_threads(BlockState& block, const BarrierState& barrier);

}  // namespace warpsim::exec
