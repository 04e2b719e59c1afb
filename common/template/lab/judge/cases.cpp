#include "example.hpp"
#include "exercise/exercise.hpp"

using namespace warpbook;

void on_cpu(std::span<float> out, std::span<const float> in, std::span<const float> bias) {
#pragma omp parallel for
  for (size_t i = 0; i < out.size(); ++i) out[i] = in[i] + bias[i % bias.size()];
}

const Dimension rows("rows"), columns("columns");
EXERCISE("1_bias", add_bias)
    .arguments(output<float>("out", rows, columns), input<float>("in", rows, columns),
               input<float>("bias", columns), rows, columns, kStream)
    .baseline(on_cpu);
