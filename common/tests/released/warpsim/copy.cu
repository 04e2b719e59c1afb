// Reads one element past the end, so that the report has a finding.
__global__ void copy(float* out, const float* in) {
  out[threadIdx.x] = in[threadIdx.x];
}

int main() {
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, 31 * sizeof(float));
  cudaMalloc(&out, 32 * sizeof(float));
  cudaMemset(in, 0, 31 * sizeof(float));
  copy<<<1, 32>>>(out, in);
  cudaDeviceSynchronize();
  cudaFree(in);
  cudaFree(out);
}
