// What the self-checking programs share. They know nothing of warpsim, and run on a GPU too.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

// Waits for the device, and ends the program unless all went well and `condition` then holds.
#define EXPECT(...)                                                                       \
  do {                                                                                    \
    cudaError_t error = cudaGetLastError();                                               \
    if (error == cudaSuccess) error = cudaDeviceSynchronize();                            \
    if (error != cudaSuccess || !(__VA_ARGS__)) {                                         \
      std::fprintf(stderr, "%s:%d: expected %s (%s)\n", __FILE__, __LINE__, #__VA_ARGS__, \
                   cudaGetErrorName(error));                                              \
      std::exit(EXIT_FAILURE);                                                            \
    }                                                                                     \
  } while (false)

// For a kernel that checks itself with assert.
#define EXPECT_NO_ERROR() EXPECT(true)

// An array in managed memory, which a kernel takes as a plain pointer.
template <typename T>
class Managed {
 public:
  explicit Managed(const std::vector<T>& values) : size_(values.size()) {
    cudaMallocManaged(&data_, size_ * sizeof(T));
    EXPECT(data_ != nullptr);
    std::copy(values.begin(), values.end(), data_);
  }
  explicit Managed(size_t size, T value = {}) : Managed(std::vector<T>(size, value)) {}
  Managed(const Managed&) = delete;
  ~Managed() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* operator->() const { return data_; }
  std::vector<T> values() const { return {data_, data_ + size_}; }

 private:
  T* data_ = nullptr;
  size_t size_;
};

inline std::vector<int> random_integers(size_t count, int lowest, int highest) {
  std::mt19937 generator(count);
  std::vector<int> values(count);
  for (int& value : values) value = lowest + static_cast<int>(generator() % (highest - lowest + 1));
  return values;
}
