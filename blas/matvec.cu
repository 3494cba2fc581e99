// matvec: y = alpha·a·x + beta·y for a batch, over a band of a's diagonals.
//
// Lane:  a tile of a at a time: kMatvecLines packs of 16 bytes, all in flight at once.
//        They lie along rows in matvec_rows, and down columns in matvec_cols. A tile
//        meets kVectors vectors, which is 1, or kMatvecShared where they share a.
// Group: a strip of rows, one tile high, over one piece of the columns. Its lanes
//        take tiles in turn, and add up by shuffles.
// Warp:  neighbouring strips, of one matrix or of several small ones. Warps that
//        have the same strips and other vectors are adjacent, so that the caches
//        serve all but the first.
//
// With `parts` the sums go there, and matvec_finish adds the pieces in order.
// That is also what lets y be x. Nothing is atomic, so results repeat bit for bit.
//
// Bound by reads of a. The _packed kernels are for lines that are aligned, and
// the others load them by elements. A tile that is strided, or cut by an edge or
// by the band, is slower: what is outside is neither read nor multiplied.
#include "blas/lanegroups.cuh"
#include "blas/matvec_cuda.go.cuh"

enum { kY, kA, kX };

struct MatvecArgs {
  void* y;
  const void *a, *x;
  void* parts;  // [pieces, results, rows] of the compute type, or null
  Axes<3> axes;
  int64_t yStep, rowStep, colStep, xStep;
  int64_t results, cols, depth;  // depth is the columns of a piece
  int64_t low, high;             // the band is low ≤ column − row ≤ high
  Divisor64 rows, strips, pieces, turns;  // a matrix meets its vectors in turns
  LaneGroups groups;
  double alpha, beta;
  bool xPacked;
};
SAME_LAYOUT(matvecArgs, MatvecArgs);

template <class T> DEVICE void blend(const MatvecArgs& args, T* y, Compute<T> sum) {
  const Compute<T> alpha = args.alpha, beta = args.beta;
  *y = narrow<T>(beta == 0 ? alpha * sum : fma(alpha, sum, beta * widen(*y)));
}

// within clamps n to the range from 0 to limit.
DEVICE int within(int64_t n, int limit) { return n < 0 ? 0 : n > limit ? limit : int(n); }

// Strip is one lane's sums for a strip of rows.
template <class T, bool kAlongRows, int kVectors, bool kPacked> struct Strip {
  using F = Compute<T>;
  static constexpr int kRows = kAlongRows ? kMatvecLines : kPack<T>, kCols = kAlongRows ? kPack<T> : kMatvecLines;
  static constexpr int kRun = kCols < kPack<T> ? kCols : kPack<T>;  // of x, in one load
  using Line = Pack<T, kPack<T>>;
  using Run = Pack<T, kRun>;

  const MatvecArgs& args;
  const T *a, *x[kVectors];
  int64_t row;
  int rows;
  F sums[kVectors * kRows];

  // addWhole adds a tile whose lines are contiguous, and within a and the band,
  // except that lines which are rows may be missing.
  DEVICE void addWhole(int64_t col) {
    const T* corner = a + col * (kAlongRows ? 1 : args.colStep);
    Line lines[kMatvecLines] = {};
#pragma unroll
    for (int l = 0; l < kMatvecLines; l++) {
      const T* line = corner + l * (kAlongRows ? args.rowStep : args.colStep);
      if (kAlongRows && l >= rows) continue;
      if constexpr (kPacked) {
        lines[l] = *reinterpret_cast<const Line*>(line);
      } else {
#pragma unroll
        for (int e = 0; e < kPack<T>; e++) lines[l].at[e] = line[e];
      }
    }
#pragma unroll
    for (int v = 0; v < kVectors; v++) {
      Run runs[kCols / kRun];
      if (args.xPacked) {
#pragma unroll
        for (int j = 0; j < kCols; j += kRun) runs[j / kRun] = *reinterpret_cast<const Run*>(x[v] + col + j);
      } else {
#pragma unroll
        for (int j = 0; j < kCols; j++) runs[j / kRun].at[j % kRun] = x[v][(col + j) * args.xStep];
      }
#pragma unroll
      for (int j = 0; j < kCols; j++) {
#pragma unroll
        for (int i = 0; i < kRows; i++) {
          F& sum = sums[v * kRows + i];
          sum = fma(widen(kAlongRows ? lines[i].at[j] : lines[j].at[i]), widen(runs[j / kRun].at[j % kRun]), sum);
        }
      }
    }
  }

  // addAny adds the terms of a tile that are in the band and before column end.
  DEVICE void addAny(int64_t col, int64_t end) {
    const int cols = within(end - col, kCols);
    // Row i meets column j if first ≤ i − j + kCols < last.
    const int first = within(col - row - args.high + kCols, kRows + kCols), last = within(col - row - args.low + kCols + 1, kRows + kCols);
    constexpr int kAtOnce = kVectors > 1 ? 1 : kRows * kCols > 16 ? 16 / kRows : kCols;
#pragma unroll 1
    for (int from = 0; from < cols; from += kAtOnce) {
      F terms[kAtOnce][kRows], factors[kAtOnce][kVectors];
      auto counts = [&](int i, int j) { return j < cols && i < rows && i - j + kCols >= first && i - j + kCols < last; };
#pragma unroll
      for (int j = 0; j < kAtOnce; j++) {
        const T* column = a + (col + from + j) * args.colStep;
#pragma unroll
        for (int i = 0; i < kRows; i++) terms[j][i] = counts(i, from + j) ? widen(column[i * args.rowStep]) : 0;
#pragma unroll
        for (int v = 0; v < kVectors; v++) factors[j][v] = from + j < cols ? widen(x[v][(col + from + j) * args.xStep]) : 0;
      }
#pragma unroll
      for (int j = 0; j < kAtOnce; j++) {
#pragma unroll
        for (int n = 0; n < kVectors * kRows; n++) {
          if (counts(n % kRows, from + j)) sums[n] = fma(terms[j][n % kRows], factors[j][n / kRows], sums[n]);
        }
      }
    }
  }

  // add adds this lane's tiles of the columns from begin to end.
  DEVICE void add(int64_t begin, int64_t end) {
    begin = max(begin, (row + args.low) & -int64_t(kCols));
    end = min(end, row + rows + args.high);
    const bool wholeLines = kAlongRows ? args.colStep == 1 : args.rowStep == 1 && rows == kRows;
    const int64_t firstWhole = row + rows - 1 + args.low, lastWhole = wholeLines ? min(end, row + args.high + 1) - kCols : -1;
    for (int64_t col = begin + args.groups.lane() * kCols; col < end; col += args.groups.lanes() * kCols) {
      if (col >= firstWhole && col <= lastWhole) {
        addWhole(col);
      } else {
        addAny(col, end);
      }
    }
  }
};

