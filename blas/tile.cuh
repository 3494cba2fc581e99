// One block's work on one tile of a product: the arithmetic, the loop over k,
// the merging of a split sum and the store. Nothing here reads blockIdx, so a
// kernel is free in how it deals out tiles.
#pragma once

#include "blas/slab.cuh"

// FmaTile is a thread's ThreadRows×ThreadCols sums of a Rows×Cols tile.
//
// The functions below ask of a tile only its public members. It holds its sums
// as runs, each a few adjacent columns of one row.
template <class T, int Rows, int Cols, int ThreadRows, int ThreadCols> class FmaTile {
 public:
  using F = Compute<T>;
  using SlabA = Slab<T, Rows>;
  using SlabB = Slab<T, Cols>;
  static constexpr int kRows = Rows, kCols = Cols;
  static constexpr int kThreads = Rows / ThreadRows * (Cols / ThreadCols);
  static constexpr int kRun = kPack<F>, kRuns = ThreadRows * ThreadCols / kRun;
  static constexpr int kLeastDepth = 4;  // that multiply takes
  using Run = Pack<F, kRun>;

  Run sums[kRuns] = {};

  // row and col say where a run is in the tile.
  static DEVICE int row(int run) { return thread_row(run / kRunsAcross); }
  static DEVICE int col(int run) { return thread_col(run % kRunsAcross * kRun); }

  // multiply adds the terms from first to first+kDepth.
  template <int kDepth> DEVICE void multiply(const SlabA& a, const SlabB& b, int first) {
    const F* as = a.at + SlabA::offset(0, first);
    const F* bs = b.at + SlabB::offset(0, first);
#pragma unroll
    for (int k = 0; k < kDepth; k++) {
      Run u[ThreadRows / kRun], v[kRunsAcross];
#pragma unroll
      for (int i = 0; i < ThreadRows; i += kRun) u[i / kRun] = *reinterpret_cast<const Run*>(as + SlabA::offset(thread_row(i), k));
#pragma unroll
      for (int j = 0; j < ThreadCols; j += kRun) v[j / kRun] = *reinterpret_cast<const Run*>(bs + SlabB::offset(thread_col(j), k));
#pragma unroll
      for (int j = 0; j < ThreadCols; j++) {
#pragma unroll
        for (int i = 0; i < ThreadRows; i++) {
          F& sum = sums[i * kRunsAcross + j / kRun].at[j % kRun];
          sum = fma(u[i / kRun].at[i % kRun], v[j / kRun].at[j % kRun], sum);
        }
      }
    }
  }

 private:
  static constexpr int kDown = Rows / ThreadRows, kAcross = Cols / ThreadCols;  // threads
  static constexpr int kRunsAcross = ThreadCols / kRun;
  static_assert(ThreadRows % kRun == 0 && ThreadCols % kRun == 0, "a thread reads whole packs");
  static_assert(kThreads % kWarp == 0 && kDown % 2 == 0, "threads come in warps, and in pairs of rows");

  // Threads interleave by packs, so a warp reads adjacent banks. Each four lanes
  // form a square: they read two packs of either slab, and shared memory then
  // serves half a warp at a time instead of a quarter.
  static DEVICE int thread_row(int i) {
    return (i / kRun * kDown + threadIdx.x / (2 * kAcross) * 2 + threadIdx.x % 2) * kRun + i % kRun;
  }
  static DEVICE int thread_col(int j) { return (j / kRun * kAcross + threadIdx.x / 2 % kAcross) * kRun; }
};

// Corner is where a tile's sums start in an operand.
struct Corner {
  int64_t item, row;  // the offset of the matrix, and a row of it
};

