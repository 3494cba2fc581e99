// One hop of neighbour sampling, as these launches in turn:
//
//   sample_count   thread: a target.  The length of its row; a scan makes pointers.
//   sample_pick    thread: an entry.  Its place in the graph; marks its source.
//   sample_census  thread: 32 nodes.  How many are new; a scan numbers them.
//   sample_label   thread: 32 nodes.  Gives the new ones their labels.
//   sample_relabel thread: an entry.  Its source's label.
//   sample_rank    thread: an entry.  Its place in its sorted row, if rows are short.
//   sample_finish  thread: an entry.  Its column, edge and value.
//
// Only bits are set by atomics, so the order of the threads changes nothing. All are
// bound by the latency of scattered reads.

#include "internal/ops/pointwise/round.cuh"
#include "internal/sparse/rows.cuh"
#include "sample/cuda.go.cuh"
#include "sample/hop.cuh"

struct HopArgs {
  Hop hop;
  const int32_t *graphPtr, *graphCol;
  const void* graphValues;  // null if all are 1

  // Over the graph's nodes: a bit in each of two sets, and a label for the labelled.
  uint32_t *reached, *labelled;
  int32_t *earlier, *label;  // earlier counts the new nodes before each word
  int32_t* nodes;            // by label

  // Of the entries as they were picked; order lists those as the block has them.
  int32_t *row, *picked, *source, *order;

  int32_t *ptr, *col, *edges;
  void* values;  // null if the block has none
  int64_t words, targets, entries;

  DEVICE Choice choiceOf(int32_t target) const { return hop.choiceOf(nodes[target], graphPtr, graphCol); }
  DEVICE uint32_t fresh(int64_t word) const { return reached[word] & ~labelled[word]; }
};
SAME_LAYOUT(hopArgs, HopArgs);

#define EACH(name) KERNEL(name, HopArgs, kEachThreads, 1)

// sample_start labels the seeds. Both sets start empty.
EACH(sample_start) {
  const int64_t i = eachIndex();
  if (i >= args.targets) return;
  const int32_t node = args.nodes[i];
  args.label[node] = i;
  atomicOr(args.labelled + node / kWarp, 1u << node % kWarp);
}

EACH(sample_count) {
  const int64_t i = eachIndex();
  if (i <= args.targets) args.ptr[i] = i < args.targets ? args.choiceOf(i).length() : 0;
}

EACH(sample_pick) {
  const int64_t e = eachIndex();
  if (e >= args.entries) return;
  const int32_t row = firstFrom(args.ptr, 0, args.targets, e + 1) - 1;
  const int32_t picked = args.choiceOf(row).pick(e - args.ptr[row]), node = args.graphCol[picked];
  args.row[e] = row, args.picked[e] = picked, args.source[e] = node;
  // Hubs, which most entries name, are labelled early and then cost no atomic.
  const uint32_t bit = 1u << node % kWarp;
  if (!(args.labelled[node / kWarp] & bit)) atomicOr(args.reached + node / kWarp, bit);
}

EACH(sample_census) {
  const int64_t word = eachIndex();
  if (word <= args.words) args.earlier[word] = word < args.words ? __popc(args.fresh(word)) : 0;
}

EACH(sample_label) {
  const int64_t word = eachIndex();
  if (word >= args.words) return;
  uint32_t fresh = args.fresh(word);
  args.labelled[word] |= fresh;
  for (int32_t label = args.targets + args.earlier[word]; fresh; fresh &= fresh - 1, label++) {
    const int32_t node = word * kWarp + __ffs(fresh) - 1;
    args.label[node] = label, args.nodes[label] = node;
  }
}

EACH(sample_relabel) {
  const int64_t e = eachIndex();
  if (e < args.entries) args.source[e] = args.label[args.source[e]];
}

EACH(sample_rank) {
  const int64_t e = eachIndex();
  if (e >= args.entries) return;
  const int32_t row = args.row[e], first = args.ptr[row], end = args.ptr[row + 1], own = args.source[e];
  int32_t place = first;
  for (int32_t other = first; other < end; other++) place += args.source[other] < own;
  args.order[place] = e;
}

template <class T> DEVICE void finish(const HopArgs& args) {
  const int64_t i = eachIndex();
  if (i >= args.entries) return;
  const int32_t e = args.order[i], picked = args.picked[e];
  args.col[i] = args.source[e], args.edges[i] = picked;
  if (!args.values) return;
  const T* graphValues = static_cast<const T*>(args.graphValues);
  const double value = graphValues ? widen(graphValues[picked]) : 1;
  static_cast<T*>(args.values)[i] = nearest<T>(value * args.hop.scale(args.choiceOf(args.row[e]), picked));
}

#define FINISH(T) EACH(sample_finish_##T) { finish<T>(args); }
FOR_EACH_FLOAT(FINISH)
