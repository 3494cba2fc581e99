// Cross-entropy, its gradient, and accuracy, over chosen rows of logits.
//
// Group: kGroup lanes take one row, and walk its classes together.
// Block: kGroups rows at a time.
//
// The means are one launch. Each block sums its rows in double, and the last
// block to finish adds the blocks' sums in order, so results repeat bit for bit.
//
// The gradient goes over all rows, not the chosen ones, and weighs each by how
// often the loss counted it. So an element has one writer even if a row is
// chosen twice, and the other rows need no clearing launch.
//
// kGroup = 8  32 bytes of float32, one sector; most tasks have few classes.
#include "internal/kernel/common.cuh"

constexpr int kThreads = 256;
constexpr int kGroup = 8;
constexpr int kGroups = kThreads / kGroup;

struct Matrix {
  void* data;
  int64_t rowStep, classStep;
};

struct Vector {
  const i32* data;
  int64_t step;

  DEVICE i32 operator[](int64_t i) const { return data[i * step]; }
};

struct MeanArgs {
  Matrix logits;
  Vector labels, rows;  // without rows, all are chosen
  int64_t chosen, classes;
  IndexCheck rowCheck, labelCheck;
  i32* counts;  // may be null
  double* sums;  // one for each block
  unsigned* finished;
  void* mean;
};

struct GradArgs {
  Matrix grad, logits;
  Vector labels;
  int64_t rows, chosen, classes;
  const i32* counts;  // null if every row counts once
  const void* seed;
};

// Row is the logits that a group works on. A group without work has a row of no
// classes, so that all lanes of a warp reach every shuffle.
template <class T> struct Row {
  const T* data;
  int64_t step, classes;

  DEVICE Row(const Matrix& m, int64_t row, int64_t classes)
      : data(static_cast<const T*>(m.data) + row * m.rowStep), step(m.classStep), classes(classes) {}
  DEVICE Compute<T> operator[](int64_t j) const { return widen(data[j * step]); }
};

DEVICE int lane() { return threadIdx.x % kGroup; }

template <class F> DEVICE F groupSum(F v) {
  for (int d = kGroup / 2; d > 0; d /= 2) v += __shfl_xor_sync(kAllLanes, v, d);
  return v;
}

// Softmax of a row is exp(x − top) / sum.
template <class T> struct Softmax {
  Compute<T> top = -INFINITY, sum = 0;

  DEVICE Softmax(const Row<T>& x) {
    for (int64_t j = lane(); j < x.classes; j += kGroup) top = fmax(top, x[j]);
    for (int d = kGroup / 2; d > 0; d /= 2) top = fmax(top, __shfl_xor_sync(kAllLanes, top, d));
    for (int64_t j = lane(); j < x.classes; j += kGroup) sum += exp(x[j] - top);
    sum = groupSum(sum);
  }
};

struct Entropy {
  template <class T> static DEVICE double of(const Row<T>& x, i32 label) {
    const Softmax<T> s(x);
    return x.classes > 0 ? log(s.sum) - (x[label] - s.top) : 0;
  }
};

struct Hit {
  template <class T> static DEVICE double of(const Row<T>& x, i32 label) {
    int rivals = 0;
    for (int64_t j = lane(); j < x.classes; j += kGroup) rivals |= !(j < label ? x[j] < x[label] : x[j] <= x[label]);
    return groupSum(rivals) == 0 && x.classes > 0;
  }
};

// blockSum gives thread 0 the sum of v over the block.
DEVICE double blockSum(double v) {
  __shared__ double warps[kThreads / kWarp];
  for (int d = kWarp / 2; d > 0; d /= 2) v += __shfl_xor_sync(kAllLanes, v, d);
  if (threadIdx.x % kWarp == 0) warps[threadIdx.x / kWarp] = v;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < kThreads / kWarp; w++) v += warps[w];
  }
  return v;
}

template <class T, class Out, class Term> DEVICE void mean(const MeanArgs& a) {
  double sum = 0;
  for (int64_t first = int64_t(blockIdx.x) * kGroups; first < a.chosen; first += int64_t(gridDim.x) * kGroups) {
    const int64_t item = first + threadIdx.x / kGroup;
    int64_t row = item;
    bool valid = item < a.chosen;
    if (valid && a.rows.data) {
      row = a.rows[item];
      valid = a.rowCheck.allows(row);
    }
    const i32 label = valid ? a.labels[row] : 0;
    valid = valid && a.labelCheck.allows(label);
    const double term = Term::of(Row<T>(a.logits, valid ? row : 0, valid ? a.classes : 0), label);
    if (valid && lane() == 0) {
      sum += term;
      if (a.counts) atomicAdd(a.counts + row, 1);
    }
  }
  sum = blockSum(sum);

  __shared__ bool last;
  if (threadIdx.x == 0) {
    a.sums[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(a.finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  __threadfence();
  sum = 0;
  for (unsigned b = threadIdx.x; b < gridDim.x; b += kThreads) sum += static_cast<volatile double*>(a.sums)[b];
  sum = blockSum(sum);
  if (threadIdx.x == 0) *static_cast<Out*>(a.mean) = narrow<Out>(a.chosen > 0 ? sum / a.chosen : 0);
}

template <class T> DEVICE void entropyGrad(const GradArgs& a) {
  const int64_t row = int64_t(blockIdx.x) * kGroups + threadIdx.x / kGroup;
  i32 count = row >= a.rows ? 0 : a.counts ? a.counts[row] : 1;
  const i32 label = count > 0 ? a.labels[row] : 0;
  if (label < 0 || label >= a.classes) count = 0;  // The loss has reported it.
  const Row<T> x(a.logits, count > 0 ? row : 0, count > 0 ? a.classes : 0);
  const Softmax<T> s(x);
  if (row >= a.rows) return;

  const Compute<T> weight = widen(*static_cast<const T*>(a.seed)) * count / a.chosen;
  T* grad = static_cast<T*>(a.grad.data) + row * a.grad.rowStep;
  for (int64_t j = lane(); j < a.classes; j += kGroup) {
    grad[j * a.grad.classStep] = narrow<T>(count > 0 ? weight * (exp(x[j] - s.top) / s.sum - (j == label)) : 0);
  }
}

#define KERNELS(T)                                                                      \
  KERNEL(classify_entropy_##T, MeanArgs, kThreads, 1) { mean<T, T, Entropy>(args); }    \
  KERNEL(classify_accuracy_##T, MeanArgs, kThreads, 1) { mean<T, f64, Hit>(args); }     \
  KERNEL(classify_entropy_grad_##T, GradArgs, kThreads, 1) { entropyGrad<T>(args); }
FOR_EACH_FLOAT(KERNELS)
