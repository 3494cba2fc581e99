// The launches before and after the matrix product that multiplies many vectors by a triangle.
//
// triangle_fill:  a full matrix from the triangle, with zeros in the other. Warp: one row.
// triangle_mend:  those zeros spread a NaN or an infinity to results whose sums do not hold
//                 it, so the results that are not finite are computed again. Warp: one vector.
//                 A sum stops at a NaN, so that operands full of them cost little.
#include "blas/triangle_cuda.go.cuh"
#include "internal/kernel/common.cuh"

template <class T> struct TriangleArgs {
  T* to;
  const T *a, *x;
  Batch<3> lines;  // the rows or the vectors: of to, a and x
  int64_t count, n, toStep, rowStep, colStep;
  bool lower, unit;

  DEVICE int64_t first(int64_t row) const { return lower ? 0 : row; }
  DEVICE int64_t last(int64_t row) const { return lower ? row : n - 1; }
};
SAME_LAYOUT(triangleArgs, TriangleArgs<f32>);

constexpr int kAtOnce = 8;  // loads in flight

DEVICE int64_t warpIndex() { return (int64_t(blockIdx.x) * kTriangleThreads + threadIdx.x) / kWarp; }

template <class T> DEVICE void fill(const TriangleArgs<T>& args) {
  const int64_t line = warpIndex(), row = line % args.n;
  if (line >= args.count) return;
  T* __restrict__ const to = args.to + args.lines.offset(0, line);
  const T* __restrict__ const a = args.a + args.lines.offset(1, line);
#pragma unroll kAtOnce
  for (int64_t col = threadIdx.x % kWarp; col < args.n; col += kWarp) {
    const bool one = args.unit && col == row, stored = !one && args.first(row) <= col && col <= args.last(row);
    to[col] = stored ? __ldg(a + col * args.colStep) : narrow<T>(one);
  }
}

template <class T> DEVICE void mend(const TriangleArgs<T>& args) {
  const int64_t line = warpIndex();
  if (line >= args.count) return;
  T* const y = args.to + args.lines.offset(0, line);
  const T *const a = args.a + args.lines.offset(1, line), *const x = args.x + args.lines.offset(2, line);
  Compute<T> zero = 0;  // unless a result is not finite
#pragma unroll kAtOnce
  for (int64_t row = threadIdx.x % kWarp; row < args.n; row += kWarp) zero += 0 * widen(y[row * args.toStep]);
  if (zero == 0) return;
#pragma unroll 1
  for (int64_t row = threadIdx.x % kWarp; row < args.n; row += kWarp) {
    if (isfinite(widen(y[row * args.toStep]))) continue;
    Compute<T> sum = 0;
#pragma unroll 1
    for (int64_t first = args.first(row); first <= args.last(row) && sum == sum; first += kAtOnce) {
#pragma unroll
      for (int64_t i = 0, col = first; i < kAtOnce; i++, col++) {
        if (col <= args.last(row)) sum = fma(widen(a[row * args.rowStep + col * args.colStep]), widen(x[col]), sum);
      }
    }
    y[row * args.toStep] = narrow<T>(sum);
  }
}

#define TRIANGLE(T)                                                                \
  KERNEL(triangle_fill_##T, TriangleArgs<T>, kTriangleThreads, 4) { fill(args); } \
  KERNEL(triangle_mend_##T, TriangleArgs<T>, kTriangleThreads, 4) { mend(args); }
FOR_EACH_FLOAT(TRIANGLE)
