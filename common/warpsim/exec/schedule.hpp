// The orders in which a grid can run. Each throws Halt if the launch ends early.
#pragma once

#include "warpsim/exec/blocks.hpp"

namespace warpsim::exec {

void run_usual_schedule(Machine& machine, RunningBlocks& running);

// Draws its order from LaunchConfig::schedule.
void run_hostile_schedule(Machine& machine, RunningBlocks& running);

}  // namespace warpsim::exec