template <class T, bool kAlongRows, int kVectors, bool kPacked> DEVICE void matvec(const MatvecArgs& args) {
  using S = Strip<T, kAlongRows, kVectors, kPacked>;
  int64_t warp = LaneGroups::warp();
  const int64_t skipped = kVectors == 1 ? 0 : args.turns.split(warp) * kVectors, group = args.axes.group[kA].value;
  int64_t matrix = args.groups.number(warp);
  const int64_t row = args.strips.split(matrix) * S::kRows, piece = args.pieces.split(matrix), result = matrix * group + skipped;
  const int vectors = result >= args.results ? 0 : kVectors == 1 ? 1 : within(group - skipped, kVectors);

  S strip{args, static_cast<const T*>(args.a) + args.axes.offset(kA, result) + row * args.rowStep, {}, row, within(args.rows.value - row, S::kRows), {}};
#pragma unroll
  for (int v = 0; v < kVectors; v++) strip.x[v] = static_cast<const T*>(args.x) + args.axes.offset(kX, result + (v < vectors ? v : 0));
  awaitPriorGrid();
  if (vectors > 0) strip.add(piece * args.depth, min((piece + 1) * args.depth, args.cols));
  args.groups.addUp(strip.sums);

#pragma unroll
  for (int v = 0; v < kVectors; v++) {
    if (v >= vectors) return;
    T* y = static_cast<T*>(args.y) + args.axes.offset(kY, result + v) + row * args.yStep;
    const int64_t part = (piece * args.results + result + v) * args.rows.value + row;
    // Lanes take the rows in turn. Indexing the sums by a variable would spill them.
#pragma unroll 1
    for (int i = args.groups.lane(); i < strip.rows; i += args.groups.lanes()) {
      Compute<T> sum = strip.sums[v * S::kRows];
#pragma unroll
      for (int other = 1; other < S::kRows; other++) sum = i == other ? strip.sums[v * S::kRows + other] : sum;
      if (args.parts) {
        static_cast<Compute<T>*>(args.parts)[part + i] = sum;
      } else {
        blend(args, y + i * args.yStep, sum);
      }
    }
  }
}

// finish gives a lane group to each element of y.
template <class T> DEVICE void finish(const MatvecArgs& args) {
  const int64_t element = args.groups.number(LaneGroups::warp()), elements = args.results * args.rows.value;
  Compute<T> sum[1] = {};
  awaitPriorGrid();
  if (element < elements) {
    const Compute<T>* parts = static_cast<const Compute<T>*>(args.parts) + element;
#pragma unroll 8
    for (int piece = args.groups.lane(); piece < int(args.pieces.value); piece += args.groups.lanes()) sum[0] += parts[piece * elements];
  }
  args.groups.addUp(sum);
  if (element >= elements || args.groups.lane() > 0) return;
  int64_t result = element;
  const int64_t row = args.rows.split(result);
  blend(args, static_cast<T*>(args.y) + args.axes.offset(kY, result) + row * args.yStep, sum[0]);
}

// The numbers of blocks leave a lane the registers that it needs.
#define MATVEC(name, T, alongRows, vectors, blocks, packedBlocks)                                          \
  KERNEL(matvec_##name##_##T, MatvecArgs, kVectorThreads, blocks) { matvec<T, alongRows, vectors, false>(args); } \
  KERNEL(matvec_##name##_packed_##T, MatvecArgs, kVectorThreads, packedBlocks) { matvec<T, alongRows, vectors, true>(args); }
#define MATVECS(T)                                     \
  MATVEC(rows, T, true, 1, 6, 8)                       \
  MATVEC(cols, T, false, 1, 6, sizeof(T) == 8 ? 6 : 8) \
  MATVEC(rows_shared, T, true, kMatvecShared, 4, 4)          \
  MATVEC(cols_shared, T, false, kMatvecShared, 4, 4)         \
  KERNEL(matvec_finish_##T, MatvecArgs, kVectorThreads, 8) { finish<T>(args); }
FOR_EACH_FLOAT(MATVECS)
