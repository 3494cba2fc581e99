// aggregate: y = a·dropout(x[nodes]), or each target's own row beside the mean of its entries.
//
// Thread: kRun adjacent columns of one target, so a warp's reads of a row are contiguous
//         whatever the width. It sums the entries in their order, kBatch loads at a time.
//
// Bound by the gather of rows from memory. In half precision the random words take
// over half as long, and are drawn while the loads are in flight.
#include "internal/kernel/divisor.cuh"
#include "internal/ops/philox/draw.cuh"
#include "internal/recipe/internal/aggregate/aggregate.go.cuh"
#include "internal/sparse/each.cuh"

template <class T> struct AggregateArgs {
  Pack<T, kRun>* y;
  const Pack<T, kRun>* x;
  const uint32_t *nodes, *ptr, *col;
  const T* values;        // null if all are 1
  const uint32_t* state;  // of the draw; null if nothing is dropped
  Divisor64 runs;         // in a row of x
  int64_t targets;
  uint64_t threshold;
  float scale;
  bool whole, beside;
};
SAME_LAYOUT(aggregateArgs, AggregateArgs<f32>);

constexpr int kBatch = 5;

template <class T> DEVICE void aggregate(const AggregateArgs<T>& a) {
  int64_t row = eachIndex();
  const uint32_t run = a.runs.split(row), runs = a.runs.value;
  if (row >= a.targets) return;
  Draw draw;
  if (a.state) {
    for (int i = 0; i < 4; i++) draw.state[i] = a.state[i];
  }

  struct Source {
    uint32_t node;
    Pack<T, kRun> x;
  };
  auto load = [&](uint32_t column) -> Source {
    const uint32_t node = a.nodes[column];
    return {node, a.x[uint64_t(a.whole ? node : column) * runs + run]};
  };
  auto add = [&](float (&sum)[kRun], float weight, const Source& source) {
    float x[kRun];
    for (int k = 0; k < kRun; k++) x[k] = widen(source.x.at[k]);
    if (a.state) draw.drop(a.threshold, (uint64_t(source.node) * runs + run) * kRun, x);
    for (int k = 0; k < kRun; k++) sum[k] += weight * x[k];
  };
  auto store = [&](int64_t at, float factor, const float (&sum)[kRun]) {
    Pack<T, kRun> y;
    for (int k = 0; k < kRun; k++) y.at[k] = narrow<T>(factor * sum[k]);
    a.y[at * runs + run] = y;
  };

  const uint32_t first = a.ptr[row], end = a.ptr[row + 1];
  const Source own = a.beside ? load(row) : Source{};
  float sum[kRun] = {};
#pragma unroll 1
  for (uint32_t e = first; e < end; e += kBatch) {
    Source sources[kBatch];
#pragma unroll
    for (int j = 0; j < kBatch; j++) sources[j] = load(a.col[min(e + j, end - 1)]);  // Without a branch, all are in flight at once.
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      if (e + j < end) add(sum, a.values ? widen(a.values[e + j]) : 1, sources[j]);
    }
  }
  if (!a.beside) return store(row, a.scale, sum);
  store(2 * row + 1, a.scale / max(end - first, 1), sum);
  float self[kRun] = {};
  add(self, 1, own);
  store(2 * row, a.scale, self);
}

KERNEL(aggregate_f32, AggregateArgs<f32>, kEachThreads, 4) { aggregate(args); }
KERNEL(aggregate_bf16, AggregateArgs<bf16>, kEachThreads, 4) { aggregate(args); }
