// The plan of a pattern: its segments, as plan.go says, and the places of its entries among the columns.
// Each kernel has a thread for each row, slot or entry.
#include "attention/internal/entrywise/args.cuh"
#include "attention/internal/entrywise/plan.go.cuh"
#include "internal/sparse/bisect.cuh"

struct CutArgs {
  const int32_t* ptr;
  int32_t* before;  // over 2^beforeBits, and rounded up: the spare slots of the earlier rows
  Segment* segments;
  Join* joins;
  int32_t* keys;  // null unless the segments are to be sorted
  uint32_t rows, spares, lengthBits, beforeBits;
  uint32_t windowBits, classes;

  DEVICE uint32_t cutsOf(uint32_t row) const { return max(ptr[row + 1] - ptr[row] - 1, 0) >> lengthBits; }
  DEVICE uint32_t sparesBefore(uint32_t row) const { return (before[row] + ((1u << beforeBits) - 1)) >> beforeBits; }

  // The segments of long rows come first, and the unused slots last.
  DEVICE int32_t keyOf(Segment s) const {
    if (s.part >= 0) return 0;
    const uint32_t window = (s.part == kNoSegment ? rows - 1 : s.row) >> windowBits;
    return (window + 1) * classes + (s.part == kNoSegment ? 1 : -min((s.end - s.begin + kShortestBatch - 1) / kShortestBatch, classes - 1));
  }
};
SAME_LAYOUT(cutArgs, CutArgs);

KERNEL(attention_count_cuts, CutArgs, kEachThreads, 1) {
  if (const int64_t row = eachIndex(); row <= args.rows) args.before[row] = row < args.rows ? args.cutsOf(row) : 0;
}

// edge is where the ith of so many equal parts of n begins.
DEVICE int32_t edge(uint32_t i, uint32_t n, uint32_t parts) { return uint64_t(i) * n / parts; }

// join fills in the ith part at each level of the tree of a row, which has n segments, and room from a spare slot on.
DEVICE void join(Join* joins, uint32_t i, uint32_t n, int32_t spare) {
  for (int32_t level = 2 * spare, counter = spare; i < n && n > 1;) {
    const int32_t parents = (n + kMostChildren - 1) / kMostChildren, parent = (uint64_t(i + 1) * parents - 1) / n, first = edge(parent, n, parents);
    joins[level + i] = {level + first, edge(parent + 1, n, parents) - first, counter + parent, parents == 1 ? -1 : level + int32_t(n) + parent};
    level += n, counter += parents, n = parents;
  }
}

KERNEL(attention_cut_rows, CutArgs, kEachThreads, 1) {
  const int64_t slot = eachIndex();
  if (slot >= int64_t(args.spares) + args.rows) return;
  const int32_t row = slot < args.spares ? firstFrom(args.before, 0, args.rows, (slot << args.beforeBits) + 1) - 1 : slot - args.spares;
  const uint32_t spare = args.sparesBefore(row), i = slot < args.spares ? slot - spare + 1 : 0, n = args.cutsOf(row) + 1;
  const uint32_t begin = args.ptr[row], length = args.ptr[row + 1] - begin;
  Segment segment = {0, 0, 0, kNoSegment};
  if (i < n) segment = {row, begin + edge(i, length, n), begin + edge(i + 1, length, n), n > 1 ? int32_t(2 * spare + i) : -1};
  join(args.joins, i, n, spare);
  args.segments[slot] = segment;
  if (args.keys) args.keys[slot] = args.keyOf(segment);
}

struct OrderArgs {
  CutArgs cut;  // with the keys sorted
  const int32_t* order;
  Segment* segments;
  int32_t* counts;
  int32_t firstShortKey, unused;
};
SAME_LAYOUT(orderArgs, OrderArgs);

KERNEL(attention_order_segments, OrderArgs, kEachThreads, 1) {
  const int64_t i = eachIndex(), slots = args.cut.spares + args.cut.rows;
  if (i < slots) args.segments[i] = args.cut.segments[args.order[i]];
  if (i == 0) args.counts[kUsedSpares] = args.cut.before[args.cut.rows], args.counts[kSingles] = firstFrom(args.cut.keys, 0, slots, args.firstShortKey);
}

struct PlacesArgs {
  const int32_t *rowPtr, *colIdx, *colPtr, *rowIdx;
  int32_t* places;
  int64_t rows;
};
SAME_LAYOUT(placesArgs, PlacesArgs);

KERNEL(attention_places, PlacesArgs, kEachThreads, 1) {
  const int64_t e = eachIndex();
  if (e >= args.rowPtr[args.rows]) return;
  const int32_t* const bounds = args.colPtr + args.colIdx[e];
  args.places[e] = firstFrom(args.rowIdx, bounds[0], bounds[1], firstFrom(args.rowPtr, 0, args.rows, e + 1) - 1);
}
