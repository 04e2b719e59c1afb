#pragma once

#include "../03-cnat/cnat.hpp"
#include "../04-bitmap/wah.hpp"

// out[i] is half of the value of codes[i].
void halve(float* out, const uint8_t* codes, size_t n, cudaStream_t stream);
