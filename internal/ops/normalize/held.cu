// normalize_held, normalize_held_grad: batch norm of few rows, in one launch each way.
//
// Block:  N adjacent columns, of all the rows. So it needs nothing of another block.
// Thread: kHeldRows rows, which it loads at once and keeps in registers.
//
// Bound by latency: one trip to memory, the block's sums, and the stores.
#include "internal/kernel/dependent.cuh"
#include "internal/ops/normalize/normalize.cuh"

constexpr int kHeldWarps = kHeldThreads / kWarp;

DEVICE int heldRow(int k) { return k * kHeldThreads + threadIdx.x; }

// Held is a thread's part of a matrix, with zeros past its end.
template <class T, int N> struct Held {
  Values<T, N> row[kHeldRows];

  DEVICE Held(const NormArgs& a, const Matrix& m) {
    Pack<T, N> packs[kHeldRows] = {};
    EACH(k, kHeldRows) if (heldRow(k) < a.tiling.rows) packs[k] = m.at<T, N>(heldRow(k), blockIdx.x * N);
    EACH(k, kHeldRows) EACH(i, N) row[k].at[i] = widen(packs[k].at[i]);
  }
  DEVICE void store(const NormArgs& a) const {
    EACH(k, kHeldRows) if (heldRow(k) < a.tiling.rows) row[k].store(a.out, heldRow(k), blockIdx.x * N);
  }
};

// sumAll gives every thread the block's sum of each value. Each call has its own room.
template <class F, int N> DEVICE void sumAll(F (&values)[N], F (&room)[N][kHeldWarps]) {
  EACH(i, N) values[i] = allReduce(values[i], kWarp);
  if (threadIdx.x % kWarp == 0) EACH(i, N) room[i][threadIdx.x / kWarp] = values[i];
  __syncthreads();
  EACH(i, N) values[i] = allReduce(room[i][threadIdx.x % kHeldWarps], kHeldWarps);
}

template <class T, int N> DEVICE void forward(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  __shared__ F room[2][N][kHeldWarps];
  const int column = blockIdx.x * N;
  awaitPriorGrid();
  Held<T, N> x(a, a.x);
  const V weight = V::parameter(a.weight, column, 1), bias = V::parameter(a.bias, column, 0), first(a.x, 0, column);
  const int rows = a.trueRows();

  // The differences from the first row keep a large mean from spoiling the sum.
  F mean[N] = {}, squares[N] = {};
  EACH(k, kHeldRows) if (heldRow(k) < rows) EACH(i, N) mean[i] += x.row[k].at[i] - first.at[i];
  sumAll(mean, room[0]);
  EACH(i, N) mean[i] = first.at[i] + mean[i] / F(rows);
  EACH(k, kHeldRows) if (heldRow(k) < rows) EACH(i, N) squares[i] += (x.row[k].at[i] - mean[i]) * (x.row[k].at[i] - mean[i]);
  sumAll(squares, room[1]);

  EACH(i, N) {
    const Stats<F> stats = columnStats(a, column + i, rows, mean[i], squares[i]);
    EACH(k, kHeldRows) x.row[k].at[i] = heldRow(k) < rows ? stats.result(a, x.row[k].at[i], weight.at[i], bias.at[i]) : 0;
  }
  x.store(a);

  // The last warp has the fewest rows.
  const int own = kHeldThreads - 1 - threadIdx.x;
  F ownMean = 0, ownSquares = 0;
  EACH(i, N) if (own == i) ownMean = mean[i], ownSquares = squares[i];
  if (own < N) keepColumn(a, column + own, rows, ownMean, ownSquares);
}

template <class T, int N> DEVICE void backward(const NormArgs& a) {
  using F = Compute<T>;
  using V = Values<T, N>;
  __shared__ F room[2 * N][kHeldWarps];
  const int column = blockIdx.x * N;
  awaitPriorGrid();
  Held<T, N> x(a, a.x), dy(a, a.dy);
  const V weight = V::parameter(a.weight, column, 1), bias = V::parameter(a.bias, column, 0);
  const int rows = a.trueRows();
  F scale[N], sums[2 * N] = {};
  EACH(i, N) {
    const Stats<F> stats = static_cast<const Stats<F>*>(a.stats)[column + i];
    scale[i] = stats.scale * weight.at[i];
    EACH(k, kHeldRows) {
      F &d = dy.row[k].at[i], &u = x.row[k].at[i];
      d = stats.gate(a, d, u, weight.at[i], bias.at[i]), u = stats.unit(u);
      if (heldRow(k) < rows) sums[i] += d, sums[N + i] += d * u;
    }
  }
  sumAll(sums, room);
  if (threadIdx.x == 0) EACH(i, N) {
    if (a.dbias) static_cast<T*>(a.dbias)[column + i] = narrow<T>(sums[i]);
    if (a.dweight) static_cast<T*>(a.dweight)[column + i] = narrow<T>(sums[N + i]);
  }
  if (!a.out.data) return;
  const F share = 1 / F(rows);
  EACH(k, kHeldRows) EACH(i, N) {
    F& d = dy.row[k].at[i];
    if (!a.frozen(rows)) d -= share * (sums[i] + x.row[k].at[i] * sums[N + i]);
    d = heldRow(k) < rows ? d * scale[i] : 0;
  }
  dy.store(a);
}

#define KERNELS(T, N)                                                                        \
  KERNEL(normalize_held_##T##_##N, NormArgs, kHeldThreads, 1) { forward<T, N>(args); }       \
  KERNEL(normalize_held_grad_##T##_##N, NormArgs, kHeldThreads, 1) { backward<T, N>(args); }
FOR_EACH_ACCESS(KERNELS)
