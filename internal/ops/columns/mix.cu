// columns_mix: dst = alpha * src * weights + beta * dst, for a few columns.
//
// Thread: kGroup results of one row. It reads the whole row before it stores
//         any, so dst may be src if it has no more columns than that.
//
// columns_differences: the backward-difference update of dst by the column src.
//
// Thread: one row.
//
// Adjacent threads take adjacent rows, which suits column-major matrices; the
// short rows of a row-major one share cache lines. Bound by memory.
#include "internal/kernel/common.cuh"
#include "internal/ops/columns/cuda.go.cuh"

// Rows is where each row of two views starts.
struct Rows {
  void* dst;
  const void* src;
  Batch<2> batch;
  int64_t count;
};

template <class F> struct MixArgs {
  Rows rows;
  int64_t dstStep, srcStep;
  int64_t results, terms;
  const F* weights;  // [terms, results], or null if they fit in few
  F few[kGroup * kGroup];
  F alpha, beta;
};
SAME_LAYOUT(mixArgs_float32, MixArgs<f32>);
SAME_LAYOUT(mixArgs_float64, MixArgs<f64>);

template <class T> DEVICE void mix(const MixArgs<Compute<T>>& args) {
  using F = Compute<T>;
  const int64_t thread = int64_t(blockIdx.x) * kThreads + threadIdx.x;
  const int64_t row = thread % args.rows.count, first = thread / args.rows.count * kGroup;
  if (first >= args.results) return;
  const int count = args.results - first < kGroup ? args.results - first : kGroup;
  const T* src = static_cast<const T*>(args.rows.src) + args.rows.batch.offset(1, row);
  T* dst = static_cast<T*>(args.rows.dst) + args.rows.batch.offset(0, row) + first * args.dstStep;
  F sums[kGroup] = {};
#pragma unroll 4
  for (int64_t i = 0; i < args.terms; i++) {
    const F term = widen(src[i * args.srcStep]);
    const int64_t at = i * args.results + first;
#pragma unroll
    for (int j = 0; j < kGroup; j++) {
      if (j < count) sums[j] = fma(term, args.weights ? args.weights[at + j] : args.few[at + j], sums[j]);
    }
  }
#pragma unroll
  for (int j = 0; j < kGroup; j++, dst += args.dstStep) {
    if (j < count) *dst = narrow<T>(args.beta == 0 ? args.alpha * sums[j] : fma(args.alpha, sums[j], args.beta * widen(*dst)));
  }
}

struct DifferencesArgs {
  Rows rows;
  int64_t step, order;
};
SAME_LAYOUT(differencesArgs, DifferencesArgs);

template <class T> DEVICE void differences(const DifferencesArgs& args) {
  const int64_t row = int64_t(blockIdx.x) * kThreads + threadIdx.x;
  if (row >= args.rows.count) return;
  T* columns = static_cast<T*>(args.rows.dst) + args.rows.batch.offset(0, row);
  auto column = [&](int64_t j) -> T& { return columns[j * args.step]; };
  auto carried = widen(static_cast<const T*>(args.rows.src)[args.rows.batch.offset(1, row)]);
  column(args.order + 2) = narrow<T>(carried - widen(column(args.order + 1)));
  column(args.order + 1) = narrow<T>(carried);
#pragma unroll 1
  for (int64_t j = args.order; j >= 0; j--) {
    carried += widen(column(j));
    column(j) = narrow<T>(carried);
  }
}

#define COLUMNS(T)                                                                \
  KERNEL(columns_mix_##T, MixArgs<Compute<T>>, kThreads, 4) { mix<T>(args); } \
  KERNEL(columns_differences_##T, DifferencesArgs, kThreads, 4) { differences<T>(args); }
FOR_EACH_FLOAT(COLUMNS)
