// `make plots`: the two charts of README.md, from runs of the exercises. Their seeds are fixed.
#pragma once

#include "exercise/cases.hpp"

namespace pipeline {

// Size against error on the sample gradient, as the threshold moves. Runs exercise 2.
warpbook::Converted plot_size(warpbook::Workbench& bench);

// The training run's loss, with and without error feedback. Runs exercise 4.
warpbook::Converted plot_training(warpbook::Workbench& bench);

}  // namespace pipeline
