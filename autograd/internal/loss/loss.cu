// The losses, their gradients, and accuracy, over chosen rows of logits.
//
// Group: kGroup lanes take one row, and walk its classes together.
// Block: kRowsPerBlock rows at a time.
//
// Cross-entropy walks its rows in entropy.cu. Here its terms are only added up.
//
// The means are one launch. Each block sums its rows in double, and the last
// block to finish adds the blocks' sums in order, so results repeat bit for bit.
//
// The gradient goes over all rows, not the chosen ones, and weighs each by how
// often the loss counted it. So an element has one writer even if a row is
// chosen twice, and the other rows need no clearing launch.
#include "autograd/internal/loss/task.cuh"
#include "internal/kernel/arrival.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "autograd/internal/loss/logistic.cuh"

struct MeanArgs {
  Task task;
  Choice choice;
  const void* terms;  // from entropy.cu, or null
  double* sums;       // two for each block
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

  template <class T> DEVICE void addRows(const MeanArgs& a) {
    const Task& t = a.task;
    for (int64_t first = int64_t(blockIdx.x) * kRowsPerBlock; first < a.choice.chosen; first += int64_t(gridDim.x) * kRowsPerBlock) {
      const int64_t item = first + threadIdx.x / kGroup;
      const bool present = item < a.choice.chosen, leads = lane() == 0;
      Chosen<Compute<T>> c(t, a.choice, item);
      const Compute<T> own = present ? c.admit(t, a.choice, leads) : 0;
      if (leads) mass += own;
      if (t.labelled()) {  // All the lanes of a warp must reach hit.
        const double term = hit(Row<T>(t.logits, c.row, c.weight != 0 ? t.classes : 0), c.label);
        if (leads) sum += c.weight * term;
      } else if (present && c.known(a.choice)) {
        addTargets<T>(t, c.row, c.weight);
      }
    }
  }

  template <class F> DEVICE void addTerms(const Term<F>* terms, int64_t count) {
    constexpr int kRound = kTermsInFlight * kThreads;
    for (int64_t first = int64_t(blockIdx.x) * kRound + threadIdx.x; first < count; first += int64_t(gridDim.x) * kRound) {
      Term<F> round[kTermsInFlight] = {};
      EACH(k, kTermsInFlight) if (first + k * kThreads < count) round[k] = terms[first + k * kThreads];
      EACH(k, kTermsInFlight) sum += double(round[k].mass) * round[k].entropy, mass += round[k].mass;
    }
  }
};

template <class T> DEVICE void mean(const MeanArgs& a) {
  const Task& t = a.task;
  Tally mine;
  awaitPriorGrid();
  if (a.terms) {
    mine.addTerms(static_cast<const Term<Compute<T>>*>(a.terms), a.choice.chosen);
  } else {
    mine.addRows<T>(a);
  }
  blockSum<kThreads>(mine.sum, mine.mass);

  Tally all = mine;
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) a.sums[2 * blockIdx.x] = mine.sum, a.sums[2 * blockIdx.x + 1] = mine.mass;
    if (!blockArrivesLast<Writers::kFirstThread>(a.finished, gridDim.x - 1)) return;
    all = {};
    const volatile double* sums = a.sums;
    for (unsigned b = threadIdx.x; b < gridDim.x; b += kThreads) all.sum += sums[2 * b], all.mass += sums[2 * b + 1];
    blockSum<kThreads>(all.sum, all.mass);
  }
  if (threadIdx.x != 0) return;
  const double score = all.mass != 0 ? all.sum / all.mass : 0;
  if (t.mass) *t.mass = all.mass;
  if (t.score == kAccuracy) {
    *static_cast<f64*>(a.mean) = score;
  } else {
    *static_cast<T*>(a.mean) = narrow<T>(score);
  }
}

// gradient is that of a score with targets.
template <class T> DEVICE void gradient(const GradArgs& a) {
  using F = Compute<T>;
  const Task& t = a.task;
  const int64_t row = int64_t(blockIdx.x) * kRowsPerBlock + threadIdx.x / kGroup;
  if (row >= a.rows) return;
  const F mass = *t.mass;
  F weight = mass == 0 ? 0 : t.weightInGradient<F>(row);
  const bool active = weight != 0;
  const Row<T> x(t.logits, row, t.classes);
  if (active) weight = widen(*static_cast<const T*>(a.seed)) * weight / mass;
  auto slope = [&](int64_t j) -> F {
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
