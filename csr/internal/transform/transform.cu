// The kernels of package transform. Each has a thread for every entry, row or node.
//
// A filter sets a bit for each entry that it keeps. With a running count of those bits, word by
// word, any thread finds how many come before an entry, so long rows cost no more than short ones.
#include "csr/internal/transform/cuda.go.cuh"
#include "csr/internal/transform/factors.go.cuh"
#include "csr/internal/transform/top.go.cuh"
#include "internal/ops/philox/philox.cuh"
#include "internal/sparse/bisect.cuh"
#include "internal/sparse/rows.cuh"

DEVICE int32_t entriesOf(const Rows& rows) { return rows.ptr[rows.count]; }

struct LabelArgs {
  const int32_t* nodes;
  const int32_t* count;
  int32_t* labels;
  IndexCheck inRange, repeated;
  int32_t capacity, unused;
};
SAME_LAYOUT(labelArgs, LabelArgs);

KERNEL(transform_label, LabelArgs, kEachThreads, 1) {
  const int64_t place = eachIndex();
  if (place >= args.capacity || args.count && place >= *args.count) return;
  const int32_t node = args.nodes[place];
  if (node != -1 && args.inRange.allows(node) && atomicExch(args.labels + node, int32_t(place)) >= 0) args.repeated.allows(node);
}

struct FilterArgs {
  Rows from;
  const void* mask;
  const uint32_t* draw;
  const int32_t *ids, *count, *labels;
  uint32_t* bits;
  int32_t *ranks, *rowPtr, *rows, *cols, *numbers;
  uint64_t threshold;
  int32_t capacity, wideMask, undirected, loops;

  DEVICE bool keeps(int32_t e) const {
    if (mask) return wideMask ? static_cast<const f64*>(mask)[from.numberOf(e)] != 0 : static_cast<const f32*>(mask)[from.numberOf(e)] != 0;
    if (labels) return labels[from.rowOf(e)] >= 0 && labels[from.col[e]] >= 0;
    if (!draw) return true;
    int32_t i = from.rowOf(e), j = from.col[e];
    if (ids) i = ids[i], j = ids[j];
    return philox(undirected ? min(i, j) : i, undirected ? max(i, j) : j, draw[2], draw[3], draw[0], draw[1]).at[0] >= threshold;
  }

  DEVICE int32_t keptBefore(int32_t e) const { return Mark{bits[e / kWarp], ranks[e / kWarp]}.rankOf(e); }

  // newLoop is the entry before which a row gets a loop, or −1 if it gets none.
  DEVICE int32_t newLoop(int32_t row) const {
    if (!loops || count && row >= *count) return -1;
    const int32_t end = from.ptr[row + 1], e = firstFrom(from.col, from.ptr[row], end, row);
    return e < end && from.col[e] == row ? -1 : e;
  }

  DEVICE void put(int32_t place, int32_t row, int32_t col, int32_t number) const {
    if (labels) rows[place] = labels[row];
    cols[place] = labels ? labels[col] : col;
    if (numbers) numbers[place] = number;
  }
};
SAME_LAYOUT(filterArgs, FilterArgs);

KERNEL(transform_mark, FilterArgs, kEachThreads, 1) {
  const int64_t e = eachIndex();
  const uint32_t word = __ballot_sync(kAllLanes, e < entriesOf(args.from) && args.keeps(e));
  if (e % kWarp == 0 && e <= args.capacity) args.bits[e / kWarp] = word, args.ranks[e / kWarp] = __popc(word);
}

KERNEL(transform_lengths, FilterArgs, kEachThreads, 1) {
  const int64_t row = eachIndex();
  if (row >= args.from.count) return;
  args.rowPtr[row] = args.keptBefore(args.from.ptr[row + 1]) - args.keptBefore(args.from.ptr[row]) + (args.newLoop(row) >= 0);
}

// A thread moves an entry, and adds the loop of a row. A filter that adds loops keeps every entry.
KERNEL(transform_move, FilterArgs, kEachThreads, 1) {
  const Rows& from = args.from;
  const int64_t i = eachIndex();
  if (entriesOf(from) > i && args.bits[i / kWarp] >> i % kWarp & 1) {
    const int32_t row = from.rowOf(i), col = from.col[i], start = args.rowPtr[row], length = args.rowPtr[row + 1] - start;
    const bool afterLoop = col > row && length > from.lengthOf(row);
    if (length > 0) args.put(start + args.keptBefore(i) - args.keptBefore(from.ptr[row]) + afterLoop, row, col, from.numberOf(i));
  }
  if (const int32_t e = i < from.count ? args.newLoop(i) : -1; e >= 0) args.put(args.rowPtr[i] + e - from.ptr[i], i, i, args.capacity + i);
}

struct Quota {
  double share;
  int32_t most, unused;
};
SAME_LAYOUT(Quota, Quota);

struct TopArgs {
  Rows from;
  const int32_t* order;
  int32_t *graphs, *nodes, *rowPtr, *colIdx;
  Quota quota;
  int32_t capacity, unused;
};
SAME_LAYOUT(topArgs, TopArgs);

// transform_quotas finds how many nodes each graph keeps, and the graph of each entry in the order.
KERNEL(transform_quotas, TopArgs, kEachThreads, 1) {
  const Rows& from = args.from;
  const int64_t i = eachIndex();
  if (i < from.count) args.rowPtr[i] = min(int32_t(ceil(args.quota.share * from.lengthOf(i))), args.quota.most);
  if (i < args.capacity) args.graphs[i] = args.order[i] < entriesOf(from) ? from.rowOf(args.order[i]) : from.count;
}

KERNEL(transform_top, TopArgs, kEachThreads, 1) {
  const int64_t i = eachIndex();
  if (i >= entriesOf(args.from)) return;
  const int32_t graph = args.graphs[i], place = args.rowPtr[graph] + (i - args.from.ptr[graph]);
  if (place < args.rowPtr[graph + 1]) args.nodes[place] = args.from.col[args.order[i]], args.colIdx[place] = place;
}

struct FactorArgs {
  void* degrees;
  IndexCheck check;
  int64_t count;
  int32_t nodes, root;
};
SAME_LAYOUT(factorArgs, FactorArgs);

template <class F> DEVICE void findFactors(const FactorArgs& a) {
  if (eachIndex() >= a.count) return;
  F& degree = static_cast<F*>(a.degrees)[eachIndex()];
  if (a.root && degree < 0) a.check.allows(eachIndex() % a.nodes);
  if (degree != 0) degree = 1 / (a.root ? sqrt(degree) : degree);
}

KERNEL(transform_factors_f32, FactorArgs, kEachThreads, 1) { findFactors<f32>(args); }
KERNEL(transform_factors_f64, FactorArgs, kEachThreads, 1) { findFactors<f64>(args); }
