#include "training.hpp"

#include <numeric>

#include "../../02-reductions/judge/baseline.hpp"
#include "gradients.hpp"

namespace pipeline {
namespace {

constexpr size_t kFeatures = 256;
constexpr size_t kExamples = 2048;
constexpr size_t kBatch = 256;
constexpr size_t kLoudEvery = 8;
constexpr float kLoudness = 3;
constexpr float kRate = 0.035F;

class LeastSquares {
 public:
  explicit LeastSquares(uint64_t seed)
      : random_(seed), features_(random_.normal(kExamples * kFeatures)) {
    for (size_t i = 0; i < features_.size(); i += kLoudEvery) features_[i] *= kLoudness;
    const Floats truth = random_.uniform(kFeatures, -0.25F, 0.25F);
    targets_ = random_.normal(kExamples);
    for (size_t row = 0; row < kExamples; ++row) targets_[row] += predict(truth, row);
  }

  // The mean squared error.
  double loss(const Floats& weights) const {
    double sum = 0;
    for (size_t row = 0; row < kExamples; ++row) {
      const double error = predict(weights, row) - targets_[row];
      sum += error * error;
    }
    return sum / kExamples;
  }

  // Of half the mean squared error, on a fresh random batch.
  Floats gradient(const Floats& weights) {
    Floats sum(kFeatures);
    for (size_t drawn = 0; drawn < kBatch; ++drawn) {
      const size_t row = random_.below(kExamples);
      const double error = predict(weights, row) - targets_[row];
      ::baseline::combine(sum, 1, sum, error / kBatch, example(row));
    }
    return sum;
  }

 private:
  FloatSpan example(size_t row) const {
    return FloatSpan(features_).subspan(row * kFeatures, kFeatures);
  }
  double predict(const Floats& weights, size_t row) const {
    return std::transform_reduce(weights.begin(), weights.end(), example(row).begin(), 0.0);
  }

  warpbook::Random random_;
  Floats features_;
  Floats targets_;
};

}  // namespace

double TrainingRun::final_loss() const {
  constexpr int kLastSteps = 10;
  return std::accumulate(losses.end() - kLastSteps, losses.end(), 0.0) / kLastSteps;
}

TrainingRun train(warpbook::Device& device, Channel channel, uint64_t seed) {
  LeastSquares problem(seed);
  const Layers layers = equal_layers(kFeatures, 1);
  Floats weights(kFeatures);
  const auto received = device.in_out("weights", weights);
  const auto residual = device.in_out("residual", Floats(kFeatures));
  const auto x = device.output<float>("gradient", kFeatures);
  const auto packet = device.output<uint8_t>("packet", packet_room(kFeatures));
  cudaStream_t stream = device.stream();

  TrainingRun run{.losses = {problem.loss(weights)}};
  for (int step = 0; step < kTrainingSteps; ++step) {
    const Floats gradient = problem.gradient(weights);
    Header header{.kept = kFeatures};
    if (channel == Channel::kUncompressed) {
      ::baseline::combine(weights, 1, weights, -kRate, gradient);
    } else {
      device.write(x.pointer, gradient);
      const Settings settings{kTrainingScale, warpbook::random_bits(seed, step)};
      header = channel == Channel::kWithFeedback
                   ? device.call(FUNCTION(feedback_encode), packet, residual, x, layers, settings,
                                 stream)
                   : device.call(FUNCTION(pipeline_encode), packet, x, layers, settings, stream);
      device.call(FUNCTION(apply_packet), received, kRate, packet, header, stream);
      weights = device.read(received);
    }
    run.share_sent += static_cast<double>(header.kept) / kFeatures / kTrainingSteps;
    run.losses.push_back(problem.loss(weights));
  }
  device.release();
  return run;
}

}  // namespace pipeline
