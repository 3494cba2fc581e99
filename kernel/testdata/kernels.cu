// Kernels as users write them, for the tests of package kernel and of internal/testing/faults.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void

template <class T, int Rank> struct View {
  T* data;
  long long shape[Rank], stride[Rank];
};

// y = a*x + b. A null b stands for zeros.
KERNEL axpb(float* y, float a, const float* x, const float* b, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + (b ? b[i] : 0);
}

// y = 2*x, for one block with a thread for each element of a matrix.
template <class T> __device__ void twice(View<T, 2> y, View<const T, 2> x) {
  const int row = threadIdx.y, col = threadIdx.x;
  const T v = x.data[row * x.stride[0] + col * x.stride[1]];
  y.data[row * y.stride[0] + col * y.stride[1]] = v + v;
}
#define TWICE(name, T) KERNEL name(View<T, 2> y, View<const T, 2> x) { twice(y, x); }
TWICE(twice_f32, float)
TWICE(twice_f64, double)
TWICE(twice_f16, __half)
TWICE(twice_bf16, __nv_bfloat16)
TWICE(twice_i32, int)

// y[i * step] += 1.
KERNEL increment(float* y, long long step) { y[threadIdx.x * step] += 1; }

struct Mixed {
  signed char a;
  double b;
  short c[3];
  float d;
};

KERNEL values(double* y, bool p, Mixed m, unsigned char q, __half r, unsigned long long s) {
  const double all[] = {double(p), double(m.a), m.b, double(m.c[0]), double(m.c[2]), m.d, double(q), __half2float(r), double(s)};
  for (int i = 0; i < 9; i++) y[i] = all[i];
}

KERNEL dimensions(int* y) {
  const unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z > 0) return;
  for (int i = 0; i < 6; i++) y[i] = all[i];
}

// Reverses y through shared memory, in one block.
KERNEL __launch_bounds__(128) reverse(float* y, int n) {
  extern __shared__ float copy[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = y[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = copy[n - 1 - i];
}

// y[0] = x[0], after so many cycles.
KERNEL late(float* y, const volatile float* x, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
  *y = *x;
}

// Each load of the module has a counter of its own.
__device__ int launches;
KERNEL count(int* y) { *y = atomicAdd(&launches, 1); }

KERNEL nothing() {}

__global__ void mangled(int) {}
