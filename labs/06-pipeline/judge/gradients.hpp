// Gradients and layers to test with.
#pragma once

#include "baseline.hpp"
#include "data/random.hpp"

namespace pipeline {

struct Gradient {
  Layers layers;
  Floats x;
};

// These two throw InputError if n is past kMaxValues.
Layers equal_layers(size_t n, uint32_t count);
// Cut at random, into layers of which some are empty and some shorter than a row.
Layers ragged_layers(size_t n, uint32_t count, warpbook::Random& random);

// Heavy-tailed values with many zeros, on a scale of its own in each layer. Every fifth layer is
// all zeros, as a frozen one is.
Floats layered_values(const Layers& layers, warpbook::Random& random);

// A real gradient: common/data/samples/gradient.npy.
const Floats& sample_gradient();

// The sample, from a random place on, repeated to fill n values. None of the stages looks for
// repeats, so this compresses as the sample does.
Floats repeated_sample(size_t n, warpbook::Random& random);

// Throws InputError, naming the first value that pipeline.hpp does not allow.
void check_values(FloatSpan x);

}  // namespace pipeline
