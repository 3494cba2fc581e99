// What the kernels of the norms share.
#pragma once

#include "internal/kernel/shuffle.cuh"
#include "internal/ops/columnwise/columnwise.cuh"
#include "internal/ops/normalize/cuda.go.cuh"
#include "internal/ops/normalize/normalize.go.cuh"

struct NormArgs {
  Tiling tiling;
  Matrix out, x, dy;
  Matrix weight, bias;  // one row each, or null
  void* stats;          // a Stats for each row or column
  void* sums;           // a Sums<F, 2> for each column
  void *dweight, *dbias;
  void *mean, *variance;  // the running ones, of the compute type
  int64_t meanStep, varianceStep;
  const i32* count;  // of the true rows, or null
  int64_t perCount;  // rows
  double epsilon, momentum;
  Kind kind;
  int32_t group;
  bool relu, running;

  DEVICE int64_t trueRows() const { return count ? min(max(*count, 0) * perCount, tiling.rows) : tiling.rows; }

  // frozen tells whether the running statistics stand in for those of so many rows.
  DEVICE bool frozen(int64_t rows) const { return kind == kFrozen || (running && rows <= 1); }
};
SAME_LAYOUT(normArgs, NormArgs);

template <class F> struct Stats {
  F mean, scale;

  static DEVICE Stats of(F mean, F variance, F epsilon) { return {mean, 1 / sqrt(variance + epsilon)}; }
  DEVICE F unit(F x) const { return (x - mean) * scale; }

  // The gradient computes y again to find what the ReLU has cut, so its rounding is spelled out.
  DEVICE F y(F x, F weight, F bias) const { return fma(unit(x), weight, bias); }
  DEVICE F result(const NormArgs& a, F x, F weight, F bias) const { return gate(a, y(x, weight, bias), x, weight, bias); }
  DEVICE F gate(const NormArgs& a, F v, F x, F weight, F bias) const { return a.relu && y(x, weight, bias) <= 0 ? 0 : v; }
};

// Values is N adjacent elements, widened.
template <class T, int N> struct Values {
  Compute<T> at[N];

  DEVICE Values() {}
  DEVICE Values(const Matrix& m, int64_t row, int64_t column) {
    const Pack<T, N> pack = m.at<T, N>(row, column);
    EACH(i, N) at[i] = widen(pack.at[i]);
  }
  static DEVICE Values parameter(const Matrix& m, int64_t column, Compute<T> otherwise) {
    if (m.data) return Values(m, 0, column);
    Values v;
    EACH(i, N) v.at[i] = otherwise;
    return v;
  }
  DEVICE void store(const Matrix& m, int64_t row, int64_t column) const {
    Pack<T, N> pack;
    EACH(i, N) pack.at[i] = narrow<T>(at[i]);
    m.at<T, N>(row, column) = pack;
  }
};

template <class F> DEVICE F& running(void* vector, int64_t at) { return static_cast<F*>(vector)[at]; }

template <class F> DEVICE Stats<F> runningStats(const NormArgs& a, int64_t column) {
  return Stats<F>::of(running<F>(a.mean, column * a.meanStep), running<F>(a.variance, column * a.varianceStep), a.epsilon);
}

// columnStats returns the statistics for a column whose rows have the given mean, and sum of squares about it.
template <class F> DEVICE Stats<F> columnStats(const NormArgs& a, int64_t column, int64_t rows, F mean, F squares) {
  if (rows == 0) return {};
  return a.frozen(rows) ? runningStats<F>(a, column) : Stats<F>::of(mean, squares / F(rows), a.epsilon);
}

// keepColumn stores those, and moves the running ones unless they stand in.
template <class F> DEVICE void keepColumn(const NormArgs& a, int64_t column, int64_t rows, F mean, F squares) {
  static_cast<Stats<F>*>(a.stats)[column] = columnStats(a, column, rows, mean, squares);
  if (!a.running || a.frozen(rows)) return;
  F &keptMean = running<F>(a.mean, column * a.meanStep), &keptVariance = running<F>(a.variance, column * a.varianceStep);
  const F momentum = a.momentum, oldMean = keptMean, oldVariance = keptVariance;
  keptMean = (1 - momentum) * oldMean + momentum * mean;
  keptVariance = (1 - momentum) * oldVariance + momentum * squares / F(rows - 1);
}
