// mapsum: the outputs of a formula over a matrix, some of them as partial sums.
//
// Block:      a tile of columns, and a slab of rows, which it takes in several turns.
// Lane group: one row of the tile in each turn. Its rows are a group, for the partial sums.
// Thread:     N columns: a pack, or in a narrow kernel N elements, a lane group apart.
//
// Sums over the rows stay in registers until the end, and those over the columns are
// shuffles. Each partial sum has one writer, so results repeat bit for bit. Bound by memory.
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/mapsum/cuda.go.cuh"
#include "internal/ops/pointwise/work.cuh"

struct Matrix {
  void* data;
  int64_t rowStep, columnStep;

  template <class T> DEVICE T& at(int64_t row, int64_t column) const { return static_cast<T*>(data)[row * rowStep + column * columnStep]; }
  template <class T, int N> DEVICE Pack<T, N>& pack(int64_t row, int64_t column) const {
    return *reinterpret_cast<Pack<T, N>*>(static_cast<T*>(data) + row * rowStep + column);
  }
};

struct MapsumArgs {
  Matrix views[kMaxOutputs + kMaxInputs];  // An output that is summed has its partial sums here.
  double scalars[kMaxInputs];
  int64_t rows, width, terms;  // With fewer terms the last row is short.
  int32_t lanes, tiles, turns;
};
SAME_LAYOUT(mapsumArgs, MapsumArgs);

DEVICE bool overRows(int output) { return formulaConstant<kSummedOverRows>() >> output & 1; }
DEVICE bool overColumns(int output) { return formulaConstant<kSummedOverColumns>() >> output & 1; }

template <class T, int N, bool kWide> DEVICE void mapsum(const MapsumArgs& a) {
  using F = Compute<T>;
  const int down = kThreads / a.lanes, lane = threadIdx.x % a.lanes, tile = blockIdx.x % a.tiles, spacing = kWide ? 1 : a.lanes;
  const int64_t slab = blockIdx.x / a.tiles, top = slab * a.turns * down, group = slab * down + threadIdx.x / a.lanes;
  const int64_t column = int64_t(tile) * a.lanes * N + lane * (kWide ? N : 1);
  auto storeSum = [&](int v, int64_t row, F sum) {
    sum = allReduce(sum, a.lanes);
    if (lane == 0 && row < a.rows) a.views[v].at<F>(row, tile) = sum;
  };

  F sums[kMaxOutputs][N] = {};
#pragma unroll 1
  for (int turn = 0; turn < a.turns && top + turn * down < a.rows; turn++) {
    const int64_t row = top + turn * down + threadIdx.x / a.lanes, left = min(a.width, a.terms - row * a.width) - column;
    auto inside = [&](int i) { return (kWide ? 0 : i * spacing) < left; };
    Pack<T, N> in[kMaxInputs] = {};
    EACH(v, kMaxInputs) {
      const Matrix& m = a.views[kMaxOutputs + v];
      if (!isLoaded(v) || !inside(0)) continue;
      if (kWide && !isRepeated(v)) {
        in[v] = m.pack<T, N>(row, column);
      } else {
        EACH(i, N) if (inside(i)) in[v].at[i] = m.at<T>(row, kWide ? 0 : column + i * spacing);
      }
    }
    F out[kMaxOutputs][N];
    EACH(i, N) {
      F x[kMaxInputs], y[kMaxOutputs];
      EACH(v, kMaxInputs) x[v] = isLoaded(v) ? widen(in[v].at[i]) : F(a.scalars[v]);
      formula(y, x);
      EACH(v, kMaxOutputs) out[v][i] = y[v];
    }
    EACH(v, kMaxOutputs) {
      if (overRows(v)) {
        EACH(i, N) if (inside(i)) sums[v][i] += out[v][i];
      } else if (overColumns(v)) {
        F sum = 0;
        EACH(i, N) if (inside(i)) sum += out[v][i];
        storeSum(v, row, sum);
      } else if (isOutput(v)) {
        Pack<T, N> y;
        EACH(i, N) y.at[i] = narrow<T>(out[v][i]);
        if (kWide && inside(0)) a.views[v].pack<T, N>(row, column) = y;
        if (!kWide) EACH(i, N) if (inside(i)) a.views[v].at<T>(row, column + i * spacing) = y.at[i];
      }
    }
  }
  EACH(v, kMaxOutputs) {
    if (overRows(v) && overColumns(v)) {
      F sum = 0;
      EACH(i, N) sum += sums[v][i];
      storeSum(v, group, sum);
    } else if (overRows(v)) {
      EACH(i, N) if (group < a.rows && column + i * spacing < a.width) a.views[v].at<F>(group, column + i * spacing) = sums[v][i];
    }
  }
}

#define MAPSUM(T)                                                                          \
  KERNEL(mapsum_##T, MapsumArgs, kThreads, 1) { mapsum<T, kNarrowElements, false>(args); } \
  KERNEL(mapsum_##T##_wide, MapsumArgs, kThreads, 1) { mapsum<T, kPack<T>, true>(args); }
FOR_EACH_FLOAT(MAPSUM)
