// What nvcc declares and clang does not. Without it, the kernels that use these would go untidied.
#pragma once

template <typename T>
__device__ void __stcs(T* address, T value);

template <typename T>
__device__ void __stwb(T* address, T value);
