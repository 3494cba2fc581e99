// The losses, their gradients, and accuracy, over chosen rows of logits.
//
// Group: kGroup lanes take one row, and walk its classes together.
// Block: kRowsPerBlock rows at a time.
//
// The means are one launch. Each block sums its rows in double, and the last
// block to finish adds the blocks' sums in order, so results repeat bit for bit.
//
// The gradient goes over all rows, not the chosen ones, and weighs each by how
// often the loss counted it. So an element has one writer even if a row is
// chosen twice, and the other rows need no clearing launch.
#include "autograd/internal/loss/cuda.go.cuh"
#include "autograd/internal/loss/loss.go.cuh"
#include "internal/kernel/arrival.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/ops/activate/logistic.cuh"

struct Matrix {
  void* data;
  int64_t rowStep, classStep;
};

struct Vector {
  const i32* data;
  int64_t step;

  DEVICE i32 operator[](int64_t i) const { return data[i * step]; }
};

struct Weights {
  const f32* data;  // null for all ones
  int64_t step;

  DEVICE f32 operator[](int64_t i) const { return data ? data[i * step] : 1; }
};

struct Task {
  Matrix logits, targets;
  Vector labels;
  Weights weights, classWeights;
  int64_t classes;
  i32* counts;   // null if every row counts once, or there is no gradient
  double* mass;  // null if there is no gradient
  Score score;

  DEVICE bool labelled() const { return score <= kCrossEntropy; }
};

struct MeanArgs {
  Task task;
  Vector rows;  // without them, all are chosen
  int64_t chosen;
  IndexCheck rowCheck, labelCheck;
  double* sums;  // two for each block
  unsigned* finished;
  void* mean;
};
SAME_LAYOUT(meanArgs, MeanArgs);

struct GradArgs {
  Task task;
  Matrix grad;
  int64_t rows;
  const void* seed;
};
SAME_LAYOUT(gradArgs, GradArgs);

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

// Softmax of a row is exp(x − top) / sum.
template <class T> struct Softmax {
  Compute<T> top = -INFINITY, sum = 0;

  DEVICE Softmax(const Row<T>& x) {
    for (int64_t j = lane(); j < x.classes; j += kGroup) top = fmax(top, x[j]);
    top = allReduce(top, kGroup, Larger());
    for (int64_t j = lane(); j < x.classes; j += kGroup) sum += exp(x[j] - top);
    sum = allReduce(sum, kGroup);
  }
};

template <class T> DEVICE Compute<T> entropy(const Row<T>& x, i32 label) {
  const Softmax<T> s(x);
  return x.classes > 0 ? log(s.sum) - (x[label] - s.top) : 0;
}

template <class T> DEVICE Compute<T> hit(const Row<T>& x, i32 label) {
  int rivals = 0;
  for (int64_t j = lane(); j < x.classes; j += kGroup) rivals |= !(j < label ? x[j] < x[label] : x[j] <= x[label]);
  return allReduce(rivals, kGroup) == 0 && x.classes > 0;
}

// binaryEntropy leaves out the side that a target rules out, whose term may be infinite.
template <class F> DEVICE F binaryEntropy(F x, F target, F positive) {
  const F no = 1 - target, yes = positive * target;
  return (no == 0 ? 0 : no * logOnePlusExp(x)) + (yes == 0 ? 0 : yes * logOnePlusExp(-x));
}

// Tally is the sums of a thread's terms and masses.
struct Tally {
  double sum = 0, mass = 0;

  // addLabelled must be reached by all the lanes of a warp.
  template <class T> DEVICE void addLabelled(const MeanArgs& a, int64_t row, Compute<T> weight) {
    const Task& t = a.task;
    const i32 label = weight != 0 ? t.labels[row] : 0;
    if (weight != 0 && !a.labelCheck.allows(label)) weight = 0, mass += lane() == 0;
    if (weight != 0) weight *= t.classWeights[label];
    const Row<T> x(t.logits, row, weight != 0 ? t.classes : 0);
    const double term = t.score == kAccuracy ? hit(x, label) : entropy(x, label);
    if (lane() == 0) sum += weight * term, mass += weight;
  }

