// The fold that softmax and cross-entropy share.
#pragma once

#include <float.h>

#include "internal/ops/lines/run.cuh"

// quickExp is exp(x) within about |x| + 2 roundings.
DEVICE float quickExp(float x) {
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * float(M_LOG2E)));
  return x;
}

DEVICE double quickExp(double x) { return exp(x); }

// exponential is exp(x), to the accuracy that a result of type T needs.
template <class T> DEVICE Compute<T> exponential(Compute<T> x) { return sizeof(T) == 2 ? quickExp(x) : exp(x); }

// Exponentials is a line's greatest element, and the sum of exp(x − top). top is never
// −Inf, so that a masked element adds 0 and not NaN. A NaN or +Inf makes the sum NaN.
// quickExp is good enough for the sum, where a term far below top has little weight.
template <class T> struct alignas(2 * sizeof(Compute<T>)) Exponentials {
  using F = Compute<T>;
  F top = sizeof(F) == 4 ? -FLT_MAX : -DBL_MAX, sum = 0;

  static DEVICE T padding() { return narrow<T>(-INFINITY); }

  DEVICE F of(F x) const { return exponential<T>(x - top); }

  template <int N> DEVICE void add(const F (&x)[1][N], uint32_t, uint32_t) {
    const F before = top;
    EACH(j, N) top = fmax(top, x[0][j]);
    F part = quickExp(x[0][0] - top);
    EACH(j, N - 1) part += quickExp(x[0][1 + j] - top);
    sum = sum * quickExp(before - top) + part;
  }

  DEVICE void merge(const Exponentials& other) {
    const bool higher = other.top > top;
    const F lower = higher ? top : other.top, lowerSum = higher ? sum : other.sum, higherSum = higher ? other.sum : sum;
    top = higher ? other.top : top;
    sum = lowerSum * quickExp(lower - top) + higherSum;
  }
};
