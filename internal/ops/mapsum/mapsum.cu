// mapsum: the outputs of a formula over a matrix, some of them as partial sums.
//
// Block:      a tile of columns, and a slab of rows, which it takes in several turns.
// Lane group: one row of the tile in each turn.
// Thread:     a pack, or in a narrow kernel up to N elements, a lane group apart.
//
// Sums over the rows stay in registers until the end, and those over the columns are
// shuffles. Each partial sum has one writer, so results repeat bit for bit. Bound by memory.
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/mapsum/cuda.go.cuh"
#include "internal/ops/pointwise/work.cuh"

struct Matrix {
  void* data;
  int64_t pitch;

  template <class T> DEVICE T* row(int64_t i) const { return static_cast<T*>(data) + i * pitch; }
};

struct MapsumArgs {
  Matrix views[kMaxOutputs + kMaxInputs];  // An output that is summed has its partial sums here.
  double scalars[kMaxInputs];
  int64_t rows, width, lastWidth;  // The last row may be short.
  int32_t tiles, turns;
};
SAME_LAYOUT(mapsumArgs, MapsumArgs);

DEVICE bool overRows(int output) { return formulaConstant<kSummedOverRows>() >> output & 1; }
DEVICE bool overColumns(int output) { return formulaConstant<kSummedOverColumns>() >> output & 1; }

// joinGroups returns the sums of the block's lane groups: that of their value i in lane j is
// in thread i·lanes + j.
template <class F, int N> DEVICE F joinGroups(const F (&sums)[N], int lanes) {
  constexpr int kWarps = kThreads / kWarp;
  static_assert(N * kWarp <= kThreads, "a thread joins each column of a tile");
  __shared__ F ofWarps[kWarps][N * kWarp];
  __syncthreads();
  EACH(i, N) {
    F sum = sums[i];
    EACH(step, 5) if (1 << step >= lanes) sum = butterfly(sum, 1 << step);
    if (threadIdx.x % kWarp < lanes) ofWarps[threadIdx.x / kWarp][i * lanes + threadIdx.x % kWarp] = sum;
  }
  __syncthreads();
  F total = 0;
  if (threadIdx.x < N * lanes) EACH(warp, kWarps) total += ofWarps[warp][threadIdx.x];
  return total;
}

template <class T, int N, bool kWide> DEVICE void mapsum(const MapsumArgs& a) {
  using F = Compute<T>;
  const uint32_t lanes = formulaConstant<kGroupLanes>(), laneBits = __popc(lanes - 1), lane = threadIdx.x & (lanes - 1), down = kThreads >> laneBits;
  const int each = kWide ? N : formulaConstant<kThreadElements>(), spacing = kWide ? 1 : lanes;
  const uint32_t tile = blockIdx.x % a.tiles, slab = blockIdx.x / a.tiles;
  const int64_t top = int64_t(slab) * a.turns * down, left = int64_t(tile) * lanes * each, column = left + lane * (kWide ? N : 1);
  // From here on rows and columns count from the thread's first, in 32 bits.
  auto within = [](int64_t n) { return int(min(n, int64_t(INT32_MAX))); };
  const int64_t first = top + (threadIdx.x >> laneBits);
  const int last = within(a.rows - 1 - first), width = within(a.width - column), lastWidth = within(a.lastWidth - column);
  const int end = min(a.turns * int(down), within(a.rows - top));

  const T* inputs[kMaxInputs];
  EACH(v, kMaxInputs) inputs[v] = a.views[kMaxOutputs + v].row<T>(first) + (isRepeated(v) ? 0 : column);
  F sums[kMaxOutputs][N] = {};
#pragma unroll 1
  for (int row = 0; row < end; row += down) {
    const int columns = row < last ? width : row == last ? lastWidth : 0;
    auto inside = [&](int i) { return i < each && (kWide ? 0 : i * spacing) < columns; };
    F in[kMaxInputs][N];
    EACH(v, kMaxInputs) {
      // Outside the matrix a thread reads its start: a load under a condition costs more instructions.
      const T* from = inside(0) ? inputs[v] : a.views[kMaxOutputs + v].row<T>(0);
      inputs[v] += a.views[kMaxOutputs + v].pitch * down;
      if (!isLoaded(v)) {
        EACH(i, N) in[v][i] = a.scalars[v];
      } else if (kWide && !isRepeated(v)) {
        const Pack<T, N> pack = *reinterpret_cast<const Pack<T, N>*>(from);
        EACH(i, N) in[v][i] = widen(pack.at[i]);
      } else {
        EACH(i, N) in[v][i] = widen(from[isRepeated(v) || kWide || !inside(i) ? 0 : i * spacing]);
      }
    }
    F out[kMaxOutputs][N];
    EACH(i, N) {
      F x[kMaxInputs], y[kMaxOutputs] = {};
      EACH(v, kMaxInputs) x[v] = in[v][i];
      if (i < each) formula(y, x);
      EACH(v, kMaxOutputs) out[v][i] = y[v];
    }
    EACH(v, kMaxOutputs) {
      if (overRows(v)) {
        EACH(i, N) if (inside(i)) sums[v][i] += out[v][i];
      } else if (overColumns(v)) {
        F sum = 0;
        EACH(i, N) if (inside(i)) sum += out[v][i];
        EACH(step, 5) if (1 << step < lanes) sum = butterfly(sum, 1 << step);
        if (lane == 0 && row <= last) a.views[v].row<F>(first + row)[tile] = sum;
      } else if (isOutput(v)) {
        T* to = a.views[v].row<T>(first + row) + column;
        Pack<T, N> y;
        EACH(i, N) y.at[i] = narrow<T>(out[v][i]);
        if (kWide && inside(0)) *reinterpret_cast<Pack<T, N>*>(to) = y;
        if (!kWide) EACH(i, N) if (inside(i)) to[i * spacing] = y.at[i];
      }
    }
  }

  // One copy of the code serves all outputs, which keeps the template quick to compile.
#pragma unroll 1
  for (int v = 0; formulaConstant<kSummedOverRows>() >> v; v++) {
    if (!overRows(v)) continue;
    F mine[N] = {};
    EACH(o, kMaxOutputs) if (overRows(o) && o == v) EACH(i, N) mine[i] = sums[o][i];
    F sum = joinGroups(mine, lanes);
    const uint32_t i = threadIdx.x >> laneBits;
    const int64_t at = left + (kWide ? lane * N + i : threadIdx.x);
    if (overColumns(v)) {
      blockSum<kThreads>(sum);
      if (threadIdx.x == 0) a.views[v].row<F>(slab)[tile] = sum;
    } else if (i < each && at < a.width) {
      a.views[v].row<F>(slab)[at] = sum;
    }
  }
}

#define MAPSUM(T)                                                                          \
  KERNEL(mapsum_##T, MapsumArgs, kThreads, sizeof(T) == 8 ? 1 : 3) { mapsum<T, kNarrowElements, false>(args); } \
  KERNEL(mapsum_##T##_wide, MapsumArgs, kThreads, sizeof(T) == 8 ? 1 : 3) { mapsum<T, kPack<T>, true>(args); }
FOR_EACH_FLOAT(MAPSUM)
