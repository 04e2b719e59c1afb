// A small training run: least squares by stochastic gradient descent.
//
// A few features are much louder than the rest. Their gradients stay noisy to the end and hold the
// RMS up, so the quiet features seldom reach the threshold in any one step.
#pragma once

#include <vector>

#include "client/device.hpp"

namespace pipeline {

inline constexpr int kTrainingSteps = 80;
inline constexpr float kTrainingScale = 1.5F;

enum class Channel { kUncompressed, kCompressed, kWithFeedback };

struct TrainingRun {
  std::vector<double> losses;  // Over all the data: at the start, and after each step.
  double share_sent = 0;       // Of the gradients' values.

  // The mean over the last ten steps, since each step's noise moves the loss a little.
  double final_loss() const;
};

// The host computes each gradient, and the exercises on `device` carry it to the weights. The seed
// chooses the data and the batches, so runs with one seed differ in their channel alone.
TrainingRun train(warpbook::Device& device, Channel channel, uint64_t seed);

}  // namespace pipeline
