// Lab 2 on the CPU, with OpenMP's threads and SIMD. It decides what is right, and is timed beside
// your kernels.
#pragma once

#include <span>

namespace baseline {

using Floats = std::span<const float>;

// out[i] = a * x[i] + b * y[i], which covers adding and subtracting exactly.
void combine(std::span<float> out, float a, Floats x, float b, Floats y);

void scale(std::span<float> out, Floats x, float factor);

// `padded` has `radius` more values than `out` on each side.
void window_sum(std::span<float> out, Floats padded, int radius);

// In double precision, so that its own rounding is far below any tolerance.
double dot(Floats x, Floats y);

// How far a float dot product may be from dot(x, y), whatever its order of summation.
double dot_tolerance(Floats x, Floats y);

}  // namespace baseline