// accumulate adds the terms from k to k+depth to the tile. While it multiplies
// one pair of slabs the next is on its way to the other buffer, so a step has
// one barrier. It has at least one step.
template <class Tile, class T>
DEVICE void accumulate(Tile& tile, const Operand<T>& a, Corner in_a, const Operand<T>& b, Corner in_b, int64_t k, int depth) {
  constexpr int kDepth = Tile::SlabA::kDepth;
  __shared__ struct {
    typename Tile::SlabA a;
    typename Tile::SlabB b;
  } slabs[2];

  int terms = (depth - 1) % kDepth + 1;
  SlabLoader<T, typename Tile::SlabA, Tile::kThreads> from_a(a, in_a.item, in_a.row, k, terms);
  SlabLoader<T, typename Tile::SlabB, Tile::kThreads> from_b(b, in_b.item, in_b.row, k, terms);
  for (int steps_left = (depth - 1) / kDepth; steps_left >= 0; steps_left--, terms = kDepth) {
    auto& now = slabs[steps_left & 1];
    from_a.stash(now.a), from_b.stash(now.b);
    __syncthreads();
    if (steps_left > 0) from_a.fetch(), from_b.fetch();
    if (terms == kDepth) {
      tile.template multiply<kDepth>(now.a, now.b, 0);
    } else {
#pragma unroll 1
      for (int first = 0; first < terms; first += Tile::kLeastDepth) tile.template multiply<Tile::kLeastDepth>(now.a, now.b, first);
    }
  }
}

// merge adds up the tiles of the blocks that split one sum, and tells whether
// this block now holds the total. They form a fixed tree: the last of a node's
// children to finish adds them all in order, so timing changes no bit, and no
// block waits for another.
//
// parts has room for a tile, and counters a zero, for each split.
template <class Tile> DEVICE bool merge(Tile& tile, typename Tile::F* parts, uint32_t* counters, int split, int splits) {
  constexpr int kFanIn = 8;
  // Sums move one at a time. Packs would pin them to the register banks of the
  // factors that they meet in multiply, and slow that down.
  auto each_sum = [&](int split, auto body) {
    auto* part = parts + int64_t(split) * Tile::kRows * Tile::kCols + threadIdx.x;
#pragma unroll
    for (int i = 0; i < Tile::kRuns * Tile::kRun; i++) body(tile.sums[i / Tile::kRun].at[i % Tile::kRun], part + i * Tile::kThreads);
  };

  // The tile is the sum of span splits, starting at split.
  for (int span = 1; span < splits; span *= kFanIn) {
    int first = split - split % (span * kFanIn), end = min(first + span * kFanIn, splits);
    uint32_t siblings = (end - first - 1) / span;
    if (siblings == 0) continue;
    each_sum(split, [](auto sum, auto* part) { *part = sum; });
    __threadfence();
    __syncthreads();
    // No two nodes have the same second child. The count wraps back to zero.
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(counters + first + span, siblings) == siblings)) return false;
    __threadfence();

    tile = Tile();
#pragma unroll 1
    for (int child = first; child < end; child += span) {
      each_sum(child, [](auto& sum, auto* part) { sum += __ldcg(part); });  // L1 does not see other blocks' stores
    }
    split = first;
  }
  return true;
}

// Result is the twin of result in cuda.go: c = alpha·sum + beta·c.
template <class T> struct Result {
  T* data;
  int64_t row_step, col_step;
  bool packed;  // rows are whole, aligned packs of 16 bytes
  double alpha, beta;
};

template <int N, class T, class F> DEVICE void blend(T* to, const F* sums, F alpha, F beta) {
  Pack<T, N> pack = {};
  if (beta != 0) pack = *reinterpret_cast<Pack<T, N>*>(to);
#pragma unroll
  for (int i = 0; i < N; i++) pack.at[i] = narrow<T>(fma(alpha, sums[i], beta * widen(pack.at[i])));
  *reinterpret_cast<Pack<T, N>*>(to) = pack;
}

// store blends the first rows and cols of the tile into c, from corner on.
template <class Tile, class T> DEVICE void store(const Tile& tile, const Result<T>& c, int64_t corner, int rows, int cols) {
  const typename Tile::F alpha = c.alpha, beta = c.beta;
  auto each_run = [&](auto body) {
#pragma unroll
    for (int run = 0; run < Tile::kRuns; run++) {
      int row = Tile::row(run), col = Tile::col(run);
      if (row < rows && col < cols) body(c.data + corner + row * c.row_step, col, tile.sums[run].at);
    }
  };
  if (c.packed) {
    each_run([&](T* line, int col, auto* sums) { blend<Tile::kRun>(line + col, sums, alpha, beta); });
    return;
  }
  each_run([&](T* line, int col, auto* sums) {
#pragma unroll
    for (int i = 0; i < Tile::kRun; i++) {
      if (col + i < cols) blend<1>(line + (col + i) * c.col_step, sums + i, alpha, beta);
    }
  });
}
