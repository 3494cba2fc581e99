// Softmax, its logarithm and their gradients. Each folds a line and then maps it, and
// lines.cuh has how.
#include "internal/ops/lines/exponentials.cuh"
#include "internal/ops/lines/lines.cuh"

template <class T, Access kAccess, bool kLog> DEVICE void softmax(const Lines& lines) {
  using F = Compute<T>;
  constexpr int kLines = kLinesOf<T, kAccess>;
  eachLine<T, kAccess, 1, true>(lines, [](auto& walk) {
    Exponentials<T> e[kLines];
    walk.open(walk.line, true);
    if (!walk.settle(e)) return;
    F norm[kLines];
    EACH(i, kLines) norm[i] = e[i].sum == 0 ? 0 : kLog ? log(e[i].sum) : 1 / e[i].sum;
    walk.map([&](int i, const F(&x)[1], uint32_t) { return kLog ? x[0] - e[i].top - norm[i] : e[i].of(x[0]) * norm[i]; });
  });
}

// Pull is what the gradient of a line takes from all its elements: Σ y·dy, or for the
// logarithm the sum of dy where y is not masked.
template <class T, bool kLog> struct Pull {
  using F = Compute<T>;
  F sum = 0;

  static DEVICE T padding() { return narrow<T>(0); }
  DEVICE void merge(const Pull& other) { sum += other.sum; }

  template <int N> DEVICE void add(const F (&x)[2][N], uint32_t, uint32_t) {
    const auto &y = x[0], &dy = x[1];
    F part = 0;
    EACH(j, N) part += !kLog ? y[j] * dy[j] : y[j] == -INFINITY ? 0 : dy[j];
    sum += part;
  }
};

template <class T, Access kAccess, bool kLog> DEVICE void gradient(const Lines& lines) {
  using F = Compute<T>;
  eachLine<T, kAccess, 2, true>(lines, [](auto& walk) {
    Pull<T, kLog> pull[kLinesOf<T, kAccess>];
    walk.open(walk.line, true);
    if (!walk.settle(pull)) return;
    walk.map([&](int i, const F(&x)[2], uint32_t) {
      const F y = x[0], dy = x[1];
      return !kLog ? y * (dy - pull[i].sum) : y == -INFINITY ? 0 : dy - exponential<T>(y) * pull[i].sum;
    });
  });
}

#define KERNELS(variant, access, T)                                                             \
  KERNEL(softmax_##variant, Lines, kMostThreads, 1) { softmax<T, access, false>(args); }       \
  KERNEL(softmax_log_##variant, Lines, kMostThreads, 1) { softmax<T, access, true>(args); }    \
  KERNEL(softmax_grad_##variant, Lines, kMostThreads, 1) { gradient<T, access, false>(args); } \
  KERNEL(softmax_log_grad_##variant, Lines, kMostThreads, 1) { gradient<T, access, true>(args); }
FOR_EACH_VARIANT(KERNELS)
