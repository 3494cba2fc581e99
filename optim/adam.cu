// adam: one step of Adam for up to kSlots parameters, in one launch.
//
// Block:  kTile consecutive elements of one parameter, which it finds by search.
// Thread: every kThreads-th of those.
//
// Every block reads the step count, so the last one to finish advances it.
//
// Bound by memory on large parameters, and by the launch on small ones.
#include "internal/kernel/common.cuh"

constexpr int kThreads = 256;
constexpr int kTile = 4 * kThreads;
constexpr int kSlots = 32;

struct Slot {
  void* value;
  const void* grad;
  void* moments;  // the first moments, then the second
  int64_t size;
  int64_t firstBlock;
  double decay;
};

struct AdamArgs {
  double beta1, beta2, epsilon;
  const double* rate;
  i32* steps;
  unsigned* finished;  // null unless this launch is the last of its step
  int64_t used;
  Slot slots[kSlots];
};

DEVICE double power(double base, unsigned n) {
  double product = 1;
  for (; n > 0; n /= 2, base *= base) {
    if (n % 2) product *= base;
  }
  return product;
}

template <class T> DEVICE void adam(const AdamArgs& a) {
  __shared__ T stride, root;  // the rate and the second moment's scale, corrected for bias
  if (threadIdx.x == 0) {
    const i32 done = *a.steps;
    stride = *a.rate / (1 - power(a.beta1, done + 1u));
    root = sqrt(1 - power(a.beta2, done + 1u));
    __threadfence();
    if (a.finished && atomicInc(a.finished, gridDim.x - 1) == gridDim.x - 1 && done < INT32_MAX) *a.steps = done + 1;
  }
  __syncthreads();

  int index = 0;
  while (index + 1 < a.used && a.slots[index + 1].firstBlock <= blockIdx.x) index++;
  const Slot& slot = a.slots[index];
  T* __restrict__ value = static_cast<T*>(slot.value);
  const T* __restrict__ grad = static_cast<const T*>(slot.grad);
  T* __restrict__ first = static_cast<T*>(slot.moments);
  T* __restrict__ second = first + slot.size;
  const T decay = slot.decay, epsilon = a.epsilon;
  const T beta1 = a.beta1, beta2 = a.beta2, rest1 = 1 - a.beta1, rest2 = 1 - a.beta2;

  const int64_t start = (blockIdx.x - slot.firstBlock) * kTile + threadIdx.x;
#pragma unroll
  for (int k = 0; k < kTile; k += kThreads) {
    if (const int64_t i = start + k; i < slot.size) {
      const T g = grad[i] + decay * value[i];
      const T m = first[i] = beta1 * first[i] + rest1 * g;
      const T v = second[i] = beta2 * second[i] + rest2 * g * g;
      value[i] -= stride * m / (sqrt(v) / root + epsilon);
    }
  }
}

KERNEL(adam_f32, AdamArgs, kThreads, 1) { adam<f32>(args); }
KERNEL(adam_f64, AdamArgs, kThreads, 1) { adam<f64>(args); }