  template <class T> DEVICE void addTargets(const Task& t, int64_t row, Compute<T> weight) {
    using F = Compute<T>;
    const Row<T> x(t.logits, row, t.classes), y(t.targets, row, t.classes);
#pragma unroll 1
    for (int64_t j = lane(); j < t.classes; j += kGroup) {
      const F own = t.classWeights[j];
      if (t.score == kBinaryCrossEntropy) {
        if (weight != 0) sum += double(weight) * binaryEntropy(x[j], y[j], own);
        mass += 1;
      } else if (weight != 0 && own != 0) {
        const double gap = x[j] - y[j], share = double(weight) * own;
        sum += share * gap * gap, mass += share;
      }
    }
  }
};

template <class T> DEVICE void mean(const MeanArgs& a) {
  const Task& t = a.task;
  Tally mine;
  for (int64_t first = int64_t(blockIdx.x) * kRowsPerBlock; first < a.chosen; first += int64_t(gridDim.x) * kRowsPerBlock) {
    int64_t row = first + threadIdx.x / kGroup;
    bool valid = row < a.chosen;
    if (valid && a.rows.data) {
      row = a.rows[row];
      valid = a.rowCheck.allows(row);
      mine.mass += !valid && lane() == 0;
    }
    if (valid && lane() == 0 && t.counts) atomicAdd(t.counts + row, 1);
    if (t.labelled()) {
      mine.addLabelled<T>(a, valid ? row : 0, valid ? t.weights[row] : 0);
    } else if (valid) {
      mine.addTargets<T>(t, row, t.weights[row]);
    }
  }
  blockSum<kThreads>(mine.sum, mine.mass);

  if (threadIdx.x == 0) a.sums[2 * blockIdx.x] = mine.sum, a.sums[2 * blockIdx.x + 1] = mine.mass;
  if (!blockArrivesLast<Writers::kFirstThread>(a.finished, gridDim.x - 1)) return;
  Tally all;
  const volatile double* sums = a.sums;
  for (unsigned b = threadIdx.x; b < gridDim.x; b += kThreads) all.sum += sums[2 * b], all.mass += sums[2 * b + 1];
  blockSum<kThreads>(all.sum, all.mass);
  if (threadIdx.x != 0) return;
  const double score = all.mass != 0 ? all.sum / all.mass : 0;
  if (t.mass) *t.mass = all.mass;
  if (t.score == kAccuracy) {
    *static_cast<f64*>(a.mean) = score;
  } else {
    *static_cast<T*>(a.mean) = narrow<T>(score);
  }
}

template <class T> DEVICE void gradient(const GradArgs& a) {
  using F = Compute<T>;
  const Task& t = a.task;
  const int64_t row = int64_t(blockIdx.x) * kRowsPerBlock + threadIdx.x / kGroup;
  const F mass = *t.mass;
  const i32 count = row >= a.rows || mass == 0 ? 0 : t.counts ? t.counts[row] : 1;
  F weight = count > 0 ? count * F(t.weights[row]) : 0;
  i32 label = 0;
  if (weight != 0 && t.labelled()) {
    label = t.labels[row];
    weight = label < 0 || label >= t.classes ? 0 : weight * t.classWeights[label];  // The loss has reported a bad one.
  }
  const bool active = weight != 0;
  const Row<T> x(t.logits, active ? row : 0, active && t.labelled() ? t.classes : 0);
  const Softmax<T> s(x);
  if (row >= a.rows) return;

  if (active) weight = widen(*static_cast<const T*>(a.seed)) * weight / mass;
  auto slope = [&](int64_t j) -> F {
    if (t.labelled()) return exp(x[j] - s.top) / s.sum - (j == label);
    const F own = t.classWeights[j], y = Row<T>(t.targets, row, t.classes)[j];
    if (t.score == kBinaryCrossEntropy) return (1 - y) * logistic(x[j]) - own * y * logistic(-x[j]);
    return own == 0 ? 0 : own * 2 * (x[j] - y);
  };
  T* grad = static_cast<T*>(a.grad.data) + row * a.grad.rowStep;
#pragma unroll 1
  for (int64_t j = lane(); j < t.classes; j += kGroup) grad[j * a.grad.classStep] = narrow<T>(active ? weight * slope(j) : 0);
}

#define KERNELS(T)                                                \
  KERNEL(loss_mean_##T, MeanArgs, kThreads, 4) { mean<T>(args); } \
  KERNEL(loss_grad_##T, GradArgs, kThreads, 4) { gradient<T>(args); }
FOR_EACH_FLOAT(KERNELS)
