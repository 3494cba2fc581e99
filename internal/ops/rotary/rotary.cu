// rotary: turns each pair of features by position * exp(decay * pair).
//
// Thread: one pair. For types narrower than double its angle is a 64-bit fraction of
//         a turn. Whole turns overflow, so a large position costs no accuracy.
#include "internal/kernel/common.cuh"
#include "internal/ops/rotary/rotary.go.cuh"

constexpr uint64_t kRadian = 0x28be60db9391054a;  // 2^64 / (2 pi)

struct RotaryArgs {
  void* y;
  const void* x;
  const i32* positions;  // null to number the rows
  Batch<3> batch;        // the rows of y, of x and of positions
  int64_t allRows, rows, pairs;
  int64_t yStep, xStep;  // along the last axis
  int64_t step, gap;     // from pair to pair, and within one
  int64_t sign;
  double decay;
  uint64_t ratios[kPairBits];  // 2^64 * exp(decay * 2^bit)
};
SAME_LAYOUT(rotaryArgs, RotaryArgs);

DEVICE void sinCos(const RotaryArgs& a, int64_t position, int64_t pair, double& s, double& c) {
  sincos(position * exp(a.decay * pair), &s, &c);
}

DEVICE void sinCos(const RotaryArgs& a, int64_t position, int64_t pair, float& s, float& c) {
  uint64_t speed = kRadian;
#pragma unroll 1
  for (int bit = 0; pair >> bit != 0; bit++) {
    if (pair >> bit & 1) speed = __umul64hi(speed, a.ratios[bit]);
  }
  const uint64_t angle = uint64_t(position) * speed;
  sincospif(fmaf(float(uint32_t(angle)), 0x1p-63f, float(int32_t(angle >> 32)) * 0x1p-31f), &s, &c);
}

template <class T> DEVICE void turn(const RotaryArgs& a) {
  using F = Compute<T>;
  const int64_t thread = int64_t(blockIdx.x) * kThreads + threadIdx.x, row = thread / a.pairs, pair = thread % a.pairs;
  if (row >= a.allRows) return;
  const int64_t position = a.positions ? a.positions[a.batch.offset(2, row)] : row % a.rows;
  F s, c;
  sinCos(a, a.sign * position, pair, s, c);
  const T* x = static_cast<const T*>(a.x) + a.batch.offset(1, row) + pair * a.step * a.xStep;
  T* y = static_cast<T*>(a.y) + a.batch.offset(0, row) + pair * a.step * a.yStep;
  const F first = widen(x[0]), second = widen(x[a.gap * a.xStep]);
  y[0] = narrow<T>(first * c - second * s);
  y[a.gap * a.yStep] = narrow<T>(first * s + second * c);
}

#define ROTARY(T) KERNEL(rotary_##T, RotaryArgs, kThreads, 4) { turn<T>(args); }
FOR_EACH_FLOAT(ROTARY)
