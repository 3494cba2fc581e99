// fold: each output is a reduction of one line. lines.cuh has how the work is divided.
#include "internal/ops/lines/lines.cuh"
#include "internal/ops/pointwise/overflow.cuh"
#include "internal/ops/reduce/cuda.go.cuh"

struct FoldArgs {
  Lines lines;
  int64_t divisor;  // of a sum
  IndexCheck overflow;
};
SAME_LAYOUT(foldArgs, FoldArgs);

template <class T> struct Sum {
  using F = Compute<T>;
  using Result = T;
  F sum = 0;

  static DEVICE T padding() { return narrow<T>(0); }
  DEVICE void merge(const Sum& other) { sum += other.sum; }

  template <int N> DEVICE void add(const F (&x)[1][N], uint32_t, uint32_t) {
    F part = x[0][0];
    EACH(j, N - 1) part += x[0][1 + j];
    sum += part;
  }

  DEVICE Result result(int64_t divisor, const IndexCheck& overflow) const {
    if (divisor == 1) return fitted<T>(sum, overflow);
    if (divisor > 1 << 24) return nearest<T>(sum / double(divisor));  // A float cannot hold it.
    return nearest<T>(sum / F(int32_t(divisor)));
  }
};

// beats orders NaN above every number.
template <class F> DEVICE bool beats(F a, F b) { return a > b || (a != a && b == b); }

template <class T> struct Max {
  using F = Compute<T>;
  using Result = T;
  F value = -INFINITY;

  static DEVICE T padding() { return nearest<T>(-INFINITY); }
  DEVICE void merge(const Max& other) { value = beats(other.value, value) ? other.value : value; }
  template <int N> DEVICE void add(const F (&x)[1][N], uint32_t, uint32_t) { EACH(j, N) merge({x[0][j]}); }
  DEVICE Result result(int64_t, const IndexCheck&) const { return narrow<T>(value); }
};

template <class T> struct ArgMax {
  using F = Compute<T>;
  using Result = i32;
  F value = -INFINITY;
  uint32_t index = UINT32_MAX;

  static DEVICE T padding() { return Max<T>::padding(); }  // It comes last, so it loses a tie.

  DEVICE void merge(const ArgMax& other) {
    if (beats(other.value, value) || (!beats(value, other.value) && other.index < index)) value = other.value, index = other.index;
  }

  template <int N> DEVICE void add(const F (&x)[1][N], uint32_t first, uint32_t gap) { EACH(j, N) merge({x[0][j], first + j * gap}); }
  DEVICE Result result(int64_t, const IndexCheck&) const { return index; }
};

template <template <class> class R, class T, Access kAccess> DEVICE void fold(const FoldArgs& args) {
  constexpr int kLines = kLinesOf<T, kAccess>;
  eachLine<T, kAccess, 1, false>(args.lines, [&](auto& walk) {
    R<T> folds[kLines];
    walk.open(walk.line, true);
    if (!walk.fold(folds) || !walk.leads()) return;
    typename R<T>::Result results[kLines];
    if (args.divisor == 1) {
      EACH(i, kLines) results[i] = folds[i].result(1, args.overflow);
    } else {
      EACH(i, kLines) results[i] = folds[i].result(args.divisor, args.overflow);
    }
    walk.put(results);
  });
}

#define FOLD(name, R, variant, access, T) KERNEL(fold_##name##_##variant, FoldArgs, kMostThreads, 1) { fold<R, T, access>(args); }
#define SUM(variant, access, T) FOLD(sum, Sum, variant, access, T)
#define MAXIMA(variant, access, T) FOLD(max, Max, variant, access, T) FOLD(argmax, ArgMax, variant, access, T)
FOR_EACH_VARIANT(SUM)
SUM(single_i32, kSingle, i32)
SINGLE_VARIANTS(MAXIMA)
MAXIMA(single_i32, kSingle, i32)
