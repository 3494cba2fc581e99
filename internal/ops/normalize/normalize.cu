// Layer, RMS and batch norm. With u = (x - mean) * scale, y = u * weight + bias.
//
// normalize_rows, normalize_rows_grad: layer and RMS norm.
//   Group: up to a warp of lanes takes one row. It goes over the row once for each
//          sum and once to write, and finds it in the cache after the first time.
//
// The others walk as columnwise.cuh says.
//   normalize_moments       the statistics of columns, by Welford's update and
//                           Chan's join, which subtract no large sums
//   normalize_columns       batch norm's y
//   normalize_sums          the column sums of dy and dy * u, for every kind: the
//                           gradients of the bias and the weight
//   normalize_columns_grad  batch norm's dx
//
// All are bound by memory. A small batch norm takes held.cu.
#include "internal/ops/normalize/normalize.cuh"

// Group is the lanes of one row. One past the last row has no columns, so that
// all the lanes of a warp reach every shuffle.
template <int N> struct Group {
  int64_t row, width;
  int lanes, lane;

  DEVICE Group(const NormArgs& a) : lanes(a.group), lane(threadIdx.x % a.group) {
    row = int64_t(blockIdx.x) * (kThreads / lanes) + threadIdx.x / lanes;
    width = row < a.tiling.rows ? a.tiling.width : 0;
  }
  template <class Body> DEVICE void each(Body body) const {
#pragma unroll 1
    for (int64_t column = lane * N; column < width; column += lanes * N) body(column);
  }
  template <class F> DEVICE F mean(F sum) const { return allReduce(sum, lanes) / F(width); }
};

template <class T, int N> DEVICE void rows(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  const Group<N> g(a);
  F mean = 0, squares = 0;
  if (a.kind == kLayer) {
    g.each([&](int64_t column) {
      const V x(a.x, g.row, column);
      EACH(i, N) mean += x.at[i];
    });
    mean = g.mean(mean);
  }
  g.each([&](int64_t column) {
    const V x(a.x, g.row, column);
    EACH(i, N) squares += (x.at[i] - mean) * (x.at[i] - mean);
  });
  const auto stats = Stats<F>::of(mean, g.mean(squares), a.epsilon);
  if (g.width > 0 && g.lane == 0) static_cast<Stats<F>*>(a.stats)[g.row] = stats;
  g.each([&](int64_t column) {
    V x(a.x, g.row, column);
    const V weight = V::parameter(a.weight, column, 1), bias = V::parameter(a.bias, column, 0);
    EACH(i, N) x.at[i] = stats.unit(x.at[i]) * weight.at[i] + bias.at[i];
    x.store(a.out, g.row, column);
  });
}

template <class T, int N> DEVICE void rowsGrad(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  const Group<N> g(a);
  const Stats<F> stats = static_cast<const Stats<F>*>(a.stats)[g.width > 0 ? g.row : 0];
  F sum = 0, moment = 0;
  g.each([&](int64_t column) {
    const V x(a.x, g.row, column), dy(a.dy, g.row, column), weight = V::parameter(a.weight, column, 1);
    EACH(i, N) sum += dy.at[i] * weight.at[i], moment += dy.at[i] * weight.at[i] * stats.unit(x.at[i]);
  });
  sum = a.kind == kLayer ? g.mean(sum) : 0;
  moment = g.mean(moment);
  g.each([&](int64_t column) {
    V x(a.x, g.row, column);
    const V dy(a.dy, g.row, column), weight = V::parameter(a.weight, column, 1);
    EACH(i, N) x.at[i] = stats.scale * (dy.at[i] * weight.at[i] - sum - stats.unit(x.at[i]) * moment);
    x.store(a.out, g.row, column);
  });
}

// Moments is a Part: a count, a mean, and the sum of squares about that mean.
template <class F> struct Moments : Sums<F, 3> {
  DEVICE void join(const Moments& other) {
    if (other.at[0] == 0) return;
    F* at = this->at;
    const F gap = other.at[1] - at[1], share = other.at[0] / (at[0] + other.at[0]);
    at[2] += other.at[2] + gap * (gap * at[0] * share);
    at[1] += gap * share;
    at[0] += other.at[0];
  }
};

template <class T, int N> DEVICE void moments(const NormArgs& a) {
  using F = Compute<T>;
  const Walk<N> w(a.tiling);
  Moments<F> mine[N] = {};
  const int64_t rows = a.trueRows();
  F count = 0;
#pragma unroll 1
  for (int64_t row = w.first; row < rows; row += w.step) {
    const Values<T, N> x(a.x, row, w.column);
    const F share = 1 / ++count;
    EACH(i, N) {
      const F gap = x.at[i] - mine[i].at[1];
      mine[i].at[1] += gap * share;
      mine[i].at[2] += gap * (x.at[i] - mine[i].at[1]);
    }
  }
  EACH(i, N) mine[i].at[0] = count;
  joinRows(a.tiling, mine, [&](int64_t column, Moments<F> all) { keepColumn(a, column, rows, all.at[1], all.at[2]); });
}

