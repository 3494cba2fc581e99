// rotary: turns each pair of features by position * exp(decay * pair).
//
// Thread: one pair. Its angle is worked out in double, and for narrower types loses
//         its whole turns there, so a large position costs them no accuracy.
#include "internal/kernel/common.cuh"

constexpr int kThreads = 256;
constexpr double kTurn = 6.283185307179586;

struct RotaryArgs {
  void* y;
  const void* x;
  const i32* positions;  // null to number the rows
  Batch<3> batch;        // the rows of y, of x and of positions
  int64_t allRows, rows, pairs;
  int64_t yStep, xStep;  // along the last axis
  int64_t step, gap;     // from pair to pair, and within one
  double decay, sign;
};

template <class T> DEVICE void turn(const RotaryArgs& a) {
  using F = Compute<T>;
  const int64_t thread = int64_t(blockIdx.x) * kThreads + threadIdx.x, row = thread / a.pairs, pair = thread % a.pairs;
  if (row >= a.allRows) return;
  const double position = a.positions ? a.positions[a.batch.offset(2, row)] : row % a.rows;
  const double whole = a.sign * position * exp(a.decay * pair);
  const F angle = sizeof(F) == sizeof(double) ? whole : whole - kTurn * rint(whole * (1 / kTurn));
  const F s = sin(angle), c = cos(angle);
  const T* x = static_cast<const T*>(a.x) + a.batch.offset(1, row) + pair * a.step * a.xStep;
  T* y = static_cast<T*>(a.y) + a.batch.offset(0, row) + pair * a.step * a.yStep;
  const F first = widen(x[0]), second = widen(x[a.gap * a.xStep]);
  y[0] = narrow<T>(first * c - second * s);
  y[a.gap * a.yStep] = narrow<T>(first * s + second * c);
}

#define ROTARY(T) KERNEL(rotary_##T, RotaryArgs, kThreads, 4) { turn<T>(args); }
FOR_EACH_FLOAT(ROTARY)
