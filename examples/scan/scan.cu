// scan: y[r, i] = x[r, i] + decay * y[r, i - 1] along each row, or from its end if reverse is set.
//
// Block:  one row, in chunks as long as the block. It needs a float of shared memory for each thread.
// Thread: one element of a chunk. Each step doubles the run of elements that its sum covers.

// What kernel.Operand.View passes.
template <class T, int Rank> struct View {
  T* data;
  long long shape[Rank], stride[Rank];
};

template <class T> __device__ T& at(const View<T, 2>& v, long long row, long long col) {
  return v.data[row * v.stride[0] + col * v.stride[1]];
}

extern "C" __global__ void scan(View<float, 2> y, View<const float, 2> x, float decay, bool reverse) {
  extern __shared__ float sums[];
  const long long row = blockIdx.x, n = x.shape[1];
  const int t = threadIdx.x, threads = blockDim.x;
  float carry = 0;  // In thread 0, the last sum of the chunk before.
  for (long long start = 0; start < n; start += threads) {
    const long long i = start + t, col = reverse ? n - 1 - i : i;
    float sum = i < n ? at(x, row, col) + decay * carry : 0, weight = decay;
    sums[t] = sum;
    for (int step = 1; step < threads; step *= 2, weight *= weight) {
      __syncthreads();
      if (t >= step) sum += weight * sums[t - step];
      __syncthreads();
      sums[t] = sum;
    }
    if (i < n) at(y, row, col) = sum;
    __syncthreads();
    if (t == 0) carry = sums[threads - 1];
    __syncthreads();
  }
}