template <class T, int N> DEVICE void columns(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  const Walk<N> w(a.tiling);
  const V weight = V::parameter(a.weight, w.column, 1), bias = V::parameter(a.bias, w.column, 0);
  Stats<F>*kept = static_cast<Stats<F>*>(a.stats) + w.column, stats[N];
  EACH(i, N) {
    if (a.kind == kFrozen) {
      stats[i] = runningStats<F>(a, w.column + i);
      if (w.first == 0) kept[i] = stats[i];
    } else {
      stats[i] = kept[i];
    }
  }
  const int64_t rows = a.trueRows();
#pragma unroll 1
  for (int64_t row = w.first; row < a.tiling.rows; row += w.step) {
    V x(a.x, row, w.column);
    EACH(i, N) x.at[i] = row < rows ? stats[i].result(a, x.at[i], weight.at[i], bias.at[i]) : 0;
    x.store(a.out, row, w.column);
  }
}

template <class T, int N> DEVICE void sums(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  const Walk<N> w(a.tiling);
  const Stats<F>* kept = static_cast<const Stats<F>*>(a.stats);
  Stats<F> stats[N] = {};
  if (a.kind >= kBatch) EACH(i, N) stats[i] = kept[w.column + i];
  const V weight = V::parameter(a.weight, w.column, 1), bias = V::parameter(a.bias, w.column, 0);
  const int64_t rows = a.trueRows();
  Sums<F, 2> mine[N] = {};
#pragma unroll 1
  for (int64_t row = w.first; row < rows; row += w.step) {
    V x(a.x, row, w.column), dy(a.dy, row, w.column);
    if (a.kind < kBatch) EACH(i, N) stats[i] = kept[row];
    EACH(i, N) dy.at[i] = stats[i].gate(a, dy.at[i], x.at[i], weight.at[i], bias.at[i]);
    EACH(i, N) mine[i].at[0] += dy.at[i], mine[i].at[1] += dy.at[i] * stats[i].unit(x.at[i]);
  }
  joinRows(a.tiling, mine, [&](int64_t column, Sums<F, 2> all) {
    static_cast<Sums<F, 2>*>(a.sums)[column] = all;
    if (a.dbias) static_cast<T*>(a.dbias)[column] = narrow<T>(all.at[0]);
    if (a.dweight) static_cast<T*>(a.dweight)[column] = narrow<T>(all.at[1]);
  });
}

template <class T, int N> DEVICE void columnsGrad(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  const Walk<N> w(a.tiling);
  const V weight = V::parameter(a.weight, w.column, 1), bias = V::parameter(a.bias, w.column, 0);
  const int64_t rows = a.trueRows();
  const bool frozen = a.frozen(rows);
  const F share = 1 / F(rows);
  Stats<F> stats[N];
  Sums<F, 2> all[N] = {};
  EACH(i, N) stats[i] = static_cast<const Stats<F>*>(a.stats)[w.column + i];
  if (a.kind == kBatch) EACH(i, N) all[i] = static_cast<const Sums<F, 2>*>(a.sums)[w.column + i];
#pragma unroll 1
  for (int64_t row = w.first; row < a.tiling.rows; row += w.step) {
    V dy(a.dy, row, w.column);
    if (!frozen || a.relu) {
      const V x(a.x, row, w.column);
      EACH(i, N) dy.at[i] = stats[i].gate(a, dy.at[i], x.at[i], weight.at[i], bias.at[i]);
      if (!frozen) EACH(i, N) dy.at[i] -= share * (all[i].at[0] + stats[i].unit(x.at[i]) * all[i].at[1]);
    }
    EACH(i, N) dy.at[i] = row < rows ? dy.at[i] * (stats[i].scale * weight.at[i]) : 0;
    dy.store(a.out, row, w.column);
  }
}

#define NORM(name, body, T, N) KERNEL(normalize_##name##_##T##_##N, NormArgs, kThreads, N == 8 ? 2 : 4) { body<T, N>(args); }
#define KERNELS(T, N)                                          \
  NORM(rows, rows, T, N) NORM(rows_grad, rowsGrad, T, N)       \
  NORM(moments, moments, T, N) NORM(columns, columns, T, N)    \
  NORM(sums, sums, T, N) NORM(columns_grad, columnsGrad, T, N)
FOR_EACH_ACCESS(KERNELS)
