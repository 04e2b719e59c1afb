#include "device/todo.hpp"
#include "example.hpp"

__global__ void add_to_rows(float* out, const float* in, const float* bias, int rows, int columns) {
  // BEGIN SOLUTION
  //> // TODO: Find this thread's row and column, and write that element if it exists.
  const size_t r = blockIdx.y * blockDim.y + threadIdx.y;
  const size_t c = blockIdx.x * blockDim.x + threadIdx.x;
  if (r < rows && c < columns) out[r * columns + c] = in[r * columns + c] + bias[c];
  // END SOLUTION
}

void add_bias(float* out, const float* in, const float* bias, int rows, int columns,
              cudaStream_t stream) {
  // BEGIN SOLUTION
  //> warpbook::todo();  // TODO: Launch a 2-D grid that covers the matrix, on `stream`.
  if (rows == 0 || columns == 0) return;
  const dim3 grid((columns + 31) / 32, (rows + 7) / 8);
  add_to_rows<<<grid, dim3(32, 8), 0, stream>>>(out, in, bias, rows, columns);
  // END SOLUTION
}
